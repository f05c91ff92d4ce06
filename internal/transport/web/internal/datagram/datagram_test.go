package datagram

import (
	"bytes"
	"slices"
	"testing"

	"github.com/sametick/sametick/internal/transport"
)

func split(s *Splitter, packet []byte, limit int) (datagrams [][]byte) {
	s.Split(packet, limit, func(d []byte) { datagrams = append(datagrams, bytes.Clone(d)) })
	return datagrams
}

func TestEverySizeSurvivesInEitherOrder(t *testing.T) {
	var s Splitter
	var j Joiner
	text := bytes.Repeat([]byte("0123456"), transport.MaxPayload)
	for _, limit := range []int{MinSize, 1024, MaxSize, 65535} {
		for size := range transport.MaxPayload + 1 {
			datagrams := split(&s, text[:size], limit)
			if size%2 == 0 {
				slices.Reverse(datagrams)
			}
			var got []byte
			for _, d := range datagrams {
				if got = append(got, j.Join(d)...); len(d) > min(limit, MaxSize) {
					t.Fatalf("a datagram of %d bytes under a limit of %d", len(d), limit)
				}
			}
			if !bytes.Equal(got, text[:size]) {
				t.Fatalf("%d bytes under a limit of %d became %q", size, limit, got)
			}
		}
	}
}

func TestHalvesOfDifferentPacketsNeverJoin(t *testing.T) {
	var s Splitter
	var j Joiner
	for i := range 300 {
		if got := j.Join(split(&s, make([]byte, transport.MaxPayload), MaxSize)[i/len(j.waiting)%2]); len(got) > 0 {
			t.Fatalf("half %d completed a packet", i)
		}
	}
}

func FuzzJoin(f *testing.F) {
	halves := split(&Splitter{}, make([]byte, transport.MaxPayload), MaxSize)
	f.Add(halves[0], halves[1])
	f.Add(halves[0], append(halves[1], 0))
	f.Add([]byte{firstHalf}, []byte{9, 9})
	f.Fuzz(func(t *testing.T, a, b []byte) {
		var j Joiner
		for _, d := range [][]byte{a, b} {
			if got := j.Join(d); len(got) > transport.MaxPayload {
				t.Fatalf("a packet of %d bytes", len(got))
			}
		}
	})
}
