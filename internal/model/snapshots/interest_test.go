package snapshots

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
)

// replicating is a Setup that gives Movers and Shells their Replication.
func replicating(movers, shells sametick.Replication) func(*board, *sametick.Setup) error {
	return func(s *board, _ *sametick.Setup) error {
		s.Movers.Replicate(movers)
		s.Shells.Replicate(shells)
		return nil
	}
}

// nearsighted is a game in which players see the shells within 10 of their movers.
func nearsighted(margin fixed.Num, more func(s *board, t *tick)) *game {
	g := walkAnd(more)
	g.Setup = replicating(sametick.Replication{Viewpoint: true}, sametick.Replication{Radius: fixed.Int(10), Margin: margin})
	return g
}

func (r *rig) scatter(owner sametick.Player, places ...int) {
	for _, x := range places {
		r.state.Shells.Spawn(owner, mover{X: fixed.Int(x)})
	}
}

func (r *rig) wantShells(s *seat, what string, want ...int) {
	r.t.Helper()
	r.run(time.Second / 2)
	var got []int
	for _, m := range s.view.Shells.All() {
		got = append(got, m.X.Round())
	}
	if slices.Sort(got); !slices.Equal(got, want) || s.err != nil {
		r.t.Errorf("%s: the player sees shells at %v, not %v (%v)", what, got, want, s.err)
	}
}

func TestARowEntersAtTheRadiusAndLeavesPastTheMargin(t *testing.T) {
	for margin, leavesAt := range map[fixed.Num]float64{0: 11, fixed.Int(5): 15, -1: 10} {
		r := newRig(t, nearsighted(margin, nil), 1)
		s := r.join("lan")
		id := r.state.Shells.Spawn(0, mover{X: fixed.Int(50)})
		for _, step := range []struct {
			x     float64
			shown bool
		}{{10.05, false}, {9.95, true}, {leavesAt - 0.05, true}, {leavesAt + 0.05, false}, {10.05, false}, {-9.95, true}} {
			r.state.Shells.Get(id).X = fixed.Float(step.x)
			if r.run(300 * time.Millisecond); (s.view.Shells.Get(id) != nil) != step.shown || s.view.Shells.Removed(id) {
				t.Errorf("margin %v: at %v the row should be shown: %t", margin, step.x, step.shown)
			}
		}
	}
}

func TestARowOnTheEdgeDoesNotFlicker(t *testing.T) {
	r := newRig(t, nearsighted(0, func(s *board, t *tick) {
		for _, m := range s.Shells.Simulated() {
			m.X = fixed.Ratio(95+int(t.Number()%14), 10)
		}
	}), 1)
	r.scatter(0, 10)
	s := r.join("delay=40ms,loss=20%")
	s.onFrame = func() {
		if s.view.Shells.Len() != 1 {
			t.Fatalf("the row was gone at %v", r.now)
		}
	}
	r.run(5 * time.Second)
}

func TestAPlayerSeesFromEveryViewpointAndAlwaysWhatTheyOwn(t *testing.T) {
	r := newRig(t, nearsighted(0, nil), 1)
	s := r.join("delay=20ms")
	r.scatter(0, -9, 5, 50, 95, 109, 1e6)
	r.scatter(s.me(), 55)
	r.wantShells(s, "one viewpoint", -9, 5, 55)
	second := r.state.Movers.Spawn(s.me(), mover{X: fixed.Int(100)})
	r.state.Movers.Spawn(s.me(), mover{X: fixed.Int(1)})
	r.wantShells(s, "three viewpoints", -9, 5, 55, 95, 109)
	r.state.Movers.SetOwner(second, 0)
	r.wantShells(s, "one given away", -9, 5, 55)
	for id := range r.state.Movers.All() {
		r.state.Movers.Remove(id)
	}
	r.wantShells(s, "no viewpoint", 55)
}

func TestAPositionAloneHidesNothing(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	r.scatter(0, -1e6, 0, 1e6)
	r.wantShells(r.join("lan"), "no radius", -1e6, 0, 1e6)
}

