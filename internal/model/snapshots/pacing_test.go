package snapshots

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model/session"
)

// flight is a match with one shell, which is at path(seconds) and travels as asked.
func flight(t *testing.T, seed uint64, how sametick.Replication, path func(seconds float64) float64) (*rig, sametick.Entity) {
	g := walkAnd(func(s *board, t *tick) {
		for _, m := range s.Shells.Simulated() {
			m.X = fixed.Float(path(float64(t.Number()) / 60))
		}
	})
	g.Setup = replicating(sametick.Replication{}, how)
	r := newRig(t, g, seed)
	return r, r.state.Shells.Spawn(0, mover{})
}

var reckoned = sametick.Replication{Reckon: fixed.One / 10}

func TestAReckonedRowOnAStraightLineCostsAlmostNothing(t *testing.T) {
	for _, speed := range []float64{0.03, 1.37, 40.123, -900} {
		r, id := flight(t, 1, reckoned, func(s float64) float64 { return speed * s })
		s := r.join("delay=40ms")
		rows := s.Stats().Rows
		r.run(30 * time.Second)
		want := speed * inTicks(s.viewer.moment.time) / 60
		if sent, x := s.Stats().Rows-rows, s.view.Shells.Get(id).X.Float(); sent > 4 || math.Abs(x-want) > 0.11 {
			t.Errorf("at a speed of %v the row was sent %d times, and is shown at %v, not %v", speed, sent, x, want)
		}
	}
}

func TestAReckonedRowStaysNearItsPathAndNeverJumps(t *testing.T) {
	for name, c := range map[string]struct {
		path func(float64) float64
		link string
		off  float64
	}{
		"a wave":       {func(s float64) float64 { return 2 * math.Sin(s) }, "delay=40ms", 0.15},
		"a zigzag":     {func(s float64) float64 { return 2 * math.Abs(math.Mod(s, 2)-1) }, "delay=40ms", 0.25},
		"stop and go":  {func(s float64) float64 { return 2 * (math.Floor(s/2) + min(math.Mod(s, 2), 1)) }, "delay=40ms", 0.25},
		"a lossy wave": {func(s float64) float64 { return 2 * math.Sin(s) }, "delay=40ms,jitter=5ms,loss=10%", 0.3},
	} {
		r, id := flight(t, 1, reckoned, c.path)
		s := r.join(c.link)
		s.frame = time.Second / 144
		r.run(2 * time.Second)
		var off, step float64
		last, rows := s.view.Shells.Get(id).X.Float(), s.Stats().Rows
		s.onFrame = func() {
			x := s.view.Shells.Get(id).X.Float()
			off, step, last = max(off, math.Abs(x-c.path(inTicks(s.viewer.moment.time)/60))), max(step, math.Abs(x-last)), x
		}
		// The row's own speed makes steps of 0.014, and a jump to a new line would be of 0.1.
		r.run(20 * time.Second)
		if off > c.off || step > 0.035 || s.Stats().Rows-rows > 150 {
			t.Errorf("%s: shown up to %.3f off, with steps of up to %.3f, from %d updates", name, off, step, s.Stats().Rows-rows)
		}
	}
}

func TestAPacedRowComesToRestExactlyUnderLoss(t *testing.T) {
	for _, how := range []sametick.Replication{reckoned, {Interval: 300 * time.Millisecond}, {Reckon: fixed.One, Interval: 200 * time.Millisecond}} {
		for seed := range seeds(8) {
			stop := 4 + float64(seed)/7
			r, id := flight(t, seed, how, func(s float64) float64 { return 1.37 * min(s, stop) })
			s := r.join("delay=50ms,loss=40%,burst=3")
			r.run(7 * time.Second)
			rows := s.Stats().Rows
			if r.run(2 * time.Second); math.Abs(s.view.Shells.Get(id).X.Float()-1.37*stop) > 0.0051 || s.Stats().Rows != rows {
				t.Errorf("%+v, seed %d: shown at %v, resting at %v, and sent %d more times", how, seed, s.view.Shells.Get(id).X, 1.37*stop, s.Stats().Rows-rows)
			}
		}
	}
}

