package peer_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

const lossy = "delay=25ms,jitter=3ms,loss=5%"

func underEachModel(t *testing.T, test func(t *testing.T, m sametick.Model)) {
	for _, m := range models {
		t.Run(m.String(), func(t *testing.T) {
			t.Parallel()
			test(t, m)
		})
	}
}

func fourPlayers(t *testing.T, m sametick.Model, options ...func(*rig)) (*rig, []*machine) {
	r := newRig(t, m, 1, options...)
	return r, r.start(lossy, lossy, lossy, lossy)
}

func without(all []*machine, gone ...*machine) []*machine {
	return slices.DeleteFunc(slices.Clone(all), func(m *machine) bool { return slices.Contains(gone, m) })
}

func TestTheRestPlayOnWhenAHostLeavesCleanly(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		if all[0].Close(); !all[0].Done() {
			t.Error("a host with an heir has more to do after Close")
		}
		r.until("the migration", 300*time.Millisecond, func() bool { return r.reign.Epoch == 2 })
		r.run(3 * time.Second)
		r.settle(all[1:]...)
		r.wantEpoch(2)
		if why := sametick.LeaveReason(all[2].view.Left[1]); why != sametick.Quit || all[2].Client().Stats().Migrations != 1 {
			t.Errorf("the host left for %v, after %d migrations", why, all[2].Client().Stats().Migrations)
		}
	})
}

func TestTheRestPlayOnWhenASecondPlayerDropsDuringAMigration(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		// From before the host's silence is noticed, to after the first heir has taken over.
		for _, after := range []time.Duration{0, 1900, 2100, 2200, 2350, 2600} {
			for rank := range 3 {
				r, all := fourPlayers(t, m)
				order := []*machine{r.named(r.reign.Heirs[0]), r.named(r.reign.Heirs[1])}
				second := append(order, without(all[1:], order...)...)[rank]
				all[0].freeze(true)
				r.run(after * time.Millisecond)
				second.freeze(true)
				r.run(8 * time.Second)
				r.settle(without(all[1:], second)...)
			}
		}
	})
}

func TestAMatchOutlivesEveryHostButTheLast(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		for len(all) > 1 {
			all = without(all, r.ruler())
			r.ruler().freeze(true)
			r.run(6 * time.Second)
			r.settle(all...)
		}
		r.wantEpoch(4)
		r.run(30 * time.Second)
		if left := all[0].view.Left; slices.Index(left[:], uint8(sametick.TimedOut)) != 1 || len(r.ruler().Host().World().Players) != 1 {
			t.Errorf("the lost hosts keep their seats: %v", left)
		}
	})
}

func TestAPartitionLeavesOneHostAndTheOtherResumesAsAPlayer(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		heirs := []*machine{r.named(r.reign.Heirs[0]), r.named(r.reign.Heirs[1])}
		stranded := without(all, heirs...)
		stranded[0].lobbyless, stranded[1].lobbyless = true, true
		r.part(func(a, b *machine) bool { return slices.Contains(heirs, a) && !slices.Contains(heirs, b) })
		r.run(time.Second)
		before := stranded[1].marked
		r.run(9 * time.Second)
		if r.wantEpoch(2); all[0].Host() == nil || stranded[1].marked != before || heirs[1].marked < before+20 {
			t.Fatalf("from %d events, the old host's side has had %d confirmed, and the new one's %d", before, stranded[1].marked, heirs[1].marked)
		}
		stranded[0].lobbyless, stranded[1].lobbyless = false, false
		r.heal()
		r.run(4 * time.Second)
		r.settle(all...)
		r.wantEpoch(2)
	})
}

func TestAnHeirWhoseOwnLinkFailsDeposesNobody(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		heir, other := r.named(r.reign.Heirs[0]), r.named(r.reign.Heirs[1])
		r.part(func(a, _ *machine) bool { return a == heir })
		r.run(5 * time.Second)
		before := other.marked
		if r.run(3 * time.Second); other.marked == before || slices.Contains(r.reign.Heirs, heir.account) {
			t.Errorf("nothing has been confirmed since event %d, in %+v", before, r.reign)
		}
		r.heal()
		r.run(4 * time.Second)
		r.settle(all...)
		r.wantEpoch(1)
	})
}

