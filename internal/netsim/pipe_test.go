package netsim

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/internal/netsim/pinglog"
)

func checkArrivals(t *testing.T, got []arrival, want ...arrival) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("arrivals are %v, want %v", got, want)
	}
}

func TestPacketArrivesExactlyAfterItsDelay(t *testing.T) {
	p := newPair(mustParse(t, "delay=50ms"), seed)
	p.send(7*ms, 100)
	checkArrivals(t, readAll(p.host, 57*ms-1))
	checkArrivals(t, readAll(p.host, 57*ms), arrival{0, 57 * ms})
}

func TestJitterIsNormalAndInOrderAtAnyPacketRate(t *testing.T) {
	const count = 100_000
	for _, gap := range []time.Duration{4 * ms, frame, 30 * ms, 200 * ms} {
		t.Run(gap.String(), func(t *testing.T) {
			got := newPair(mustParse(t, "delay=200ms,jitter=20ms"), seed).stream(count, gap, 100)
			var sum, squares, within float64
			for i, a := range got {
				if a.number != i {
					t.Fatalf("packet %d arrived in place %d", a.number, i)
				}
				off := float64(a.at-time.Duration(i)*gap-200*ms) / float64(ms)
				sum, squares = sum+off, squares+off*off
				if math.Abs(off) < 20 {
					within++
				}
			}
			checkNear(t, "mean delay in ms", 200+sum/count, 200, 2.5)
			checkNear(t, "jitter in ms", math.Sqrt(squares/count), 20, 1.5)
			checkNear(t, "share within one deviation", within/count, 0.683, 0.04)
		})
	}
}

func TestJitterNeverMakesDelayNegative(t *testing.T) {
	least := later
	for _, a := range newPair(mustParse(t, "delay=1ms,jitter=20ms"), seed).stream(1000, frame, 100) {
		least = min(least, a.at-time.Duration(a.number)*frame)
	}
	if least != 0 {
		t.Errorf("the least delay is %v, want 0", least)
	}
}

func TestLossAndItsRunsMatchTheirSettings(t *testing.T) {
	const count = 200_000
	for _, c := range []struct {
		spec        string
		loss, burst float64
	}{
		{"loss=5%", 0.05, 1 / 0.95},
		{"loss=60%", 0.6, 1 / 0.4},
		{"loss=5%,burst=3", 0.05, 3},
		{"loss=20%,burst=1", 0.2, 1},
		{"loss=80%,burst=4", 0.8, 4},
	} {
		got := newPair(mustParse(t, c.spec), seed).stream(count, ms, 100)
		runs, next := 0, 0
		for _, a := range got {
			if a.number != next {
				runs++
			}
			next = a.number + 1
		}
		lost := float64(count - len(got))
		checkNear(t, c.spec+": loss", lost/count, c.loss, 0.004)
		checkNear(t, c.spec+": mean run", lost/float64(runs), c.burst, c.burst*0.04)
	}
}

func TestOutageStartsAndEndsAtOnce(t *testing.T) {
	p := newPair(mustParse(t, "delay=50ms"), seed)
	p.send(0, 100)
	p.link.Set(10*ms, mustParse(t, "loss=100%"))
	p.send(10*ms, 100, 100)
	p.link.Set(60*ms, Spec{})
	p.send(60*ms, 100)
	checkArrivals(t, readAll(p.host, later), arrival{0, 50 * ms}, arrival{3, 60 * ms})
}

func TestDuplicatesMatchTheirSetting(t *testing.T) {
	const count = 50_000
	got := newPair(mustParse(t, "dup=10%"), seed).stream(count, frame, 100)
	checkNear(t, "dup", float64(len(got)-count)/count, 0.1, 0.005)
	if distinct := len(slices.Compact(got)); distinct != count {
		t.Errorf("%d distinct packets arrived, want %d", distinct, count)
	}
}

