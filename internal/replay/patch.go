package replay

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/sametick/sametick/internal/state"
)

// A patch has a list of edits for each table. An edit is one of these, under the
// number of rows to keep first.
const (
	endEdits   = 0 // keeps the rest
	removeRow  = 1
	insertRow  = 2
	changeRow  = 3
	relabelRow = 4 // changeRow, with a new owner or count of jumps
	editBits   = 3
)

// appendPatch appends what turns old into m, which is nothing if they are equal.
func appendPatch(out []byte, old, m *image) []byte {
	if old.equal(m) {
		return out
	}
	for table := range m.ends {
		before, kept, last := old.table(table), uint64(0), state.ID(0)
		edit := func(kind uint64) { out, kept = binary.AppendUvarint(out, kept<<editBits|kind), 0 }
		rows := m.table(table)
		for i := range rows {
			r := &rows[i]
			for ; len(before) > 0 && before[0].id < r.id; before = before[1:] {
				edit(removeRow)
			}
			if len(before) == 0 || before[0].id != r.id {
				edit(insertRow)
				out, last = appendBytes(appendNumbers(out, uint64(r.id-last), uint64(r.owner), uint64(r.jumps)), m.value(r)), r.id
				continue
			}
			switch was := old.value(&before[0]); {
			case before[0].owner != r.owner || before[0].jumps != r.jumps:
				edit(relabelRow)
				out = appendDelta(appendNumbers(out, uint64(r.owner), uint64(r.jumps)), was, m.value(r))
			case !bytes.Equal(was, m.value(r)):
				edit(changeRow)
				out = appendDelta(out, was, m.value(r))
			default:
				kept++
			}
			before, last = before[1:], r.id
		}
		for range before {
			edit(removeRow)
		}
		out = append(out, endEdits)
	}
	return out
}

// film is an image that patches move along.
type film struct {
	image
	spare         image
	tables, limit int
}

// apply takes a patch, which may be hostile. After an error the image is as it was.
func (f *film) apply(patch []byte) error {
	if len(patch) == 0 {
		return nil
	}
	c := cursor{in: patch}
	f.spare.reset()
	for table := 0; table < f.tables && !c.failed; table++ {
		f.applyEdits(f.table(table), &c)
		f.spare.endTable()
	}
	if c.err() != nil || f.spare.size() > f.limit {
		return errMalformed
	}
	f.image, f.spare = f.spare, f.image
	return nil
}

func (f *film) applyEdits(before []row, c *cursor) {
	m := &f.spare
	first := len(m.rows)
	for !c.failed && m.size() <= f.limit {
		edit := c.uvarint()
		kind, kept := edit&(1<<editBits-1), edit>>editBits
		if edit == endEdits {
			f.keep(before)
			return
		}
		if kind == endEdits || kind > relabelRow || kept+bit(kind != insertRow) > uint64(len(before)) {
			break
		}
		f.keep(before[:kept])
		if before = before[kept:]; kind == insertRow {
			f.insert(m.rows[first:], before, c)
			continue
		}
		r := before[0]
		if before = before[1:]; kind == relabelRow {
			r.owner, r.jumps = c.player(), uint8(c.upTo(math.MaxUint8))
		}
		if kind != removeRow {
			m.data = applyDelta(m.data, f.value(&r), c, f.limit)
			m.endRow(r)
		}
	}
	c.fail()
}

// insert adds a row, whose id must lie between those that are done and those to come.
func (f *film) insert(done, coming []row, c *cursor) {
	r := row{id: state.ID(c.upTo(math.MaxInt64)), owner: c.player(), jumps: uint8(c.upTo(math.MaxUint8))}
	sound := len(done) == 0 || r.id > 0
	if len(done) > 0 {
		r.id += done[len(done)-1].id
	}
	value := c.bytes()
	if !sound || r.id > math.MaxInt64 || len(coming) > 0 && r.id >= coming[0].id || f.spare.size()+len(value) > f.limit {
		c.fail()
		return
	}
	f.spare.data = append(f.spare.data, value...)
	f.spare.endRow(r)
}

func (f *film) keep(rows []row) {
	if len(rows) == 0 {
		return
	}
	m := &f.spare
	shift := uint32(len(m.data)) - rows[0].from
	m.data = append(m.data, f.data[rows[0].from:rows[len(rows)-1].to]...)
	for _, r := range rows {
		r.from, r.to = r.from+shift, r.to+shift
		m.rows = append(m.rows, r)
	}
}