func TestAHostThatReachesOnlyTheLobbyIsDeposed(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		r.part(func(a, _ *machine) bool { return a == all[0] })
		r.run(5 * time.Second)
		r.settle(all[1:]...)
		r.wantEpoch(2)
	})
}

func TestOnlyAMigrationWaitsForTheLobby(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		r.lobbyDown = true
		leaver := r.named(r.reign.Heirs[1])
		leaver.Close()
		r.run(5 * time.Second)
		r.settle(without(all, leaver)...)
		all[0].freeze(true)
		r.run(10 * time.Second)
		r.wantEpoch(1)
		r.lobbyDown = false
		r.run(4 * time.Second)
		r.settle(without(all[1:], leaver)...)
		r.wantEpoch(2)
	})
}

func TestTheBestConnectedPlayersAreTheHeirs(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, m, 1)
		r.start("delay=5ms", "delay=150ms", "delay=20ms,loss=25%", "delay=40ms", "delay=10ms")
		if r.run(6 * time.Second); !slices.Equal(r.reign.Heirs, []string{"5", "4"}) {
			t.Errorf("the heirs are %v", r.reign.Heirs)
		}
		serial := r.reign.Serial
		if r.run(20 * time.Second); r.reign.Serial != serial {
			t.Errorf("the heirs changed %d times on steady links", r.reign.Serial-serial)
		}
	})
}

func TestAFarPlayerIsNoSecondHeir(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		for near, links := range map[string][]string{"2": {"delay=5ms", "delay=10ms", "delay=300ms"}, "3": {"delay=5ms", "delay=300ms", "delay=10ms"}} {
			r := newRig(t, m, 1)
			if r.start(links...); !slices.Equal(r.reign.Heirs, []string{near}) {
				t.Errorf("on %v the heirs are %v", links, r.reign.Heirs)
			}
		}
	})
}

func TestAMigrationDoesNotWaitForThoseWhoAreGone(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		for _, heirLeaves := range []bool{false, true} {
			r := newRig(t, m, 1)
			all := r.start("delay=10ms", "delay=10ms", "delay=10ms", "delay=10ms")
			first, second := r.named(r.reign.Heirs[0]), r.named(r.reign.Heirs[1])
			other := without(all[1:], first, second)[0]
			limit := 800 * time.Millisecond
			if all[0].Close(); heirLeaves {
				r.run(100 * time.Millisecond)
				first.Close()
				r.left, limit = []string{"1", first.account}, 1200*time.Millisecond
			} else {
				other.freeze(true)
			}
			r.run(100 * time.Millisecond)
			before := second.marked
			r.until("playing again", limit, func() bool { return second.marked > before+1 })
		}
	})
}

func TestAHiddenTabGetsEveryEventAcrossAMigration(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		for _, player := range all[1:] {
			player.idle = true
		}
		r.run(2 * time.Second)
		views := []uint64{all[1].Client().View().Hash(), all[3].Client().View().Hash()}
		all[0].freeze(true)
		r.run(6 * time.Second)
		if r.wantEpoch(2); views[0] != all[1].Client().View().Hash() || views[1] != all[3].Client().View().Hash() {
			t.Error("a View changed with no Update")
		}
		for _, player := range all[1:] {
			player.idle = false
		}
		r.run(2 * time.Second)
		r.settle(all[1:]...)
	})
}

func TestAHostThatIsSuspendedHandsOverAtOnce(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		all[0].Client().SetSuspended(true)
		r.until("the migration", 300*time.Millisecond, func() bool { return r.reign.Epoch == 2 })
		if r.run(5 * time.Second); slices.Contains(r.reign.Heirs, "1") {
			t.Errorf("a suspended player is an heir in %+v", r.reign)
		}
		all[0].Client().SetSuspended(false)
		r.run(2 * time.Second)
		r.settle(all...)
		r.wantEpoch(2)
	})
}

