package netsim

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTextbookDelays(t *testing.T) {
	for _, c := range []struct {
		spec   string
		sizes  []int
		millis float64 // until the last one arrives
	}{
		{"distance=4263km,medium=vacuum", []int{100}, 14.22},
		{"distance=4263km", []int{100}, 20.87},
		{"rate=192kbit", []int{1066}, 44.42},
		{"rate=1Mbit", []int{125}, 1},
		{"rate=1Mbit", append(slices.Repeat([]int{1000}, 10), 125), 80 + 1},
		{"rate=192kbit,distance=4263km,medium=vacuum,delay=1ms", []int{1066}, 44.42 + 14.22 + 1},
	} {
		p := newPair(mustParse(t, c.spec), seed)
		p.send(0, c.sizes...)
		got := readAll(p.host, later)
		if len(got) != len(c.sizes) {
			t.Fatalf("%s: got %v", c.spec, got)
		}
		checkNear(t, c.spec+": milliseconds", got[len(got)-1].at.Seconds()*1000, c.millis, 0.01)
	}
}

// It is long enough that the one packet of slack is well under 1%.
func TestAnUnevenTraceDeliversItsCapacityWithinOnePercent(t *testing.T) {
	var trace strings.Builder
	for i := range 1000 {
		fmt.Fprintln(&trace, i*i/700)
	}
	checkCapacity(t, writeFile(t, trace.String()), 1000)
}

func TestJitterOfPacketsSixDeviationsApartIsItsSetting(t *testing.T) {
	const count, gap = 20_000, 60 * ms
	var squares float64
	for _, a := range newPair(mustParse(t, "delay=80ms,jitter=10ms"), seed).stream(count, gap, 100) {
		off := float64(a.at-time.Duration(a.number)*gap-80*ms) / float64(ms)
		squares += off * off
	}
	checkNear(t, "jitter in ms", math.Sqrt(squares/count), 10, 0.15)
}

func TestEachDirectionTakesItsOwnSettings(t *testing.T) {
	spec := mustParse(t, "delay=10ms,up.rate=80kbit,down.delay=3ms,down.dup=100%")
	if got := newPair(spec, seed).echo(1, ms)[0]; !slices.Equal(got, []time.Duration{23 * ms, 23 * ms}) || spec.Trip() != 13*ms {
		t.Errorf("the trips are %v, and %v without the rate", got, spec.Trip())
	}
}
