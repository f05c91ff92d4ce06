package netsim

import (
	"bytes"
	"math"
	"testing"
	"time"
)

func TestOversizePacketsAreDroppedOnRequest(t *testing.T) {
	p := newPair(mustParse(t, "mtu=1280,oversize=drop"), seed)
	p.send(0, 1280, 1281, 100)
	checkArrivals(t, readAll(p.host, later), arrival{0, 0}, arrival{2, 0})
	if dropped, largest := p.link.Oversize(); dropped != 1 || largest != 1281 {
		t.Errorf("it counts %d dropped, of up to %d bytes", dropped, largest)
	}
}

func TestFragmentsEachCarryAHeaderAndArriveAsOneDatagram(t *testing.T) {
	data := bytes.Repeat([]byte("0123456789"), 400)
	// 4,008 bytes with the UDP header go in three fragments, and a byte takes 1 µs.
	for ipv6, want := range map[bool]time.Duration{false: 4008 + 3*20, true: 4008 + 3*48} {
		lane, _ := NewRelay(mustParse(t, "mtu=1500,rate=8Mbit"), seed, 1<<20).Link(0, ipv6)
		lane.Send(0, data)
		var got []byte
		keep := func(data []byte) { got = append(got, data...) }
		if due := lane.Deliver(want*time.Microsecond-1, keep); due != want*time.Microsecond || got != nil {
			t.Errorf("IPv6 %v: due at %v with %d bytes come, want %d µs", ipv6, due, len(got), want)
		}
		if lane.Deliver(later, keep); !bytes.Equal(got, data) {
			t.Errorf("IPv6 %v: %d bytes came", ipv6, len(got))
		}
	}
}

func TestLosingAnyFragmentLosesTheDatagram(t *testing.T) {
	const count = 20_000
	for size, fragments := range map[int]float64{576: 1, 577: 2, 1400: 3} {
		got := newPair(mustParse(t, "mtu=576,loss=10%"), seed).stream(count, ms, size)
		checkNear(t, "share delivered", float64(len(got))/count, math.Pow(0.9, fragments), 0.01)
	}
	p := newPair(mustParse(t, "mtu=576,rate=1Mbit,queue=5"), seed)
	p.send(0, 1400, 1400)
	p.send(time.Second, 1400)
	if got := readAll(p.host, later); len(got) != 2 || got[1].number != 2 {
		t.Errorf("got %v, want all but the one that the queue cut short", got)
	}
}