func TestAHiddenTabInheritsOnlyWhenNobodyElseCan(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, m, 1)
		all := r.start(lossy, lossy)
		all[1].Client().SetSuspended(true)
		r.run(time.Second)
		all[0].Client().SetSuspended(true)
		r.run(3 * time.Second)
		r.wantEpoch(1)
		all[0].Close()
		r.run(3 * time.Second)
		all[1].Client().SetSuspended(false)
		r.run(time.Second)
		r.settle(all[1])
		r.wantEpoch(2)
	})
}

func TestAHostThatStartsAgainRejoinsAndDoesNotRestartTheMatch(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m)
		all[0].freeze(true)
		again := r.add("1", lossy)
		r.until("rejoining", 6*time.Second, func() bool { return again.joined })
		r.run(2 * time.Second)
		if r.settle(append(all[1:], again)...); again.Client().Player() != 1 {
			t.Errorf("it came back as player %d", again.Client().Player())
		}
	})
}

func TestAPlayerWhoJoinsAsTheHostIsLostGetsOneSeat(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		for after := 150 * time.Millisecond; after < 600*time.Millisecond; after += 50 * time.Millisecond {
			r := newRig(t, m, 1)
			all := r.start(lossy, lossy)
			late := r.add("3", lossy)
			r.run(after)
			all[0].freeze(true)
			r.run(7 * time.Second)
			if r.settle(all[1], late); len(r.ruler().Host().World().Players) != 3 {
				t.Errorf("after %v, the players are %v", after, r.ruler().Host().World().Players)
			}
		}
	})
}

func TestAnEndOrAKickIsNeverUndoneByAMigration(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		for after := time.Duration(0); after < 600*time.Millisecond; after += 48 * time.Millisecond {
			for _, command := range []count{{End: true}, {Kick: 4}} {
				r, all := fourPlayers(t, m)
				all[1].send(command)
				r.run(after)
				all[0].freeze(true)
				if r.run(8 * time.Second); command.End {
					wantOneResult(t, all[1:], after)
				} else if r.settle(all[1:3]...); !errors.Is(all[3].err, model.ErrKicked) || sametick.LeaveReason(all[1].view.Left[4]) != sametick.Kicked {
					t.Fatalf("after %v, the player who was kicked has %v, and left for %d", after, all[3].err, all[1].view.Left[4])
				}
			}
		}
	})
}

// wantOneResult allows a player to miss the end of a host that died while telling it.
func wantOneResult(t *testing.T, players []*machine, after time.Duration) {
	var results []state.Result
	for _, m := range players {
		if m.err == nil && !m.Client().Connected() {
			continue
		}
		if m.wantErr(model.ErrEnded); results != nil && !slices.Equal(results, m.Client().Results()) || len(m.Client().Results()) != 1 {
			t.Fatalf("after %v, one player has the results %v and another %v", after, results, m.Client().Results())
		}
		results = m.Client().Results()
	}
	if results == nil {
		t.Fatalf("after %v, nobody has the results", after)
	}
}

// hookLog has a rig's hosts note their hooks.
func hookLog(log *[]string) func(*rig) {
	return func(r *rig) {
		r.host.Hooks = model.BindHooks(sametick.Hooks[tally]{
			Leave: func(_ *tally, p sametick.Player, _ sametick.Identity, why sametick.LeaveReason) func(context.Context) error {
				*log = append(*log, fmt.Sprint(p, " ", why))
				return nil
			},
			Stop:    func(*tally, []sametick.Result) error { *log = append(*log, "stop"); return nil },
			Message: func(*tally, sametick.Message, func(sametick.Message) error) bool { return true },
		})
	}
}

