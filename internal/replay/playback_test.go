package replay

import (
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

const fairTick = 50 * time.Millisecond

func TestSeekShowsEachTickExactly(t *testing.T) {
	h := playFair(t, "snapshots")
	p, _ := play(t, h.file.Bytes(), fairGame(), 0)
	for _, tick := range rand.New(rand.NewPCG(3, 4)).Perm(fairTicks + 1) {
		if must(t, p.Seek(uint64(tick))); p.View().Hash() != h.hashes[tick] || p.Tick() != uint64(tick) {
			t.Fatalf("tick %d is not as it was", tick)
		}
	}
	if must(t, p.Seek(math.MaxUint64)); p.Tick() != fairTicks {
		t.Errorf("past the end is tick %d", p.Tick())
	}
}

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (r *countingReader) ReadAt(b []byte, at int64) (int, error) {
	r.bytes += len(b)
	return r.ReaderAt.ReadAt(b, at)
}

func TestSeekReadsOnlyFromTheLastKey(t *testing.T) {
	h := playFair(t, "snapshots")
	f := open(t, h.file.Bytes())
	p, err := NewPlayback(f, bind(t, fairGame()), 0)
	must(t, err)
	counter := &countingReader{ReaderAt: f.in}
	f.in = counter
	if must(t, p.Seek(165)); counter.bytes == 0 || counter.bytes > h.file.Len()/6 {
		t.Errorf("read %d bytes of %d", counter.bytes, h.file.Len())
	}
}

func TestViewBlendsBetweenTicksAndNotAcrossJumps(t *testing.T) {
	h := playFair(t, "snapshots")
	p, view := play(t, h.file.Bytes(), fairGame(), 0)
	y := func(s *fair) fixed.Num { _, v := s.Visitors.OwnedBy(1); return v.Pos.Y }
	for tick, want := range map[uint64]fixed.Num{10: y(h.states[10]) + fixed.Half/4, 49: 0} {
		must(t, errors.Join(p.Seek(tick), p.Update(time.Hour), p.Update(time.Hour+fairTick/4)))
		if got := y(view); (got-want).Abs() > 16 || p.Tick() != tick {
			t.Errorf("a quarter past tick %d, the visitor is at %v, not %v", tick, got, want)
		}
	}
}

// watch plays to the end, and returns every event.
func watch(t *testing.T, p *Playback, view *fair, frame time.Duration) (events []sametick.Event[pop]) {
	for now := time.Duration(0); ; now += frame {
		err := p.Update(now)
		for e := range view.Pops.All() {
			if events = append(events, e); e.Tick > p.Tick() || !e.First || e.Status != sametick.Confirmed {
				t.Fatalf("at tick %d came %+v", p.Tick(), e)
			}
		}
		if err != nil {
			wantError(t, err, model.ErrEnded)
			return events
		}
	}
}

func TestEveryEventComesOnceAtAnyFrameRate(t *testing.T) {
	file := playFair(t, "snapshots").file.Bytes()
	summary, err := open(t, file).Summarise()
	must(t, err)
	var first []sametick.Event[pop]
	for _, frame := range []time.Duration{fairTick, 7 * time.Millisecond, 333 * time.Millisecond, time.Hour} {
		p, view := play(t, file, fairGame(), 0)
		events := watch(t, p, view, frame)
		if first == nil {
			first = events
		}
		if len(events) < 50 || int64(len(events)) != summary.Events["Pops"] || !slices.Equal(events, first) {
			t.Errorf("frames of %v bring %d events, of %d", frame, len(events), summary.Events["Pops"])
		}
		if err := p.Update(99 * time.Hour); !errors.Is(err, model.ErrEnded) || len(slices.Collect(view.Pops.All())) > 0 {
			t.Errorf("after the end came events, or %v", err)
		}
	}
}

func TestViewerGetsOnlyTheirOwnPrivateEvents(t *testing.T) {
	file := playFair(t, "snapshots").file.Bytes()
	for viewer, hears := range []bool{true, true, false} {
		p, view := play(t, file, fairGame(), state.Player(viewer))
		if got := slices.ContainsFunc(watch(t, p, view, fairTick), func(e sametick.Event[pop]) bool { return e.Value.Cry == "roll up" }); got != hears {
			t.Errorf("player %d hears player 1's event: %t", viewer, got)
		}
	}
}

func TestPauseAndSpeed(t *testing.T) {
	p, view := play(t, playFair(t, "snapshots").file.Bytes(), fairGame(), 0)
	reach := func(now time.Duration, tick uint64) {
		t.Helper()
		if must(t, p.Update(now)); p.Tick() != tick {
			t.Fatalf("at %v it shows tick %d, not %d", now, p.Tick(), tick)
		}
	}
	reach(time.Second, 0)
	reach(2*time.Second, 20)
	p.Paused = true
	reach(9*time.Second, 20)
	p.Paused = false
	must(t, p.SetSpeed(4))
	reach(10*time.Second, 100)
	reach(5*time.Second, 100)
	must(t, p.SetSpeed(0.25))
	reach(11*time.Second, 105)
	for _, speed := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		wantError(t, p.SetSpeed(speed), nil, "out of range")
	}
	wantError(t, view.Shouts.Send(shout{"hello"}), ErrReadOnly)
}

