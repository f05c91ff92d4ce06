package inputs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
)

const ms = time.Millisecond

var undelayed = session.ClientConfig{InputDelay: -1}

func TestALateInputRollsBackWhileTheWindowIsFull(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Rollback, 1)
	a, b := r.joinAs("delay=10ms", undelayed), r.joinAs("delay=10ms", undelayed)
	b.setLink("loss=100%")
	b.tap()
	r.run(600 * ms)
	line, before := &a.side.timeline, a.Stats()
	if guessed := line.head().Tick - line.final; guessed != a.side.window || before.Stalls == 0 || a.sees(b).Taps != 0 {
		t.Fatalf("it has guessed %d ticks of %d, with %d stalls", guessed, a.side.window, before.Stalls)
	}
	b.setLink("delay=10ms")
	r.until("the tap", time.Second, func() bool { return a.sees(b).Taps == 1 })
	if deepest := a.Stats().RerunTicks - before.RerunTicks; deepest < int64(a.side.window)-2 {
		t.Errorf("only %d ticks ran again", deepest)
	}
	r.settle()
}

// The host's hash comes with every update, so here it often comes together with
// an input that overturns the very tick that it is of.
func TestAHashOfATickThatIsAboutToRunAgainIsNoDesync(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Rollback, 1)
	a, b := r.joinAs("delay=5ms", undelayed), r.joinAs("delay=60ms,jitter=20ms,loss=10%", undelayed)
	b.restive = true
	overturned := 0
	a.onUpdate = func() {
		var fresh cue
		if line, tick := &a.side.timeline, a.side.script.closed; tick > line.final && tick <= line.head().Tick {
			if fresh.fill(&a.side.script, a.side.heard, tick); !fresh.equal(&line.at(tick).cue) {
				overturned++
			}
		}
	}
	r.run(10 * time.Second)
	if r.settle(); overturned < 10 || a.Stats().Desyncs != 0 {
		t.Errorf("%d hashes fell on wrong guesses, and there were %d desyncs", overturned, a.Stats().Desyncs)
	}
}

func TestARollbackAcrossASpawnGivesTheSameIDs(t *testing.T) {
	r := newRig(t, roamAnd(nil), sametick.Rollback, 1)
	a, b := r.joinAs("delay=40ms", undelayed), r.joinAs("delay=40ms", undelayed)
	ids := func(y *yard) (all []sametick.Entity) {
		for id := range y.Sparks.All() {
			all = append(all, id)
		}
		return all
	}
	a.inputs[0].Tap, b.inputs[0].Tap = true, true
	r.run(50 * ms)
	if len(ids(a.view)) != 2 || len(ids(b.view)) != 2 {
		t.Fatalf("each should have guessed only its own spawns: %v and %v", ids(a.view), ids(b.view))
	}
	r.run(150 * ms)
	if want := ids(r.state); len(want) != 4 || !slices.Equal(ids(a.view), want) || !slices.Equal(ids(b.view), want) || a.Stats().Rollbacks == 0 {
		t.Errorf("the host has %v, and the clients %v and %v", want, ids(a.view), ids(b.view))
	}
	r.settle()
}

func TestPeersAgreeOnWhenAVanishedPlayerLeft(t *testing.T) {
	eachModel(t, func(t *testing.T, m sametick.Model) {
		r := newRig(t, roamAnd(nil), m, 1, meshed, func(cfg *session.HostConfig) { cfg.ResumeWindow = 5 * time.Second })
		a, b, gone, spectator := r.join("delay=20ms"), r.join("delay=20ms"), r.join("delay=20ms"), r.joinAs("delay=30ms", watching)
		gone.setLink("loss=100%")
		r.wires[[2]*seat{gone, b}].link.Set(r.now, gone.spec)
		gone.tap()
		r.run(50 * ms)
		gone.asleep = true
		r.run(50 * ms)
		reached := func(s *seat) uint64 { return s.side.heard[gone.Player()].newest }
		if reached(a) <= reached(b) || reached(a) <= r.host.script.playing(gone.Player()).told.newest && m != sametick.Bucket {
			t.Fatalf("its last inputs should have reached one peer alone: %d and %d", reached(a), reached(b))
		}
		r.run(7 * time.Second)
		r.settle()
		for _, s := range []*seat{a, b, spectator} {
			if left := s.view.Left; len(left) != 1 || left[0] != r.state.Left[0] || left[0].Why != uint8(sametick.TimedOut) {
				t.Errorf("player %d has %v, and the host %v", s.Player(), left, r.state.Left)
			}
		}
	})
}