func TestAnIntervalSetsTheRateAndConstantSpeedLooksConstant(t *testing.T) {
	for _, link := range []string{"delay=20ms", "delay=200ms"} {
		for _, interval := range []time.Duration{50 * time.Millisecond, 100 * time.Millisecond, 250 * time.Millisecond, 2 * time.Second} {
			r, id := flight(t, 1, sametick.Replication{Interval: interval}, func(s float64) float64 { return 6 * s })
			s := r.join(link)
			r.run(6 * time.Second)
			last, rows := s.view.Shells.Get(id).X, s.Stats().Rows
			var uneven fixed.Num
			s.onFrame = func() {
				x := s.view.Shells.Get(id).X
				uneven, last = max(uneven, (x-last-stride).Abs()), x
			}
			r.run(10 * time.Second)
			if sent := time.Duration(s.Stats().Rows - rows); (sent*interval-10*time.Second).Abs() > interval || uneven > stride/12 {
				t.Errorf("%s, every %v: %d updates in 10 s, and steps up to %v off", link, interval, sent, uneven)
			}
		}
	}
}

// starved reports that a mover in the View has frozen for want of news, or rests on
// samples that a host's log may no longer reach. A rewind then takes newer values.
func (s *seat) starved(id sametick.Entity) bool {
	var p pose
	tracks, m := s.replica.tables[0].tracks, s.viewer.moment
	t := tracks[slices.IndexFunc(tracks, func(t *track) bool { return t.id.Key() == id.Key() })]
	return s.replica.history.pose(&p, t, 0, m) && (p.time < m.time || t.heading(max(p.from-1, 0)).tick+s.timing.Ticks(time.Second) < m.newest)
}

func TestRewindShowsExactlyWhatThePlayerSawHoweverRowsTravel(t *testing.T) {
	type sight map[sametick.Entity]fixed.Num
	const unjudged = fixed.Num(math.MinInt64)
	radius := fixed.Int(10)
	for name, c := range map[string]struct {
		how  sametick.Replication
		rows int
		bits int // a second, or zero for any number
	}{
		"reckoned":       {how: reckoned, rows: 8},
		"at an interval": {how: sametick.Replication{Interval: 150 * time.Millisecond}, rows: 8},
		"in a radius":    {how: sametick.Replication{Radius: radius, Viewpoint: true}, rows: 8},
		"on a budget":    {rows: 250, bits: 16_000},
		"in every way":   {sametick.Replication{Radius: radius, Viewpoint: true, Reckon: fixed.One / 50, Interval: 50 * time.Millisecond}, 250, 24_000},
	} {
		for seed := range seeds(2) {
			random, onHost := rand.New(rand.NewPCG(seed, 0)), map[uint32]sight{}
			g := walkAnd(func(s *board, t *tick) {
				own, shooter := s.Movers.OwnedBy(1)
				if shooter == nil || !t.Decides(own) {
					return
				}
				if t.Input(1).Tap {
					onHost[shooter.Taps] = sight{}
					for id, m := range s.Movers.SeenBy(1).All() {
						onHost[shooter.Taps][id] = m.X
					}
				}
				for id, m := range s.Movers.All() {
					switch n := random.IntN(400); {
					case id == own:
					case n == 0:
						s.Movers.Remove(id)
					case n == 1:
						m.X = fixed.Int(random.IntN(24) - 12)
						s.Movers.Teleport(id)
					case n < 20:
						m.Fate = random.Uint64N(5)
					default:
						m.X += (fixed.Num(m.Fate) - 2) * stride / 3
					}
				}
				for s.Movers.Len() <= c.rows {
					s.Movers.Spawn(0, mover{X: fixed.Int(random.IntN(24) - 12)})
				}
			})
			g.Setup = replicating(c.how, sametick.Replication{})
			r := newRig(t, g, seed, func(cfg *session.HostConfig) { cfg.MaxRewind = longestRewind })
			s := r.join([]string{"delay=50ms,jitter=10ms,loss=10%,reorder=3%", "delay=20ms", "delay=150ms,loss=3%"}[seed%3])
			must(t, s.SetLimits(session.Limits{Bits: c.bits}))
			s.frame = time.Second / time.Duration(50+23*(seed%4))
			r.run(4 * time.Second)
			var saw []sight
			for range 60 {
				saw = append(saw, sight{})
				for id, m := range s.view.Movers.All() {
					if saw[len(saw)-1][id] = m.X; c.bits > 0 && s.starved(id) {
						saw[len(saw)-1][id] = unjudged
					}
				}
				r.tap(s)
				r.run(70 * time.Millisecond)
			}
			r.run(time.Second)
			wrong, rows, judged := 0, 0, 0
			for i, want := range saw {
				got := onHost[uint32(i+1)]
				for id, x := range want {
					if rows++; x == unjudged {
						delete(got, id)
						delete(want, id)
					}
				}
				if judged += len(want); !maps.Equal(got, want) {
					wrong++
				}
			}
			if squeezed := r.host.Counts.RowsPostponed > 0; wrong > 0 || judged < rows/3 || c.bits > 0 && !squeezed {
				t.Errorf("%s, seed %d: %d of %d rewinds differ from what was shown, over %d of %d rows, with %d postponed",
					name, seed, wrong, len(saw), judged, rows, r.host.Counts.RowsPostponed)
			}
		}
	}
}

