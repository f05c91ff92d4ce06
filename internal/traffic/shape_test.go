package traffic_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/traffic"
)

// A sender sends some packets on each tick, over a link that keeps them in order.
type sender struct {
	hz, loss      float64
	jitter        time.Duration
	each, payload int
}

func (s sender) frames(port int) (frames []frame) {
	random := rand.New(rand.NewPCG(uint64(port), 5))
	var at time.Duration
	for tick := range 2000 {
		at = max(at, time.Duration(float64(tick)/s.hz*1e9+random.NormFloat64()*float64(s.jitter)))
		for range s.each {
			if at += 100 * time.Microsecond; random.Float64() >= s.loss {
				frames = append(frames, sent(at, port, s.payload+random.IntN(20)))
			}
		}
	}
	return frames
}

func TestTheTickRateSurvivesLossJitterAndBursts(t *testing.T) {
	for _, s := range []sender{
		{hz: 60, each: 1}, {hz: 128, each: 4}, {hz: 1, each: 1}, {hz: 64, each: 1, loss: 0.4},
		{hz: 30, each: 3, loss: 0.1, jitter: 4 * time.Millisecond}, {hz: 60, each: 1, loss: 0.05, jitter: 4 * time.Millisecond},
		{hz: 1000, each: 1}, {hz: 1000, each: 2, loss: 0.05, jitter: 50 * time.Microsecond}, {hz: 2000, each: 1},
		{hz: 500, each: 1, jitter: 100 * time.Microsecond}, {hz: 60, each: 100},
	} {
		if f := read(t, raw(s.frames(1))).Flows[0]; math.Abs(f.TickRate/s.hz-1) > 0.02 {
			t.Errorf("%+v: %v Hz, with a regularity of %v", s, f.TickRate, f.Regularity)
		}
	}
}

func TestPacketsAtRandomHaveNoTickRate(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 7))
	for _, mean := range []float64{0.1e6, 0.3e6, 1e6, 3e6, 10e6, 50e6, 1e9} {
		var frames []frame
		for at := 0.0; len(frames) < 1000; at += random.ExpFloat64() * mean {
			frames = append(frames, sent(time.Duration(at), 1, 0))
		}
		if f := read(t, raw(frames)).Flows[0]; f.TickRate != 0 {
			t.Errorf("a mean gap of %v ns gave %v Hz, with a regularity of %v", mean, f.TickRate, f.Regularity)
		}
	}
}

func TestAFastFlowKeepsItsTickRateThroughASlowSpell(t *testing.T) {
	var frames []frame
	for i := range time.Duration(2300) {
		frames = append(frames, sent(i*time.Millisecond+max(i-2000, 0)*1500*time.Microsecond, 1, 0))
	}
	if f := read(t, raw(frames)).Flows[0]; f.TickRate != 1000 {
		t.Errorf("%v Hz, with a regularity of %v", f.TickRate, f.Regularity)
	}
}

func TestThePaceWithinIrregularBurstsIsNoTickRate(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 7))
	var frames []frame
	for at := time.Duration(0); len(frames) < 2000; at += time.Millisecond {
		if len(frames)%10 == 0 {
			at += time.Duration(random.ExpFloat64() * 200e6)
		}
		frames = append(frames, sent(at, 1, 0))
	}
	if f := read(t, raw(frames)).Flows[0]; f.TickRate != 0 {
		t.Errorf("%v Hz, with a regularity of %v", f.TickRate, f.Regularity)
	}
}

func TestSizesBurstsAndBitratesOfAKnownFlow(t *testing.T) {
	// Sizes run from 1 to 100, in 25 bursts of four, ten bursts to a second.
	var frames []frame
	for i := range 100 {
		frames = append(frames, sent(time.Duration(i/4*100+i%4)*time.Millisecond, 1, i+1))
	}
	f := read(t, raw(frames)).Flows[0]
	if s := f.Sizes; [...]float64{s.Min, s.Mean, s.P10, s.P50, s.P90, s.P99, s.Max} != [...]float64{1, 50.5, 10, 50, 90, 99, 100} {
		t.Errorf("sizes: %+v", s)
	}
	if g := f.Gaps; g.Min != 1 || g.P50 != 1 || g.P90 != 97 || f.TickRate != 10 {
		t.Errorf("%v Hz, gaps: %+v", f.TickRate, g)
	}
	if want := (traffic.Bursts{Count: 25, Packets: 100, MaxPackets: 4, MaxBytes: 97 + 98 + 99 + 100}); f.Bursts != want {
		t.Errorf("bursts: %+v", f.Bursts)
	}
	const second = 8 * 40 * (28 + 60.5)
	if math.Abs(f.Bitrate-8*(5050+2800)/2.403) > 0.1 || f.PeakBitrate != second || len(f.Timeline) != 3 || f.Timeline[1] != second {
		t.Errorf("%v bit/s, at most %v, in %v", f.Bitrate, f.PeakBitrate, f.Timeline)
	}
}

func TestLikenessTellsSizeFromTiming(t *testing.T) {
	var frames []frame
	for port, s := range []sender{{hz: 60, each: 1, payload: 40}, {hz: 59, each: 1, payload: 40}, {hz: 20, each: 1, payload: 40}, {hz: 60, each: 1, payload: 200}} {
		frames = append(frames, s.frames(port)...)
	}
	pairs := read(t, raw(frames)).Likeness
	if len(pairs) != 6 {
		t.Fatalf("%+v", pairs)
	}
	for _, p := range pairs {
		neither := func(port uint16) float64 {
			if p.A.Port() == port || p.B.Port() == port {
				return 0
			}
			return 1
		}
		if math.Abs(p.Size-neither(3)) > 0.05 || math.Abs(p.Gap-neither(2)) > 0.05 || p.Direction != "up" || p.Server.Port() != 40000 {
			t.Errorf("%+v", p)
		}
	}
}
