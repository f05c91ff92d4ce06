package state

import (
	"cmp"
	"unsafe"

	"github.com/sametick/sametick/internal/wire"
)

// What happens after each run of unchanged rows, in editBits bits.
const (
	editEnd    = 0
	editRemove = 1
	editChange = 2
	editInsert = 3
	editBits   = 2
)

// encoder writes the fields and rows of a checkpoint or a patch.
type encoder struct {
	plan *Plan
	out  *wire.Writer
	err  error
}

func (e *encoder) encode(buffer int, n *node, p unsafe.Pointer) []byte {
	data, err := e.plan.encode(buffer, n, p)
	e.err = cmp.Or(e.err, err)
	return data
}

// globals leaves out the zeros of flat parts, whose memory a reader already has.
func (e *encoder) globals(parts []part, root unsafe.Pointer) {
	for _, t := range parts {
		if t.node.flat {
			writePatch(e.out, asString(trimZeros(e.encode(0, t.node, t.in(root)))), "")
		} else {
			e.whole(t.node, t.in(root))
		}
	}
}

// whole spells out every byte, so that a reader's memory is in proportion to its input.
func (e *encoder) whole(n *node, p unsafe.Pointer) {
	data := e.encode(0, n, p)
	if !n.flat {
		e.out.Wide(uint64(len(data)))
	}
	wire.Raw(e.out, data)
}

// changes patches each part that differs. What a part has grown by is spelt out.
func (e *encoder) changes(parts []part, now, base unsafe.Pointer) {
	last := -1
	for i, t := range parts {
		if t.node.identical(t.in(now), t.in(base), 1) {
			continue
		}
		data, old := asString(e.encode(0, t.node, t.in(now))), asString(e.encode(1, t.node, t.in(base)))
		if data == old {
			continue
		}
		e.out.Uint(uint64(i - last))
		last = i
		common := min(len(data), len(old))
		if writePatch(e.out, data[:common], old); !t.node.flat {
			e.out.String(data[common:])
		}
	}
	e.out.Uint(0)
}

func (e *encoder) table(s, base *Store) {
	out := e.out
	out.Wide(uint64(s.spawnedNow()))
	if p := s.policy(); out.Bool(p != base.policy()) {
		out.Bool(p.Viewpoint)
		for _, v := range [...]int64{int64(p.Radius), int64(p.Margin), int64(p.Interval), int64(p.Reckon), int64(p.OwnerSpeed)} {
			out.Delta(v)
		}
	}
	var last ID
	for i, j := 0, 0; ; {
		kept := sameRows(s, i, base, j)
		if i, j = i+kept, j+kept; i == s.settled && j == base.settled {
			out.Bits(editEnd, editBits)
			return
		}
		if kept > 0 {
			last = s.meta[i-1].ID
		}
		switch {
		case i == s.settled || j < base.settled && base.meta[j].ID < s.meta[i].ID:
			e.edit(editRemove, kept)
			last = base.meta[j].ID
			j++
		case j < base.settled && base.meta[j].ID == s.meta[i].ID:
			e.edit(editChange, kept)
			e.meta(s.meta[i], base.meta[j])
			e.changes(s.parts, s.rows.at(i), base.rows.at(j))
			last = s.meta[i].ID
			i, j = i+1, j+1
		default:
			e.edit(editInsert, kept)
			out.Delta(int64(s.meta[i].ID - last - 1))
			e.meta(s.meta[i], Meta{})
			e.whole(s.row, s.rows.at(i))
			last = s.meta[i].ID
			i++
		}
	}
}

func (e *encoder) edit(kind uint64, kept int) {
	e.out.Bits(kind, editBits)
	e.out.Uint(uint64(kept))
}

func (e *encoder) meta(m, old Meta) {
	if e.out.Bool(m.Owner != old.Owner) {
		e.out.Wide(uint64(m.Owner))
	}
	e.out.Uint(uint64(m.Jumps - old.Jumps))
}