func TestARadiusIsASphereIn3D(t *testing.T) {
	type sky struct{ Birds sametick.Table[flier] }
	g := &sametick.Game[sky, pad]{Name: "sky", Step: func(*sky, *sametick.Tick[pad]) {}}
	g.Setup = func(s *sky, _ *sametick.Setup) error {
		s.Birds.Replicate(sametick.Replication{Radius: fixed.Int(10), Viewpoint: true})
		return nil
	}
	r, host := newRigOf(t, g, 1)
	s := r.join("lan")
	host.Birds.Spawn(s.me(), flier{})
	for i := range 9 * 9 * 9 {
		host.Birds.Spawn(0, flier{Pos: [3]float32{float32(i%9*3 - 12), float32(i/9%9*3 - 12), float32(i/81*3 - 12)}})
	}
	r.run(time.Second)
	for id, b := range host.Birds.All() {
		if near := b.Pos[0]*b.Pos[0]+b.Pos[1]*b.Pos[1]+b.Pos[2]*b.Pos[2] < 100; near != (viewOf[sky](s).Birds.Get(id) != nil) {
			t.Fatalf("the bird at %v should be shown: %t", b.Pos, near)
		}
	}
}

func TestRelevanceAndEventsKeepToTheRadius(t *testing.T) {
	g := nearsighted(0, func(s *board, _ *tick) {
		for id, m := range s.Shells.Simulated() {
			s.Notes.Emit(id, note{N: int64(m.X.Round())})
		}
	})
	g.Relevance = func(s *board, _ sametick.Player, id sametick.Entity) sametick.Relevance {
		if m := s.Shells.Get(id); m != nil && m.X > fixed.Int(10) {
			t.Fatalf("Relevance was asked about a row at %v", m.X)
		} else if m != nil && m.X < 0 {
			return sametick.Relevance{}
		}
		return sametick.Relevance{Priority: 1}
	}
	r := newRig(t, g, 1)
	r.state.Shells.Spawn(0, mover{X: fixed.Float(10.6)})
	r.scatter(0, -3, 3, 30)
	s := r.join("delay=20ms")
	events := s.record(&s.view.Notes)
	r.wantShells(s, "near and relevant", 3)
	if len(*events) < 25 || slices.ContainsFunc(*events, func(e sametick.Event[note]) bool { return e.Value.N != 3 }) {
		t.Errorf("the events were %v", *events)
	}
}

func TestAReplicationThatDoesNotSuitItsTableIsNamed(t *testing.T) {
	type misfits struct {
		Flat   sametick.Table[body]
		Deep   sametick.Table[flier]
		Plain  sametick.Table[note]
		Secret sametick.Table[struct {
			X float32 `net:"position,to=host"`
		}]
	}
	type replication = sametick.Replication
	for want, ask := range map[string]func(s *misfits){
		"Flat: Radius, Reckon and OwnerSpeed cannot be negative": func(s *misfits) { s.Flat.Replicate(replication{Reckon: -1}) },
		"Flat: an Interval of 11s is out of range":               func(s *misfits) { s.Flat.Replicate(replication{Interval: 11 * time.Second}) },
		"Flat: an Interval of -1s is out of range":               func(s *misfits) { s.Flat.Replicate(replication{Interval: -time.Second}) },
		"Flat: a Margin means nothing without a Radius":          func(s *misfits) { s.Flat.Replicate(replication{Margin: 1}) },
		"Flat: a Radius needs rows to see from":                  func(s *misfits) { s.Flat.Replicate(replication{Radius: 1}) },
		"Plain: Radius, Viewpoint, Reckon and OwnerSpeed need a": func(s *misfits) { s.Plain.Replicate(replication{Viewpoint: true}) },
		"Secret: Reckon and OwnerSpeed need a position that cli": func(s *misfits) { s.Secret.Replicate(replication{OwnerSpeed: 1}) },
		"Deep: its position has 3 numbers": func(s *misfits) {
			s.Flat.Replicate(replication{Viewpoint: true})
			s.Deep.Replicate(replication{Radius: 1})
		},
	} {
		rules, err := model.Bind(&sametick.Game[misfits, pad]{Name: "misfits", Step: func(*misfits, *sametick.Tick[pad]) {}})
		must(t, err)
		hooks := model.BindHooks(sametick.Hooks[misfits]{Start: func(s *misfits) error { ask(s); return nil }})
		if _, err = NewHost(session.HostConfig{Rules: rules, Hooks: hooks, MaxPlayers: 1, Random: strings.NewReader(string(noise(256)))}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}

func TestReplicateDuringAMatchEndsItByName(t *testing.T) {
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		if t.Number() == 5 {
			s.Shells.Replicate(sametick.Replication{Interval: time.Second})
		}
	}), 1)
	if r.run(time.Second); r.hostErr == nil || !strings.Contains(r.hostErr.Error(), "Shells: Replicate was called during the match") {
		t.Errorf("got %v", r.hostErr)
	}
}