func TestNothingAllocatesHoweverRowsTravel(t *testing.T) {
	g := &game{Name: "rig", Step: func(s *board, t *tick) {
		busyStep(s, t)
		for id, m := range s.Movers.Simulated() {
			if s.Movers.Owner(id) == 0 {
				m.X = fixed.Int(8).Mul(fixed.Ratio(int(t.Number()+m.Fate), 40).Sin())
			}
		}
	}}
	g.Setup = replicating(
		sametick.Replication{Radius: fixed.Int(5), Viewpoint: true, Reckon: fixed.One / 10, OwnerSpeed: fixed.Int(7)},
		sametick.Replication{Radius: fixed.Int(5), Interval: 100 * time.Millisecond})
	g.AllowMove = func(_ *board, _ sametick.Entity, _, to fixed.Vec3) bool { return to.X.Abs() < fixed.One/2 }
	r := newRig(t, g, 1, withTimeDelay(time.Second))
	for i := range uint64(20) {
		r.state.Movers.Spawn(0, mover{Fate: 13 * i})
	}
	r.joinBusy("delay=40ms,jitter=5ms,loss=5%")
	r.joinBusy("delay=10ms")
	r.run(time.Minute)
	// Now and then a buffer still meets a new high-water mark.
	if n := testing.AllocsPerRun(1, func() { r.run(10 * time.Second) }); n > 6 {
		t.Errorf("600 ticks made %v allocations", n)
	}
	if s := r.seats[0]; s.err != nil || s.rebukes == 0 {
		t.Errorf("the run should have had moves overruled and no error: %v", s.err)
	}
}

func TestAMatchThatIsStoppedEndsOnExactRows(t *testing.T) {
	for _, how := range []sametick.Replication{{Reckon: fixed.One}, {Interval: 2 * time.Second}} {
		r, id := flight(t, 1, how, math.Sin)
		s := r.join("delay=20ms")
		r.run(1300 * time.Millisecond)
		r.host.Stop()
		r.until("the goodbye", 5*time.Second, func() bool { return s.err != nil })
		if got, want := s.view.Shells.Get(id).X, r.state.Shells.Get(id).X; (got - want).Abs() > fixed.One/199 {
			t.Errorf("%+v: the last View has %v, and the host %v", how, got, want)
		}
	}
}

func TestAPacedRowThatComesIntoViewShowsNothingFromWhileItWasHidden(t *testing.T) {
	const secret = 4242
	for _, how := range []sametick.Replication{{Interval: 3 * time.Second}, reckoned, {Interval: 3 * time.Second, Reckon: fixed.One}} {
		g := walkAnd(func(s *board, _ *tick) {
			for _, m := range s.Shells.Simulated() {
				m.X += stride
			}
		})
		g.Setup = replicating(sametick.Replication{}, how)
		g.Relevance = func(s *board, viewer sametick.Player, id sametick.Entity) sametick.Relevance {
			if m := s.Shells.Get(id); m != nil && m.Fate != 0 && viewer == 2 {
				return sametick.Relevance{}
			}
			return sametick.Relevance{Priority: 1}
		}
		r := newRig(t, g, 1)
		id := r.state.Shells.Spawn(0, mover{Fate: 1, Taps: secret})
		r.join("delay=20ms")
		s := r.join("delay=20ms")
		shell, shown := r.state.Shells.Get(id), r.host.Live.Tick
		if shell.Fate = 0; how.Interval > 0 {
			shell.Taps = 0
		}
		r.until("the row", 4*time.Second, func() bool { return s.view.Shells.Get(id) != nil })
		first := s.replica.track(r.host.Live.Tables[1].Meta()[0].ID).words(0)
		if stamp := r.host.format.shapes[1].Stamp(first); stamp <= shown || s.view.Shells.Get(id).Taps != shell.Taps {
			t.Errorf("%+v: it came into view after tick %d, as %+v from tick %d", how, shown, s.view.Shells.Get(id), stamp)
		}
	}
}
