package state

import (
	"encoding/binary"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// sum is a hash that may not have been worked out.
type sum struct {
	value uint64
	known bool
}

// sums is what a World keeps of its last hash. Each store has its chunks' own.
type sums struct {
	constant sum
	parts    []uint64
	current  bool // the World has not settled or been overwritten since
	list     []byte
}

// Hash sums up a settled World's State, with its rows' ids and owners, alike on
// every machine. The one exception is a NaN within a marshaler's bytes.
//
// Replays store it, so it never changes, and nor do chunkSize and blockRows, which shape it.
func (w *World) Hash() uint64 { return w.HashAfter(nil) }

// HashAfter is Hash, but quicker where w is like prev. If prev was hashed, its
// State must not have been written since without a Settle. It may be nil.
func (w *World) HashAfter(prev *World) uint64 {
	if prev == w || prev != nil && !prev.sums.current {
		prev = nil
	}
	p, own := w.Plan, &w.sums
	own.list = binary.LittleEndian.AppendUint64(own.list[:0], w.constantSum())
	own.parts = own.parts[:0]
	for i, t := range p.variable {
		if prev != nil && t.node.identical(t.in(w.root.p), t.in(prev.root.p), 1) {
			own.parts = append(own.parts, prev.sums.parts[i])
		} else {
			own.parts = append(own.parts, p.sum(t.node, t.in(w.root.p), 1))
		}
	}
	own.add(own.parts...)
	for i, s := range w.Tables {
		var before *Store
		if prev != nil {
			before = prev.Tables[i]
		}
		s.sumRows(before)
		own.add(uint64(s.settled))
		for block := range s.publish() {
			own.add(s.metaSum(block))
		}
		own.add(s.sums...)
	}
	own.current = true
	return xxh3.Hash(own.list)
}

func (s *sums) add(values ...uint64) {
	for _, v := range values {
		s.list = binary.LittleEndian.AppendUint64(s.list, v)
	}
}

func (w *World) constantSum() uint64 {
	if c := &w.sums.constant; !c.known {
		var pair [16]byte
		for _, t := range w.Plan.constant {
			binary.LittleEndian.PutUint64(pair[8:], w.Plan.sum(t.node, t.in(w.root.p), 1))
			binary.LittleEndian.PutUint64(pair[:], xxh3.Hash(pair[:]))
		}
		*c = sum{binary.LittleEndian.Uint64(pair[:]), w.frozen}
	}
	return w.sums.constant.value
}

// sum hashes count neighbouring values: their flat fields, and then the rest.
func (p *Plan) sum(n *node, first unsafe.Pointer, count int) uint64 {
	k := n.packing()
	if k.verbatim {
		return xxh3.Hash(memory(first, n.size*uintptr(count)))
	}
	data := k.append(p.scratch[0][:0], first, count)
	for _, t := range k.others {
		for i := range uintptr(count) {
			data, _ = t.node.appendBytes(data, unsafe.Add(t.in(first), i*n.size)) // Check reports such faults
		}
	}
	p.scratch[0] = data
	return xxh3.Hash(data)
}

// chunkRows is how many rows are hashed together.
func (s *Store) chunkRows() int { return int(max(1, chunkSize/max(1, s.row.least))) }

func (s *Store) sumRows(prev *Store) {
	s.sums = s.sums[:0]
	for first, each := 0, s.chunkRows(); first < s.settled; first += each {
		count, rows := min(each, s.settled-first), s.rows.at(first)
		if prev != nil && count == min(each, prev.settled-first) && s.row.identical(rows, prev.rows.at(first), count) {
			s.sums = append(s.sums, prev.sums[len(s.sums)])
		} else {
			s.sums = append(s.sums, s.world.Plan.sum(s.row, rows, count))
		}
	}
}

// metaSum hashes the ids and owners in a published block.
func (s *Store) metaSum(block int) uint64 {
	own := &s.editions[block].sum
	if !own.known {
		const width = 12
		var data [blockRows * width]byte
		rows := s.block(block)
		for i := range rows {
			entry := data[i*width:][:width]
			binary.LittleEndian.PutUint64(entry, uint64(rows[i].ID))
			binary.LittleEndian.PutUint32(entry[8:], uint32(rows[i].Owner))
		}
		*own = sum{xxh3.Hash(data[:len(rows)*width]), true}
	}
	return own.value
}
