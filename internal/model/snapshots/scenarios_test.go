package snapshots

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
)

func TestAPlayerWhoIdlesFor65536TicksMovesWithoutAWarp(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays 18 minutes")
	}
	r := newRig(t, walkAnd(nil), 1)
	s, watcher := r.join("delay=40ms"), r.join("delay=40ms")
	s.input.Move = 1
	r.run(time.Second)
	s.input.Move = 0
	r.run(time.Second)
	r.run((1<<16 + 10) * r.host.TickLength())
	rest := r.truth(s).X
	for _, viewer := range r.seats {
		last := viewer.sees(s).X
		viewer.onFrame = func() {
			if step := viewer.sees(s).X - last; step < 0 || step > stride*11/10 {
				t.Fatalf("player %d saw a step of %v", viewer.me(), step)
			}
			last = viewer.sees(s).X
		}
	}
	s.input.Move = 1
	if r.run(time.Second); watcher.sees(s).X < rest+40*stride || s.Stats().Corrections > 0 {
		t.Errorf("it went from %v to %v, with %d corrections", rest, watcher.sees(s).X, s.Stats().Corrections)
	}
}

func TestAReferenceIsAbsentUntilItsRowArrives(t *testing.T) {
	looked := map[bool]bool{} // by whether a client's Step found the row
	r := newRig(t, nearsighted(0, func(s *board, t *tick) {
		for id, m := range s.Movers.Simulated() {
			if !t.Decides(id) && m.Friend != (sametick.Entity{}) {
				looked[s.Shells.Get(m.Friend) != nil] = true
			}
		}
	}), 1)
	s := r.join("delay=40ms,loss=10%")
	friend := r.state.Shells.Spawn(0, mover{X: fixed.Int(50), Taps: 7})
	r.truth(s).Friend = friend
	if r.run(time.Second); s.sees(s).Friend != friend || s.view.Shells.Get(friend) != nil || s.view.Shells.Removed(friend) || looked[true] || !looked[false] {
		t.Fatalf("before the row has come, the reference is %v and the row %v", s.sees(s).Friend, s.view.Shells.Get(friend))
	}
	r.state.Shells.Get(friend).X = fixed.One
	r.run(time.Second)
	if got := s.view.Shells.Get(s.sees(s).Friend); got == nil || got.Taps != 7 || !looked[true] {
		t.Errorf("once it has come, the row is %v", got)
	}
}

func TestARowThatReturnsWhileItsRemovalIsBeingLostIsBack(t *testing.T) {
	for _, lost := range []string{"the removal", "its acknowledgement", "the removal and the return"} {
		for _, away := range []time.Duration{time.Millisecond, 100 * time.Millisecond, 2500 * time.Millisecond} {
			r := newRig(t, nearsighted(0, nil), 1)
			id := r.state.Shells.Spawn(0, mover{X: fixed.One, Taps: 1})
			s := r.join("delay=40ms")
			if s.mute = lost == "its acknowledgement"; !s.mute {
				s.link.Set(r.now, r.spec("loss=100%"))
			}
			r.state.Shells.Get(id).X = fixed.Int(50)
			r.run(away + r.host.TickLength())
			if *r.state.Shells.Get(id) = (mover{X: fixed.Int(2), Taps: 2}); lost == "the removal and the return" {
				r.run(200 * time.Millisecond)
			}
			s.mute = false
			s.link.Set(r.now, r.spec("delay=40ms"))
			if r.run(2 * time.Second); s.view.Shells.Get(id) == nil || *s.view.Shells.Get(id) != *r.state.Shells.Get(id) {
				t.Errorf("%v away, losing %s: the row is %+v", away, lost, s.view.Shells.Get(id))
			}
		}
	}
}

type crate struct {
	Goods [32]uint64
}

type depot struct {
	Crates sametick.Table[crate]
	Bells  sametick.Events[uint32]
}

