package packet

import (
	"net/netip"
	"slices"
)

const (
	maxPending = 4096 // a datagram is given up once so many later ones have begun
	maxPieces  = 64   // separate stretches of one datagram
)

type fragmentKey struct {
	src, dst netip.Addr
	id       uint32
	protocol uint8
}

// fragments holds the datagrams that are not yet whole, in a ring.
type fragments struct {
	slots map[fragmentKey]*pending
	ring  []*pending
	next  int
}

// pending is a datagram's headers, and which of its bytes have come.
type pending struct {
	key      fragmentKey
	head     [128]byte
	protocol uint8
	length   int // 0 until the last fragment comes
	size     int
	pieces   []piece // no two touch
}

type piece struct{ from, to int }

// fragment counts a datagram at the fragment that completes it.
func (d *Decoder) fragment(key fragmentKey, protocol uint8, offset int, more bool, s span) (Packet, bool) {
	p := d.fragments.find(key)
	if offset == 0 {
		p.protocol = protocol
	}
	if offset < len(p.head) {
		copy(p.head[offset:], s.data)
	}
	if !more && p.length == 0 {
		p.length = offset + s.length
	}
	p.size = min(p.size+d.size, 1<<30)
	whole := p.cover(piece{offset, offset + s.length})
	if p.length == 0 || whole.from > 0 || whole.to < p.length {
		return Packet{}, false
	}
	delete(d.fragments.slots, key)
	d.size = p.size
	return d.carried(p.protocol, span{p.head[:min(p.length, len(p.head))], p.length}, false)
}

// cover adds a piece, and returns it joined with all that it touches.
func (p *pending) cover(added piece) piece {
	p.pieces = slices.DeleteFunc(p.pieces, func(old piece) bool {
		touches := old.from <= added.to && added.from <= old.to
		if touches {
			added = piece{min(old.from, added.from), max(old.to, added.to)}
		}
		return touches
	})
	if len(p.pieces) < maxPieces {
		p.pieces = append(p.pieces, added)
	}
	return added
}

func (f *fragments) find(key fragmentKey) *pending {
	if p := f.slots[key]; p != nil {
		return p
	}
	if f.slots == nil {
		f.slots = map[fragmentKey]*pending{}
	}
	if len(f.ring) < maxPending {
		f.ring = append(f.ring, new(pending))
	}
	p := f.ring[f.next]
	f.next = (f.next + 1) % maxPending
	if f.slots[p.key] == p {
		delete(f.slots, p.key)
	}
	*p = pending{key: key, pieces: p.pieces[:0]}
	f.slots[key] = p
	return p
}