func TestReorderedPacketsAreOvertakenAtGameRates(t *testing.T) {
	const count = 50_000
	for _, gap := range []time.Duration{0, frame, 100 * ms} {
		got := newPair(mustParse(t, "delay=30ms,jitter=3ms,reorder=5%"), seed).stream(count, gap, 100)
		overtaken, highest := 0, -1
		for _, a := range got {
			if a.number < highest {
				overtaken++
			}
			highest = max(highest, a.number)
		}
		checkNear(t, fmt.Sprint("arrivals at a gap of ", gap), float64(len(got)), count, 0)
		checkNear(t, fmt.Sprint("reorder at a gap of ", gap), float64(overtaken)/count, 0.05, 0.004)
	}
}

func TestReorderedPacketsArriveWhenNothingFollows(t *testing.T) {
	p := newPair(mustParse(t, "delay=10ms,reorder=100%"), seed)
	p.send(0, 100)
	p.send(frame, 100)
	checkArrivals(t, readAll(p.host, later), arrival{1, 260 * ms}, arrival{0, 260 * ms})
}

func TestRateSpacesPacketsAndTheQueueDropsTheTail(t *testing.T) {
	p := newPair(mustParse(t, "rate=80kbit,queue=3,delay=1ms"), seed)
	p.send(0, 100, 200, 100, 100, 100)
	p.send(10*ms, 50, 50)
	p.send(time.Second, 100)
	checkArrivals(t, readAll(p.host, later),
		arrival{0, 11 * ms}, arrival{1, 31 * ms}, arrival{2, 41 * ms}, arrival{5, 46 * ms}, arrival{7, 1011 * ms})
}

func TestSaturatedLinkDeliversItsRateBehindTheDefaultQueue(t *testing.T) {
	got := newPair(mustParse(t, "rate=1.5Mbit"), seed).stream(20_000, ms, 1000)
	last := got[len(got)-1]
	checkNear(t, "bits per second", float64(len(got))*8000/last.at.Seconds(), 1.5e6, 1)
	checkNear(t, "packets queued", (last.at-time.Duration(last.number)*ms).Seconds()*1.5e6/8000, 100, 1)
}

func TestQueueDrainsAtTheNewSpeed(t *testing.T) {
	for spec, want := range map[string][]arrival{
		"rate=80kbit,queue=1": {{0, 55 * ms}, {1, 65 * ms}, {2, 75 * ms}},
		"perfect":             {{0, 50 * ms}, {1, 50 * ms}, {2, 50 * ms}},
	} {
		p := newPair(mustParse(t, "rate=8kbit"), seed)
		p.send(0, 100, 100, 100)
		p.link.Set(50*ms, mustParse(t, spec))
		checkArrivals(t, readAll(p.host, later), want...)
	}
}

func TestShorterDelayDoesNotReorder(t *testing.T) {
	p := newPair(mustParse(t, "delay=100ms"), seed)
	p.send(0, 100)
	p.link.Set(10*ms, Spec{})
	p.send(20*ms, 100)
	p.send(120*ms, 100)
	checkArrivals(t, readAll(p.host, later), arrival{0, 100 * ms}, arrival{1, 100 * ms}, arrival{2, 120 * ms})
}

func TestUnreadLinkIsBounded(t *testing.T) {
	p := newPair(Spec{}, seed)
	p.send(0, slices.Repeat([]int{32}, maxPackets+10)...)
	if got := len(readAll(p.host, 0)); got != maxPackets {
		t.Errorf("%d packets were kept, want %d", got, maxPackets)
	}
}

func TestValuesOutOfRangeCountAsTheNearest(t *testing.T) {
	p := newPair(Spec{Delay: math.MaxInt64, Jitter: -1, Loss: math.NaN(), Burst: -1, Dup: 7, Rate: -1, Queue: -1}, seed)
	p.send(ms, 100)
	checkArrivals(t, readAll(p.host, later), arrival{0, maxDelay + ms}, arrival{0, maxDelay + ms})
}