func TestAHostThatIsCutOffEndsNothingAndRunsNoHook(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		for _, frozen := range []bool{false, true} {
			var log []string
			r, all := fourPlayers(t, m, hookLog(&log), policy(sametick.SuspendDrop, 0))
			all[0].lobbyless, all[0].frozen = true, frozen
			r.part(func(a, _ *machine) bool { return a == all[0] })
			all[0].send(count{End: true})
			r.run(40 * time.Second)
			all[0].freeze(false)
			r.run(time.Second)
			all[0].wantErr(transport.ErrTimedOut)
			if r.settle(all[1:]...); !slices.Equal(log, []string{"1 suspended"}) || !all[0].Done() {
				t.Errorf("the hooks saw %q", log)
			}
		}
	})
}

func TestAHostThatLeavesIsSeenToOnce(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		var log []string
		r, all := fourPlayers(t, m, hookLog(&log))
		all[0].Close()
		if r.run(3 * time.Second); !slices.Equal(log, []string{"1 quit"}) {
			t.Errorf("the hooks saw %q", log)
		}
	})
}

func TestMessagesPassOverALostHost(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m, hookLog(new([]string)))
		all[0].freeze(true)
		r.run(4 * time.Second)
		for to, hearer := range map[sametick.Player]*machine{sametick.Everyone: all[2], 1: all[1]} {
			r.must(all[1].Client().Send(sametick.Message{To: to, Data: []byte("hello")}))
			r.until("the message", time.Second, func() bool { return len(hearer.Client().Messages()) > 0 })
			if got := hearer.Client().Messages()[0]; (got.Err != nil) != (to == 1) {
				t.Errorf("a message to %d gave %+v", to, got)
			}
			r.run(time.Second)
		}
	})
}

func TestWithoutMigrationAHostThatLeavesEndsTheMatch(t *testing.T) {
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		r, all := fourPlayers(t, m, func(r *rig) { r.host.Migration.On = false })
		if all[0].Close(); len(r.reign.Heirs) != 0 {
			t.Errorf("there are heirs in %+v", r.reign)
		}
		r.until("the goodbyes", 3*time.Second, all[0].Done)
		r.run(time.Second)
		for _, player := range all[1:] {
			player.wantErr(transport.ErrClosed)
		}
	})
}

func TestNothingIsLostOrDoubledWhateverHappens(t *testing.T) {
	seeds := uint64(8)
	if os.Getenv("SAMETICK_SOAK") != "" {
		seeds = 400
	}
	underEachModel(t, func(t *testing.T, m sametick.Model) {
		migrations := uint64(0)
		for seed := range seeds {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				r := newRig(t, m, seed)
				all := r.start(lossy, lossy, "delay=60ms,loss=10%", "delay=10ms", lossy)
				for range 6 {
					victim := all[r.random.IntN(len(all))]
					if r.random.IntN(2) == 0 {
						victim = r.ruler()
					}
					undo := mishap(r, victim)
					r.run(time.Duration(r.random.IntN(4500)) * time.Millisecond)
					undo()
					r.run(time.Duration(r.random.IntN(1500)) * time.Millisecond)
				}
				r.run(8 * time.Second)
				r.settle(all...)
				migrations += r.reign.Epoch - 1
			})
		}
		if migrations < seeds/2 {
			t.Errorf("only %d migrations were tried", migrations)
		}
	})
}

func mishap(r *rig, victim *machine) (undo func()) {
	switch r.random.IntN(6) {
	case 0:
		victim.freeze(true)
		return func() { victim.freeze(false) }
	case 1:
		victim.Client().SetSuspended(true)
		return func() { victim.Client().SetSuspended(false) }
	case 2:
		r.lobbyDown = true
	case 3:
		victim.lobbyless = true
	case 4:
		side := r.random.Uint64()
		r.part(func(a, b *machine) bool { return side>>(a.account[0]%8)&1 != side>>(b.account[0]%8)&1 })
		return r.heal
	}
	r.part(func(a, _ *machine) bool { return a == victim })
	return func() {
		r.lobbyDown, victim.lobbyless = false, false
		r.heal()
	}
}