func TestARadiusOutlivesALoadAndARestart(t *testing.T) {
	fill := func(s *board, places ...int) {
		*s = board{}
		s.Movers.Spawn(1, mover{})
		for _, x := range places {
			s.Shells.Spawn(0, mover{X: fixed.Int(x)})
		}
	}
	g := nearsighted(0, func(s *board, t *tick) {
		if t.Decides(sametick.Entity{}) && s.Deck == 1 {
			fill(s, 2, 40)
		}
	})
	var old board
	old.Shells.Spawn(0, mover{X: fixed.Int(1)})
	old.Shells.Spawn(0, mover{X: fixed.Int(30)})
	saved, err := g.Save(&old)
	must(t, err)
	r := newRig(t, g, 1, withHooks(sametick.Hooks[board]{Start: func(s *board) error { return g.Load(s, saved) }}))
	s := r.join("delay=20ms")
	r.wantShells(s, "after a Load", 1)
	r.state.Deck = 1
	r.wantShells(s, "after a restart", 2)
}

func TestAnArmyOfViewpointsSeesWhatAFewDo(t *testing.T) {
	r := newRig(t, nearsighted(0, nil), 1)
	s := r.join("lan")
	for i := range 40 {
		r.state.Movers.Spawn(s.me(), mover{X: fixed.Int(i % 2 * 5)})
	}
	r.scatter(0, -11, -9, 0, 14, 16, 100)
	r.state.Shells.Spawn(0, mover{X: fixed.Float(15.5)}) // in the margin
	r.wantShells(s, "from 0 and 5", -9, 0, 14)
}

func TestInACrowdAnEventReachesThoseNearItsSourceAndItsOwner(t *testing.T) {
	if testing.Short() {
		t.Skip("it has over a hundred clients")
	}
	emit := false
	r := newRig(t, nearsighted(0, func(s *board, t *tick) {
		for id := range s.Shells.Simulated() {
			if emit && t.Decides(id) {
				s.Notes.Emit(id, note{})
				emit = false
			}
		}
	}), 1, func(cfg *session.HostConfig) { cfg.MaxPlayers, cfg.TickRate = crowded, 10 })
	var heard []*[]sametick.Event[note]
	for range crowded {
		s := r.dial("perfect", session.ClientConfig{Off: sametick.Predict})
		heard = append(heard, s.record(&s.view.Notes))
	}
	r.until("joining", 10*time.Second, func() bool { return !slices.ContainsFunc(r.seats, func(s *seat) bool { return !s.joined }) })
	for i, s := range r.seats {
		r.truth(s).X = fixed.Int(3 * i)
	}
	r.state.Movers.Spawn(r.seats[50].me(), mover{X: fixed.Int(151)}) // a second viewpoint, which must not double it
	r.scatter(r.seats[0].me(), 150)
	emit = true
	r.run(2 * time.Second)
	for i, events := range heard {
		if near := i == 0 || i >= 47 && i <= 53; len(*events) > 1 || len(*events) == 1 != near {
			t.Errorf("the player at %d got %d events from 150", 3*i, len(*events))
		}
	}
}