var (
	uneven    = replaying(pinglog.Sample{Trip: 3 * time.Second}, pinglog.Sample{Trip: ms, Doubled: true}, pinglog.Sample{Lost: true}).Ping
	detour, _ = parseRouters("detour", []byte("client host delay=1ms fail=1s repair=3s\nclient host delay=400ms"))
)

var specs = rapid.Custom(func(t *rapid.T) Spec {
	durations := rapid.SampledFrom([]time.Duration{0, 1, 5 * ms, 80 * ms})
	shares := rapid.SampledFrom([]float64{0, 0, 0.3, 1})
	return Spec{
		Delay: durations.Draw(t, "delay"), Jitter: durations.Draw(t, "jitter"),
		Loss: shares.Draw(t, "loss"), Dup: shares.Draw(t, "dup"), Reorder: shares.Draw(t, "reorder"),
		Burst: rapid.Float64Range(0, 4).Draw(t, "burst"), Queue: rapid.SampledFrom([]int{0, 1, 2, 5}).Draw(t, "queue"),
		Rate: rapid.SampledFrom([]int64{0, 64e3, 7e6, maxRate}).Draw(t, "rate"),
		Up:   rapid.SampledFrom([]*Trace{nil, {millis: []uint32{1}}, {millis: []uint32{0, 0, 7, 90}}}).Draw(t, "trace"),

		CoDel: rapid.Bool().Draw(t, "codel"), Priority: rapid.Bool().Draw(t, "priority"),
		Cross:   rapid.SampledFrom([]int64{0, 50e3, 1e6}).Draw(t, "cross"),
		MTU:     rapid.SampledFrom([]int{0, 576, 1500}).Draw(t, "mtu"),
		Ping:    rapid.SampledFrom([]*Recording{nil, nil, uneven}).Draw(t, "ping"),
		Routers: rapid.SampledFrom([]*Routers{nil, nil, detour}).Draw(t, "routers"),
	}
})

func TestPollingDoesNotChangeWhatArrives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spec, seed := specs.Draw(t, "spec"), rapid.Uint64().Draw(t, "seed")
		polled, unpolled := newPair(spec, seed), newPair(spec, seed)
		var now time.Duration
		var got []arrival
		for range 100 {
			before := now
			now += rapid.SampledFrom([]time.Duration{0, 1, ms, frame, 300 * ms}).Draw(t, "gap")
			for _, a := range readAll(polled.host, now) {
				if got = append(got, a); a.at < before || a.at > now {
					t.Fatalf("a read at %v, after one at %v, returned %v", now, before, a)
				}
			}
			switch action := rapid.IntRange(0, 9).Draw(t, "action"); {
			case action < 6:
				size := rapid.IntRange(32, 4000).Draw(t, "size")
				polled.send(now, size)
				unpolled.send(now, size)
			case action == 9:
				spec = specs.Draw(t, "spec")
				polled.link.Set(now, spec)
				unpolled.link.Set(now, spec)
			}
		}
		now += 5 * time.Second
		got = append(got, readAll(polled.host, now)...)
		if want := readAll(unpolled.host, now); !slices.Equal(got, want) {
			t.Fatalf("polled: %v\nread once: %v", got, want)
		}
	})
}

func TestSeedGivesTheSameRunOnEveryPlatform(t *testing.T) {
	run := func(seed uint64) uint64 {
		hash := fnv.New64a()
		fmt.Fprint(hash, newPair(mustParse(t, "bungie,burst=2.5,dup=3%,reorder=7%"), seed).stream(5000, frame, 130))
		return hash.Sum64()
	}
	if got, want := run(1), uint64(0xeaced21d7ee8617a); got != want {
		t.Errorf("the run hashes to %#x, want %#x", got, want)
	}
	if run(1) == run(2) {
		t.Error("seeds 1 and 2 give the same run")
	}
}