// laterFair has fields added, removed, reordered, widened and made const, and its tables in another order.
type laterFair struct {
	Guests   sametick.Table[balloon]
	Visitors sametick.Table[struct {
		Prizes [4]struct {
			Name  string `net:"max=99"`
			Worth int32
		}
		Hat  uint64
		Mood fixed.Num
		Heat fixed.Num
		Pos  struct{ Z, Y, X float64 }
		Name string `net:"max=40"`
	}]
	Stall struct {
		Balloons sametick.Table[struct{ Age uint8 }]
		Sign     string `net:"max=20"`
	}
	Lawn   []bool `net:"max=700"`
	Plan   [50]int32
	Cheers sametick.Events[pop]
	Pops   sametick.Events[struct {
		Loud bool
		Cry  string `net:"max=16"`
	}]
	Shouts sametick.Commands[int32]
}

func idle[S any](name string) *sametick.Game[S, int8] {
	return &sametick.Game[S, int8]{Name: name, Version: "9", Step: func(*S, *sametick.Tick[int8]) { panic("a replay needs no Step") }}
}

func TestReplayOutlivesChangesToTheGame(t *testing.T) {
	h := playFair(t, "snapshots")
	p, view := play(t, h.file.Bytes(), idle[laterFair]("fair"), 0)
	for tick, was := range h.states {
		must(t, p.Seek(uint64(tick)))
		if view.Stall.Sign != "toffee" || view.Plan[39] != int32(was.Plan[39]) || !slices.Equal(view.Lawn, was.Lawn[:]) ||
			view.Visitors.Len() != was.Visitors.Len() || view.Stall.Balloons.Len() != was.Stall.Balloons.Len() || view.Guests.Len() != 0 {
			t.Fatalf("tick %d: %+v", tick, view)
		}
		for id, old := range was.Visitors.All() {
			v := view.Visitors.Get(id)
			if v.Name != old.Name || v.Pos.X != old.Pos.X.Float() || v.Mood != fixed.Int(int(old.Mood)) || v.Heat.Float() != float64(old.Heat) ||
				v.Hat != 0 || view.Visitors.Owner(id) != was.Visitors.Owner(id) {
				t.Fatalf("tick %d: %+v became %+v", tick, old, v)
			}
			for i, got := range v.Prizes {
				if want := append(slices.Clone(old.Prizes), make([]prize, 4)...)[i]; got.Name != want.Name {
					t.Fatalf("tick %d: prize %d is %+v, not %+v", tick, i, got, want)
				}
			}
		}
	}
	must(t, errors.Join(p.Seek(119), p.Update(0), p.Update(fairTick)))
	if events := slices.Collect(view.Pops.All()); len(events) == 0 || events[0].Value.Cry != "before" {
		t.Errorf("the events of tick 120 are %+v", events)
	}
}

func playAll[S any](t *testing.T, file []byte, name string) error {
	p, err := NewPlayback(open(t, file), bind(t, idle[S](name)), 0)
	for now := time.Duration(0); err == nil; now += fairTick {
		err = p.Update(now)
	}
	return err
}

func TestValueThatNoLongerFitsNamesItsField(t *testing.T) {
	file := playFair(t, "snapshots").file.Bytes()
	wantError(t, playAll[struct{ Last bool }](t, file, "fair"), nil, "State.Last", "another kind of value")
	wantError(t, playAll[struct{ Lawn [9]bool }](t, file, "fair"), nil, "State.Lawn", "600 items")
	wantError(t, playAll[struct{ Stall struct{ Till int8 } }](t, file, "fair"), nil, "Stall.Till", "tick 14", "does not fit")
	wantError(t, playAll[fair](t, file, "fete"), model.ErrWrongGame)
}

type cow struct {
	Grazes bool
	Pos    fixed.Vec2
	Name   string `net:"max=8"`
}

type herd struct {
	Cows sametick.Table[cow]
	Moos sametick.Events[balloon]
}

func herdGame(cows int) *sametick.Game[herd, stroll] {
	return &sametick.Game[herd, stroll]{Name: "herd", Step: stepHerd, Setup: func(s *herd, _ *sametick.Setup) error {
		for range cows {
			s.Cows.Spawn(0, cow{Grazes: true, Name: "Daisy"})
		}
		return nil
	}}
}

func stepHerd(s *herd, t *sametick.Tick[stroll]) {
	for id, cow := range s.Cows.All() {
		cow.Pos.X += fixed.Num(id.Key() % 1000 << 16)
	}
	s.Moos.Emit(sametick.Entity{}, balloon{Age: int(t.Number())})
}

func TestPlayingAllocatesNothingPerTick(t *testing.T) {
	if testing.Short() {
		t.Skip("short runs use the race detector, under which sync.Pool drops what it is given")
	}
	p, _ := play(t, record(t, herdGame(50), 900), herdGame(0), 0)
	now := time.Duration(0)
	second := func() {
		for range 100 {
			now += 10 * time.Millisecond
			must(t, p.Update(now))
		}
	}
	second()
	if allocations := testing.AllocsPerRun(10, second); allocations > 0 {
		t.Errorf("%v allocations in a second", allocations)
	}
}