func TestASlowerMachineGetsItsShareOfTheRollbacks(t *testing.T) {
	for name, slow := range map[string]func(*seat){
		"clock":  func(s *seat) { s.drift = -5 },
		"frames": func(s *seat) { s.frame = time.Second / 24 },
		"steps":  func(s *seat) { s.cost = 18 * ms },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, roamAnd(nil), sametick.Rollback, 1, meshed)
			r.peerLink = "delay=50ms"
			seats := []*seat{r.dial("delay=50ms", undelayed), r.dial("delay=50ms", undelayed)}
			seats[0].frame, seats[1].frame = time.Second/61, time.Second/59 // or the figures would rest on their phase
			slow(seats[1])
			r.run(15 * time.Second)
			// A guess's depth is how far a rollback would go.
			var depth, frames [2]float64
			for i, s := range seats {
				s.onFrame = func() {
					depth[i], frames[i] = depth[i]+float64(model.Minus(s.View().Tick, s.side.reach())), frames[i]+1
				}
			}
			quick := seats[0].over(40 * time.Second)
			between(t, fmt.Sprint("the gap between the depths ", depth[0]/frames[0], " and ", depth[1]/frames[1]), depth[0]/frames[0]-depth[1]/frames[1], -1, 1)
			between(t, "the quick machine's stalls", quick.Stalls, 0, quick.Ticks/25)
			r.settle()
		})
	}
}

// Each run has its own model, topology, links and comings and goings. The rig
// compares every final tick of every client with the host's.
func TestFiveHundredRandomMatchesConverge(t *testing.T) {
	runs := uint64(500)
	if testing.Short() {
		runs = 12
	}
	var total session.HostStats
	var rollbacks int64
	for seed := range runs {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := randomMatch(t, seed)
			stats := r.host.Stats()
			total.Joins, total.Resumes, total.Leaves[0] = total.Joins+stats.Joins, total.Resumes+stats.Resumes, total.Leaves[0]+int64(len(r.state.Left))
			for _, s := range r.seats {
				rollbacks += s.Stats().Rollbacks
			}
		})
	}
	t.Logf("%d joins, %d leaves, %d resumes, %d rollbacks", total.Joins, total.Leaves[0], total.Resumes, rollbacks)
	if n := int64(runs); total.Joins < 3*n || total.Leaves[0] < n/2 || total.Resumes < n/12 || rollbacks < n {
		t.Error("too little happened")
	}
}

func randomMatch(t *testing.T, seed uint64, options ...option) *rig {
	random := rand.New(rand.NewPCG(seed, 0))
	link := func() string {
		return fmt.Sprintf("delay=%dms,jitter=%dms,loss=%d%%,burst=%d,dup=1%%,reorder=%d%%",
			random.IntN(120), random.IntN(20), random.IntN(25), 1+random.IntN(3), random.IntN(5))
	}
	g := roamAnd(nil)
	g.TickRate = []int{10, 20, 30, 60}[random.IntN(4)]
	hooks := withHooks(sametick.Hooks[yard]{})
	if seed%5 == 0 {
		hooks = withHooks(meddling())
	}
	r := newRig(t, g, models[seed%3], seed, append(options, hooks, func(cfg *session.HostConfig) { cfg.Mesh, cfg.MaxPlayers = seed%2 == 0, 32 })...)
	r.peerLink = link()
	for round := range 12 {
		var s *seat
		if round > 0 {
			s = r.seats[random.IntN(len(r.seats))]
		}
		switch what := random.IntN(9); {
		case round < 2 || what < 2:
			hello := model.Hello{Companions: make([]string, random.IntN(3)/2)}
			if round == 5 {
				hello = watching.Hello
			}
			s = r.dial(link(), session.ClientConfig{Hello: hello})
			s.restive, s.frame = true, time.Second/time.Duration(20+random.IntN(50))
		case !s.joined || s.err != nil:
		case what == 2 || what == 3:
			s.Close()
			s.err = transport.ErrClosed
		case what == 4:
			s.link.Set(r.now, r.parse("loss=100%")) // and so it dials again
		case what == 5:
			s.idle = !s.idle
		case what == 6:
			s.setLink(link())
		case len(s.refs) > 0:
			must(t, s.view.Orders.Send(order{N: int32(round), Text: string(make([]byte, random.IntN(2)*random.IntN(3000)))}))
		}
		r.run(time.Duration(random.IntN(700)) * ms)
	}
	for _, s := range r.seats {
		s.idle = false
	}
	r.settle()
	return r
}
