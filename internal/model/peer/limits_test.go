package peer_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

func TestAMatchWithHeirsAllocatesNothingOnceItRuns(t *testing.T) {
	for _, m := range models {
		r, all := fourPlayers(t, m)
		for _, player := range all {
			player.unchecked = true
		}
		r.run(90 * time.Second)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r.run(20 * time.Second)
		runtime.ReadMemStats(&after)
		// Each command is a string on each machine, under an input model.
		commands := uint64(state.As[tally](all[0].Host().World().Root()).Marked) * 20 / 110
		if m == sametick.Snapshots {
			commands = 0
		}
		if made := after.Mallocs - before.Mallocs; made > 60+8*commands {
			t.Errorf("under %v, 600 ticks made %d allocations, with %d commands", m, made, commands)
		}
	}
}

type guests interface {
	Guest(p state.Player) *session.Guest
}

// A host is another player, and may send an heir anything.
func TestNoMessageOfAHostPanicsAnHeirOrTheHostThatItBecomes(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		refused := 0
		for seed := range uint64(60) {
			r := newRig(t, m, seed, func(r *rig) { r.host.Migration.On = seed%3 != 0 })
			all := r.start("delay=5ms", "delay=5ms")
			all[1].unchecked = true
			message := make([]byte, 2+r.random.IntN(40))
			for i := range message {
				message[i] = byte(r.random.Uint32() & r.random.Uint32())
			}
			message[0] = byte(7 + seed%4) // a pause, a will, a confirmation or arrears
			r.must(all[0].Host().(guests).Guest(2).Conn.Send(message))
			r.run(50 * time.Millisecond)
			all[0].freeze(true)
			if r.run(4 * time.Second); all[1].err != nil {
				refused++
			}
		}
		if refused < 10 {
			t.Errorf("only %d were refused", refused)
		}
	})
}

func TestAWellFormedMessageOutOfPlaceAndALargeBadWillAreRefused(t *testing.T) {
	chronicle := func(w *wire.Writer, kind uint64, size int) {
		w.Wide(100_000)
		w.Bool(true)
		w.Uint(0)
		w.Uint(kind)
		w.Bits(0b10, 2) // no source, and for everyone
		w.Uint(uint64(size))
		wire.Raw(w, make([]byte, size))
		w.Bool(false)
	}
	var arrears, will wire.Writer
	arrears.Bits(10, 8)
	arrears.Uint(0)
	chronicle(&arrears, 2, 0)
	will.Bits(8, 8)
	will.Bool(true)
	chronicle(&will, 1, 2<<20+1) // a command with no sender
	for migrates, message := range map[bool][]byte{false: arrears.Bytes(), true: will.Bytes()} {
		r := newRig(t, sametick.Rollback, 1, func(r *rig) { r.host.Migration.On = migrates })
		all := r.start("delay=5ms", "delay=5ms")
		r.must(all[0].Host().(guests).Guest(2).Conn.Send(message))
		r.until("the refusal", 30*time.Second, func() bool { return all[1].err != nil })
		all[1].wantErr(model.ErrProtocol)
	}
}
