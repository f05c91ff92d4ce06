package peer_test

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

func policy(p sametick.SuspendPolicy, timeout time.Duration) func(*rig) {
	return func(r *rig) { r.game.Suspension = sametick.Suspension{Policy: p, Timeout: timeout} }
}

// eitherWay suspends the last player by their own word, and then in another match by silence.
func eitherWay(t *testing.T, option func(*rig), test func(r *rig, all []*machine, suspend func(bool))) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m, option)
		test(r, all, all[3].Client().SetSuspended)
		r, all = fourPlayers(t, m, option)
		test(r, all, all[3].freeze)
	})
}

func (m *machine) sees(p sametick.Player) int32 {
	_, pawn := m.view.Pawns.OwnedBy(p)
	return pawn.X
}

func TestASuspendedPlayerKeepsTheirSeatByDefault(t *testing.T) {
	eitherWay(t, policy(sametick.SuspendIdle, 0), func(r *rig, all []*machine, suspend func(bool)) {
		suspend(true)
		r.run(5 * time.Second)
		away, other := all[1].sees(4), all[1].sees(3)
		if r.run(10 * time.Second); all[1].sees(4) != away || all[1].sees(3) == other {
			r.t.Errorf("the one who is away went from %d to %d, and another from %d to %d", away, all[1].sees(4), other, all[1].sees(3))
		}
		suspend(false)
		r.run(3 * time.Second)
		r.settle(all...)
	})
}

func TestASuspendedPlayerIsDroppedOnlyAfterTheTimeout(t *testing.T) {
	eitherWay(t, policy(sametick.SuspendDrop, 0), func(r *rig, all []*machine, suspend func(bool)) {
		for range 2 {
			suspend(true)
			r.run(4 * time.Second)
			suspend(false)
			r.run(2 * time.Second)
		}
		r.settle(all...)
		suspend(true)
		r.run(9 * time.Second)
		suspend(false)
		r.run(3 * time.Second)
		all[3].wantErr(model.ErrSuspended)
		if r.settle(all[:3]...); sametick.LeaveReason(all[1].view.Left[4]) != sametick.Suspended {
			r.t.Errorf("Step was given the reason %d", all[1].view.Left[4])
		}
	})
}

func TestAHostWithNoHeirIsNotDroppedForBeingSuspended(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m, policy(sametick.SuspendPause, time.Second), func(r *rig) { r.host.Migration.On = false })
		all[0].Client().SetSuspended(true)
		r.run(3 * time.Second)
		r.settle(all[1:]...)
		all[0].Client().SetSuspended(false)
		r.settle(all...)
	})
}

func TestAMatchPausesForASuspendedPlayerUntilTheirTimeIsUp(t *testing.T) {
	eitherWay(t, policy(sametick.SuspendPause, 10*time.Second), func(r *rig, all []*machine, suspend func(bool)) {
		suspend(true)
		r.run(2 * time.Second)
		tick, view := all[0].Host().World().Tick, all[1].Client().View().Hash()
		if r.run(5 * time.Second); all[0].Host().World().Tick != tick || all[1].Client().View().Hash() != view || all[1].Client().Stats().WaitingFor != 4 {
			r.t.Errorf("the match went from tick %d to %d, waiting for %d", tick, all[0].Host().World().Tick, all[1].Client().Stats().WaitingFor)
		}
		suspend(false)
		r.until("going on", 2*time.Second, func() bool { return all[1].Client().View().Hash() != view })
		stalls := all[1].Client().Stats().Stalls
		if r.run(2 * time.Second); all[1].Client().Stats().WaitingFor != 0 || all[1].Client().Stats().Stalls > stalls+10 {
			r.t.Errorf("after the pause, and %d stalls: %+v", stalls, all[1].Client().Stats())
		}
		r.settle(all...)
		suspend(true) // most of their time is spent
		r.run(8 * time.Second)
		suspend(false)
		r.run(3 * time.Second)
		all[3].wantErr(model.ErrSuspended)
		r.settle(all[:3]...)
	})
}

func TestAPauseOutlivesAMigrationAndEndsWhenThePlayerStartsAgain(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m, policy(sametick.SuspendPause, 0))
		all[0].freeze(true)
		r.run(7 * time.Second)
		tick := r.ruler().Host().World().Tick
		if r.run(5 * time.Second); r.ruler().Host().World().Tick != tick || all[2].Client().Stats().WaitingFor != 1 {
			t.Fatalf("the match went on from tick %d without its lost host: %+v", tick, all[2].Client().Stats())
		}
		again := r.add("1", lossy)
		r.run(4 * time.Second)
		r.settle(append(all[1:], again)...)
	})
}

func TestTheBotPlaysForASuspendedPlayerUntilTheyReturn(t *testing.T) {
	eitherWay(t, policy(sametick.SuspendBot, 0), func(r *rig, all []*machine, suspend func(bool)) {
		suspend(true)
		r.run(6 * time.Second)
		if all[1].sees(4) < 10_000 || all[1].view.Counted[0] < 100 {
			r.t.Errorf("the bot has moved to %d, and sent %d commands", all[1].sees(4), all[1].view.Counted[0])
		}
		suspend(false)
		r.run(3 * time.Second)
		at, commands := all[1].sees(4), all[1].view.Counted[0]
		if r.run(2 * time.Second); all[1].sees(4)-at > 200 || all[1].sees(4) == at || all[1].view.Counted[0] != commands {
			r.t.Errorf("the player went from %d to %d once they were back", at, all[1].sees(4))
		}
		r.settle(all...)
	})
}