func TestALargeWorldJoinsWithProgressAndIsWholeInTheFirstView(t *testing.T) {
	for _, size := range []int{1 << 20, 5 << 20}[:seeds(2)] {
		g := &sametick.Game[depot, pad]{Name: "depot", TickRate: 20, Step: func(s *depot, t *sametick.Tick[pad]) {
			if t.Decides(sametick.Entity{}) {
				s.Bells.Emit(sametick.Entity{}, uint32(t.Number()))
			}
		}}
		// The first player is not sent the crates, which keeps the test quick.
		g.Relevance = func(_ *depot, viewer sametick.Player, _ sametick.Entity) sametick.Relevance {
			return sametick.Relevance{Priority: float64(viewer - 1)}
		}
		r, host := newRigOf(t, g, 1)
		for goods := range slices.Chunk(noise(size), 8*len(crate{}.Goods)) {
			var c crate
			must(t, binary.Read(bytes.NewReader(goods), binary.LittleEndian, &c))
			host.Crates.Spawn(0, c)
		}
		first := r.join("delay=20ms")
		start, before := r.host.World().Tick, first.Stats().Snapshots
		s := r.dial("delay=30ms,loss=5%,rate=20Mbit", session.ClientConfig{Thrift: model.Thrift{ViewGap: time.Hour}})
		var progress []int
		r.until("joining", time.Minute, func() bool {
			if done, total := s.Progress(); total > 0 {
				progress = append(progress, 100*done/total)
			}
			return s.joined
		})
		if _, total := s.Progress(); total < size || !slices.IsSorted(progress) || progress[len(progress)-1] != 100 || len(slices.Compact(progress)) < 10 {
			t.Errorf("%d bytes: progress went through %v%% of %d", size, slices.Compact(progress), total)
		}
		view := viewOf[depot](s)
		for id, want := range host.Crates.All() {
			if got := view.Crates.Get(id); got == nil || *got != *want {
				t.Fatalf("%d bytes: the first View has the crate %v as %v", size, id, got)
			}
		}
		if got, ticks := first.Stats().Snapshots-before, int64(r.host.World().Tick-start); got < ticks-1 {
			t.Errorf("%d bytes: the first player got %d snapshots in %d ticks", size, got, ticks)
		}
		next := r.host.player(s.Player()).joinedAt
		s.onFrame = func() {
			for e := range view.Bells.All() {
				if uint64(e.Value) != next {
					t.Fatalf("%d bytes: bell %d came in place of %d", size, e.Value, next)
				}
				next++
			}
		}
		if r.run(2 * time.Second); next+10 < r.host.World().Tick || s.err != nil {
			t.Errorf("%d bytes: the bells stopped at %d of %d (%v)", size, next, r.host.World().Tick, s.err)
		}
	}
}

func TestInputsArriveJustInTimeThroughAnHourOfAFastClock(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays an hour")
	}
	r := newRig(t, walkAnd(nil), 1, func(cfg *session.HostConfig) { cfg.TickRate = 10 })
	s := r.join("delay=50ms,jitter=2ms")
	s.frame = time.Second / 30
	s.onFrame = func() { s.input.Move = int8(r.now/r.host.TickLength()%3) - 1 } // so that any late input shows
	r.run(10 * time.Second)
	r.onTick = func() {
		// The rig's time is the client's, by which the host's ticks are 0.5% long.
		if r.nextTick += r.host.TickLength() / 200; r.lead(s) > r.host.TickLength() {
			t.Fatalf("at %v inputs come %v early", r.now, r.lead(s))
		}
	}
	if r.run(time.Hour); s.Stats().Corrections > 0 || s.err != nil {
		t.Errorf("%d inputs came late (%v)", s.Stats().Corrections, s.err)
	}
}

func TestASaveFromBeforeFieldsCameAndWentReachesAClient(t *testing.T) {
	type oldMover struct {
		Mana   int32
		Friend sametick.Entity
		X      fixed.Num
	}
	type oldBoard struct {
		Shells  sametick.Table[oldMover]
		Weather string `net:"max=10"`
		Clock   uint64
	}
	old := oldBoard{Weather: "rain", Clock: 77}
	old.Shells.Spawn(0, oldMover{X: fixed.Int(2), Mana: 5, Friend: old.Shells.Spawn(0, oldMover{X: fixed.Int(3)})})
	saved, err := (&sametick.Game[oldBoard, pad]{Name: "rig", Step: func(*oldBoard, *sametick.Tick[pad]) {}}).Save(&old)
	must(t, err)
	g := walkAnd(nil)
	r := newRig(t, g, 1, withHooks(sametick.Hooks[board]{Start: func(s *board) error { return g.Load(s, saved) }}))
	s := r.join("delay=20ms,loss=5%")
	r.wantShells(s, "after a Load", 2, 3)
	for _, m := range s.view.Shells.All() {
		if friend := s.view.Shells.Get(m.Friend); s.view.Clock != 77 || m.Taps != 0 || (m.X == fixed.Int(2)) != (friend != nil && friend.X == fixed.Int(3)) {
			t.Errorf("the clock is %d, and a shell %+v with the friend %+v", s.view.Clock, m, friend)
		}
	}
}
