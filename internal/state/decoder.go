package state

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/wire"
)

// decoder reads what an encoder wrote, which may be hostile.
type decoder struct {
	plan *Plan
	in   wire.Reader // not a pointer, which would move the caller's to the heap
	err  error
}

func (d *decoder) fail(err error) {
	if err != nil {
		d.err = cmp.Or(d.err, err)
		d.in.Fail()
	}
}

// set decodes data, which the plan keeps as scratch.
func (d *decoder) set(n *node, p unsafe.Pointer, data []byte) {
	if d.plan.scratch[0] = data; !d.in.OK() {
		return
	}
	rest, err := n.readBytes(data, p)
	if err == nil && len(rest) > 0 {
		err = wire.ErrMalformed
	}
	if err != nil {
		d.fail(fmt.Errorf("%s: %w", n.path, err))
	}
}

// more appends so many bytes of input, if they are there.
func (d *decoder) more(data []byte, count uint64) []byte {
	size := d.in.Within(count, d.in.Left()/8)
	data = slices.Grow(data, size)[:len(data)+size]
	d.in.Raw(data[len(data)-size:])
	return data
}

func (d *decoder) globals(parts []part, root unsafe.Pointer) {
	for _, t := range parts {
		if size := int(t.node.least); t.node.flat {
			data := readPatch(&d.in, d.plan.scratch[0], "", size)
			d.set(t.node, t.in(root), append(data, make([]byte, size-len(data))...))
		} else {
			d.set(t.node, t.in(root), d.whole(t.node))
		}
	}
}

func (d *decoder) whole(n *node) []byte {
	if n.flat {
		return d.more(d.plan.scratch[0][:0], uint64(n.least))
	}
	return d.more(d.plan.scratch[0][:0], d.in.Wide())
}

func (d *decoder) changes(parts []part, base unsafe.Pointer) {
	for {
		step := d.in.Within(d.in.Uint(), len(parts))
		if step == 0 {
			return
		}
		t := parts[step-1]
		parts = parts[step:]
		old, err := d.plan.encode(1, t.node, t.in(base))
		d.fail(err)
		data := readPatch(&d.in, d.plan.scratch[0], asString(old), len(old))
		if !t.node.flat {
			data = d.more(data, d.in.Wide())
		}
		d.set(t.node, t.in(base), data)
	}
}

func (d *decoder) table(s *Store) {
	r := &d.in
	s.spawned = ID(r.Within(r.Wide(), maxCount))
	if r.Bool() {
		p := Policy{
			Viewpoint: r.Bool(), Radius: fixed.Num(r.Delta()), Margin: fixed.Num(r.Delta()),
			Interval: time.Duration(r.Delta()), Reckon: fixed.Num(r.Delta()), OwnerSpeed: fixed.Num(r.Delta()),
		}
		if d.fail(p.Check(s.Field)); r.OK() {
			s.Policy, s.asked = p, nil
		}
	}
	d.rows(s)
	s.settle()
}

func (d *decoder) rows(s *Store) {
	r := &d.in
	var last ID
	for next := 0; ; {
		edit := r.Bits(editBits)
		if edit == editEnd {
			return
		}
		if kept := r.Within(r.Uint(), s.settled-next); kept > 0 {
			next += kept
			last = s.meta[next-1].ID
		}
		switch {
		case edit == editInsert:
			last = d.insert(s, last, next)
			continue
		case next == s.settled || !r.OK():
			r.Fail()
			return
		case edit == editRemove:
			s.remove(next)
		default:
			if m := d.meta(s.meta[next]); m != s.meta[next] {
				s.meta[next], s.indexed = m, false
				s.edit(next)
			}
			d.changes(s.parts, s.rows.at(next))
		}
		last = s.meta[next].ID
		next++
	}
}

// insert adds a row between the id last and the settled row next.
func (d *decoder) insert(s *Store, last ID, next int) ID {
	id := last + 1 + ID(d.in.Delta())
	if id <= last || id&provisionalID != 0 || id.table() != s.Index || next < s.settled && id >= s.meta[next].ID {
		d.in.Fail()
	}
	if m, data := d.meta(Meta{ID: id}), d.whole(s.row); d.in.OK() && int64(len(data)) >= s.row.least {
		d.set(s.row, s.rows.at(s.add(m)), data)
	} else {
		d.in.Fail()
	}
	return id
}

func (d *decoder) meta(m Meta) Meta {
	if d.in.Bool() {
		m.Owner = readPlayer(&d.in)
	}
	m.Jumps += uint8(d.in.Within(d.in.Uint(), math.MaxUint8))
	return m
}
