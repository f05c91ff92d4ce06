package netsim

import (
	"math"
	"slices"
	"testing"
	"time"
)

// Packets take 1 ms, so in each burst of 400 the first drop is at 105 ms. The RFC's count starts at
// what the last spell added to it, or at 1 if that was 1.6 s ago, and each gap is 100 ms over its root.
func TestCoDelResumesAtThePaceOfARecentSpell(t *testing.T) {
	p := newPair(mustParse(t, "rate=8Mbit,queue=1000,aqm=codel"), seed)
	for _, spell := range []struct {
		start        time.Duration
		count, drops int
	}{{0, 1, 5}, {time.Second, 4, 8}, {2 * time.Second, 7, 10}, {5 * time.Second, 1, 5}} {
		var got, want []time.Duration
		next := p.count
		p.send(spell.start, slices.Repeat([]int{1000}, 400)...)
		for _, a := range readAll(p.host, spell.start+500*ms) {
			if a.number != next {
				got = append(got, a.at-ms-spell.start)
			}
			next = a.number + 1
		}
		for i, at := 0, 105.0; i < spell.drops; i++ {
			want = append(want, time.Duration(math.Ceil(at))*ms)
			at += 100 / math.Sqrt(float64(spell.count+i))
		}
		if !slices.Equal(got, want) {
			t.Errorf("the burst at %v has drops at %v, want %v", spell.start, got, want)
		}
	}
}

func TestCoDelLeavesASlowLinkAFrameToSend(t *testing.T) {
	for standing, whole := range map[int]bool{14: true, 20: false} {
		p := newPair(mustParse(t, "rate=80kbit,aqm=codel"), seed)
		p.send(0, slices.Repeat([]int{100}, standing)...)
		if got := p.stream(100, 10*ms, 100); (len(got) == p.count) != whole {
			t.Errorf("behind %d bytes, %d of %d packets arrived", 100*standing, len(got), p.count)
		}
	}
}
