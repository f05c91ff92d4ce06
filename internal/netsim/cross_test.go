package netsim

import (
	"slices"
	"testing"
	"time"
)

// meanWait is the mean travel time, in milliseconds, of packets that left gap apart.
func meanWait(got []arrival, gap time.Duration) float64 {
	var sum time.Duration
	for _, a := range got {
		sum += a.at - time.Duration(a.number)*gap
	}
	return sum.Seconds() * 1000 / float64(len(got))
}

// A cross packet takes 10 ms, so theory has a probe wait 5 ms × load / (1 − load),
// or with priority only for the packet being sent: 5 ms × load.
func TestCrossTrafficDelaysAsQueueingTheorySays(t *testing.T) {
	const count, gap, own = 10_000, 200 * ms, 0.213
	for spec, want := range map[string]float64{
		"cross=600kbit":               5,
		"cross=900kbit":               15,
		"cross=900kbit,priority=game": 3.75,
		"cross=2Mbit,priority=game":   5,
	} {
		got := newPair(mustParse(t, "rate=1.2Mbit,"+spec), seed).stream(count, gap, 32)
		checkNear(t, spec+": wait in ms", meanWait(got, gap)-own, want, want*0.06)
		checkNear(t, spec+": packets", float64(len(got)), count, 0)
	}
}

func TestOverloadFillsTheQueueUnlessItIsManagedOrJumped(t *testing.T) {
	const count, gap = 6000, 50*ms + 317*time.Microsecond // out of step with the trace
	for _, bottleneck := range []string{"rate=1.2Mbit", "up=" + writeFile(t, "10\n")} {
		for _, c := range []struct {
			spec           string
			waitMs, slack  float64
			least, arrived int
		}{
			{"", 840, 40, count / 2, count - 100}, // a sixth of the 100 in the queue are small
			{",aqm=codel", 60, 15, count / 2, count - 100},
			{",priority=game", 5.67, 0.5, count, count},
			{",priority=game,aqm=codel", 5.67, 0.5, count, count},
		} {
			got := newPair(mustParse(t, bottleneck+",cross=1.5Mbit"+c.spec), seed).stream(count, gap, 100)
			checkNear(t, bottleneck+c.spec+": wait in ms", meanWait(got, gap), c.waitMs, c.slack)
			if len(got) < c.least || len(got) > c.arrived {
				t.Errorf("%s%s: %d packets arrived, want %d to %d", bottleneck, c.spec, len(got), c.least, c.arrived)
			}
		}
	}
}

func TestPriorityStillHasAQueueLimit(t *testing.T) {
	p := newPair(mustParse(t, "rate=1Mbit,queue=3,cross=2Mbit,priority=game"), seed)
	p.send(time.Second, 100, 100, 100, 100, 100)
	if got := readAll(p.host, 2*time.Second); len(got) != 3 {
		t.Errorf("got %v, want three packets", got)
	}
}

// Packets take 1 ms, so number 5 is the first to wait for the target. The first drop
// is an interval after that, and the gaps are then 100, 70.7, 57.7 and 50 ms.
func TestCoDelDropsOnTheScheduleOfItsRFC(t *testing.T) {
	p := newPair(mustParse(t, "rate=8Mbit,queue=1000,aqm=codel"), seed)
	for range 400 {
		p.send(0, 1000)
	}
	var drops []arrival
	next := 0
	for _, a := range readAll(p.host, later) {
		if a.number != next {
			drops = append(drops, arrival{next, a.at - ms})
		}
		next = a.number + 1
	}
	checkArrivals(t, drops, arrival{105, 105 * ms}, arrival{206, 205 * ms}, arrival{278, 276 * ms}, arrival{337, 334 * ms}, arrival{388, 384 * ms})
}

func TestCoDelLetsAShortBurstThrough(t *testing.T) {
	p := newPair(mustParse(t, "rate=8Mbit,aqm=codel"), seed)
	for i := range time.Duration(900) {
		p.send(i/90*time.Second, 1000)
	}
	checkNear(t, "packets", float64(len(readAll(p.host, later))), 900, 0)
}

func TestCrossTrafficAloneKeepsNoLaneAwakeAndHoldsNoMemory(t *testing.T) {
	relay := NewRelay(mustParse(t, "rate=1Mbit,cross=2Mbit,priority=game"), seed, 1<<20)
	lane, _ := relay.Link(0, false)
	lane.Send(time.Second, []byte("x"))
	delivered := 0
	for now := time.Second; now != Never; now = lane.Deliver(now, func([]byte) { delivered++ }) {
		if now > 2*time.Second {
			t.Fatal("the lane still has a deadline")
		}
	}
	if delivered != 1 || relay.pool.lent != 0 {
		t.Errorf("%d packets came, and %d bytes are held", delivered, relay.pool.lent)
	}
}

// To play every cross packet of these years would take days.
func TestLongIdleSpellsAreSkippedAndLeaveTheQueueAsTheyWould(t *testing.T) {
	const count, gap = 2000, 24 * time.Hour
	for spec, want := range map[string]float64{
		"rate=1Gbit,cross=500Mbit":                        0.006,
		"rate=1.2Mbit,cross=900kbit":                      15.2,
		"rate=1.2Mbit,cross=1Gbit,priority=game":          5.2,
		"rate=1.2Mbit,cross=1.5Mbit,queue=30":             260,
		"cross=1.5Mbit,queue=30,up=" + writeFile(t, "10"): 260,
	} {
		got := newPair(mustParse(t, spec), seed).stream(count, gap, 32)
		checkNear(t, spec+": wait in ms", meanWait(got, gap), want, want*0.12)
	}
}

func TestCrossTrafficDoesNotDependOnWhenALinkIsRead(t *testing.T) {
	const count, gap = 60, 3 * time.Second
	for _, spec := range []string{"rate=10Mbit,cross=7Mbit", "rate=2Mbit,cross=3Mbit,aqm=codel", "cross=9Mbit,priority=game,up=" + writeFile(t, "1\n5\n")} {
		run := func(step time.Duration) (got []arrival) {
			p := newPair(mustParse(t, spec+",delay=20ms"), seed)
			for now := time.Duration(0); now < count*gap; now += step {
				if got = append(got, readAll(p.host, now)...); now%gap == 0 {
					p.send(now, 1000, 100)
				}
			}
			return append(got, readAll(p.host, count*gap)...)
		}
		if seldom, often := run(gap), run(3*ms); len(seldom) < count || !slices.Equal(seldom, often) {
			t.Errorf("%s: read seldom, it gives %v, and read often %v", spec, seldom, often)
		}
	}
}
