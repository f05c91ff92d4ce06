package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/sametick/sametick/internal/wire"
)

// ErrMisfit says that bytes are not a value of their outline.
var ErrMisfit = errors.New("a value does not match its type")

// lengthSize is the bytes before a string, a slice or a marshaler.
const lengthSize = 4

// Append encodes v. The outline must be that of the plan itself.
func (t *Transcoder) Append(out []byte, v Ref) ([]byte, error) { return appendLegs(out, t.legs, v.p) }

func appendLegs(out []byte, legs []leg, base unsafe.Pointer) (_ []byte, err error) {
	for i := 0; i < len(legs) && err == nil; i++ {
		m := &legs[i]
		n, p := m.node, unsafe.Add(base, m.offset)
		switch {
		case m.run > 0:
			out = append(out, memory(p, uintptr(m.run))...)
		case n.kind == kindString:
			out = append(binary.LittleEndian.AppendUint32(out, uint32(len(*(*string)(p)))), *(*string)(p)...)
		case m.outline.tag != savedList:
			out, err = n.appendBytes(out, p)
		default:
			data, count := n.items(p)
			if n.kind == kindSlice {
				out = binary.LittleEndian.AppendUint32(out, uint32(count))
			}
			if m.dense() {
				out = append(out, memory(data, uintptr(count)*n.elem.size)...)
				continue
			}
			for j := 0; j < count && err == nil; j++ {
				out, err = appendLegs(out, m.each, n.item(data, j))
			}
		}
	}
	return out, err
}

// Room is how many more bytes of memory Read may take.
type Room int64

// errNoRoom says that a Room is used up.
var errNoRoom = errors.New("it needs more memory than a replay may take")

// Take charges for count values of t's table, events or commands.
func (r *Room) Take(t *Transcoder, count int) error { return r.take(t.Field.node, count) }

func (r *Room) take(list *node, count int) error {
	if *r -= Room(count) * Room(list.elem.size); *r < 0 {
		return fmt.Errorf("%s: %w", list.path, errNoRoom)
	}
	return nil
}

// Read sets the fields of v that the outline has. The data may be hostile.
func (t *Transcoder) Read(v Ref, data []byte, room *Room) error {
	rest, err := t.read(data, t.legs, v.p, room)
	if err == nil && len(rest) > 0 {
		return ErrMisfit
	}
	return err
}

func (t *Transcoder) read(in []byte, legs []leg, base unsafe.Pointer, room *Room) (_ []byte, err error) {
	for i := 0; i < len(legs) && err == nil; i++ {
		m := &legs[i]
		switch {
		case m.run > len(in):
			return nil, ErrMisfit
		case m.run > 0:
			in = readRun(in, unsafe.Add(base, m.offset), m.run, m.bools)
		case m.node != nil && m.outline.tag == savedList:
			in, err = t.readList(in, m, unsafe.Add(base, m.offset), room)
		default:
			var value []byte
			if value, in, err = m.outline.cut(in); err == nil && m.node != nil {
				err = t.readLeaf(value, m, unsafe.Add(base, m.offset))
			}
		}
	}
	return in, err
}

func readRun(in []byte, p unsafe.Pointer, size int, bools bool) []byte {
	dst := memory(p, uintptr(size))
	if !bools {
		return in[copy(dst, in):]
	}
	for i, b := range in[:size] {
		dst[i] = min(b, 1)
	}
	return in[size:]
}

func (t *Transcoder) readList(in []byte, m *leg, p unsafe.Pointer, room *Room) ([]byte, error) {
	n := m.node
	count, in, err := m.outline.length(in)
	switch {
	case err != nil:
		return nil, err
	case count > n.length:
		return nil, fmt.Errorf("%s: the replay holds %d items here and there is room for %d; enlarge the field", n.path, count, n.length)
	case n.kind == kindSlice:
		if err := room.take(n, count); err != nil {
			return nil, err
		}
		p = n.remake(p, count)
	case m.outline.count == 0: // a slice became an array, which may hold more from before
		n.zero(p)
	}
	if m.dense() {
		return readRun(in, p, count*m.each[0].run, m.each[0].bools), nil
	}
	for i := 0; i < count && err == nil && len(m.each) > 0; i++ {
		in, err = t.read(in, m.each, n.item(p, i), room)
	}
	return in, err
}

// readLeaf leaves alone a string or a marshaler that already holds the value, which spares an allocation.
func (t *Transcoder) readLeaf(value []byte, m *leg, p unsafe.Pointer) error {
	var ld loader
	switch n := m.node; {
	case n.kind.scalar():
		raw := m.outline.number(value)
		if tag := m.outline.tag; tag == savedInt || tag == savedFixed {
			raw = wire.Zigzag(int64(raw))
		}
		if n.kind == kindEntity || n.kind == kindBool {
			n.word.store(p, int64(raw))
		} else {
			ld.number(n, p, m.outline.tag, raw)
		}
	case n.kind == kindString && *(*string)(p) == string(value[lengthSize:]):
	case n.kind == kindBinary && t.holds(n, p, value):
	default:
		ld.bytes(n, p, value[lengthSize:len(value):len(value)])
	}
	return ld.err
}

func (t *Transcoder) holds(n *node, p unsafe.Pointer, value []byte) bool {
	var err error
	t.scratch, err = n.appendBytes(t.scratch[:0], p)
	return err == nil && bytes.Equal(t.scratch, value)
}

// number widens a scalar to 64 bits.
func (o *outline) number(value []byte) uint64 {
	var wide [8]byte
	copy(wide[:], value)
	raw := binary.LittleEndian.Uint64(wide[:])
	switch unused := 64 - 8*o.count; {
	case o.tag == savedInt:
		return uint64(int64(raw) << unused >> unused)
	case o.tag == savedFloat && o.count == 4:
		return math.Float64bits(float64(math.Float32frombits(uint32(raw))))
	}
	return raw
}

// length starts on a list or on bytes, and makes sure that there is input for so many.
func (o *outline) length(in []byte) (int, []byte, error) {
	count, each := int64(o.count), int64(1)
	if count == 0 {
		if len(in) < lengthSize {
			return 0, nil, ErrMisfit
		}
		count, in = int64(binary.LittleEndian.Uint32(in)), in[lengthSize:]
	}
	if o.elem != nil && o.elem.size != varies {
		each = int64(o.elem.size)
	}
	if count > maxOutlineSize || count*each > int64(len(in)) {
		return 0, nil, ErrMisfit
	}
	return int(count), in, nil
}

// cut splits off the first value of in.
func (o *outline) cut(in []byte) (value, rest []byte, err error) {
	var count int
	switch rest = in; {
	case o.size > len(in):
		err = ErrMisfit
	case o.size != varies:
		rest = in[o.size:]
	case o.tag == savedStruct:
		for i := 0; i < len(o.fields) && err == nil; i++ {
			_, rest, err = o.fields[i].cut(rest)
		}
	default:
		switch count, rest, err = o.length(in); {
		case o.tag == savedBytes:
			rest = rest[count:]
		case o.elem.size != varies:
			rest = rest[count*o.elem.size:]
		default:
			for ; count > 0 && err == nil; count-- {
				_, rest, err = o.elem.cut(rest)
			}
		}
	}
	return in[:len(in)-len(rest)], rest, err
}
