package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/wire"
)

// maxSaveDepth bounds how deeply the skipped values of a save nest.
const maxSaveDepth = 64

// A save's rows and slices may take loadBase bytes of memory, and loadPerByte
// more for each byte of the save. Fields that it lacks cost memory but no bytes.
const (
	loadBase    = 64 << 20
	loadPerByte = 256
)

var errDamaged = errors.New("the saved state is damaged or cut off")

type loader struct {
	in   []byte
	rows map[uint64]ID // by ordinal
	refs []reference
	room uint64 // bytes of memory
	err  error
}

// reference is an Entity field that waits for its row to be loaded.
type reference struct {
	field   *ID
	ordinal uint64
}

// Load reads a save into s. Fields that the save lacks keep their values, and
// fields that S lacks are skipped. After an error s is as it was.
func Load[S any](p *Plan, game string, s *S, data []byte) error {
	body, ok := bytes.CutPrefix(data, []byte(saveMagic))
	switch {
	case !ok:
		return errors.New("this is not a saved Sametick state")
	case len(body) > 0 && body[0] != saveVersion:
		return fmt.Errorf("the saved state has format %d and this build reads format %d; upgrade Sametick", body[0], saveVersion)
	case len(body) < 9 || xxh3.Hash(data[:len(data)-8]) != binary.LittleEndian.Uint64(data[len(data)-8:]):
		return errDamaged
	}
	ld := loader{in: body[1 : len(body)-8], rows: map[uint64]ID{}, room: loadBase + loadPerByte*uint64(len(data))}
	if name := ld.take(ld.count()); ld.err == nil && string(name) != game {
		return fmt.Errorf("the saved state is of the game %q, not %q", name, game)
	}
	loaded := Clone(p, s)
	ld.value(p.root, unsafe.Pointer(loaded), 0)
	if ld.err == nil && len(ld.in) > 0 {
		ld.fail(errDamaged)
	}
	if ld.err != nil {
		return ld.err
	}
	for _, r := range ld.refs {
		*r.field = ld.rows[r.ordinal]
	}
	*s = *loaded
	return nil
}

func (ld *loader) fail(err error) {
	if ld.err == nil {
		ld.err, ld.in = err, nil
	}
}

func (ld *loader) uvarint() uint64 {
	v, width := binary.Uvarint(ld.in)
	if width <= 0 {
		ld.fail(errDamaged)
		return 0
	}
	ld.in = ld.in[width:]
	return v
}

// bounded checks a count of things that each take at least a byte.
func (ld *loader) bounded(count uint64) int {
	if count > uint64(len(ld.in)) {
		ld.fail(errDamaged)
		return 0
	}
	return int(count)
}

// afford charges for count elements of n, and reports whether loading can go on.
func (ld *loader) afford(n *node, count int) bool {
	size := uint64(count) * uint64(n.elem.size)
	if size > ld.room {
		ld.fail(fmt.Errorf("%s: the saved state asks for far more memory than its size accounts for", n.path))
	}
	ld.room -= min(size, ld.room)
	return ld.err == nil
}

func (ld *loader) count() int { return ld.bounded(ld.uvarint()) }

func (ld *loader) take(n int) []byte {
	b := ld.in[:n:n]
	ld.in = ld.in[n:]
	return b
}

// value reads one value into the field n at p, or skips it if n is nil.
func (ld *loader) value(n *node, p unsafe.Pointer, depth int) {
	tag, v := ld.uvarint(), ld.uvarint()
	if n == nil && depth > maxSaveDepth || tag < savedBool || tag > savedTable {
		ld.fail(errDamaged)
	}
	if n != nil && (n.kind == kindEvents || n.kind == kindCommands) {
		n = nil
	}
	if n != nil && !accepts(n.kind, tag) {
		ld.fail(fmt.Errorf("%s: the saved state holds another kind of value here; give the new field a new name", n.path))
	}
	if ld.err != nil {
		return
	}
	switch tag {
	case savedBytes:
		ld.bytes(n, p, ld.take(ld.bounded(v)))
	case savedList:
		ld.list(n, p, ld.bounded(v), depth)
	case savedStruct:
		ld.fields(n, p, ld.bounded(v), depth)
	case savedTable:
		ld.table(n, p, ld.bounded(v), depth)
	case savedEntity:
		if n != nil {
			ld.refs = append(ld.refs, reference{(*ID)(p), v})
		}
	default:
		if n != nil {
			ld.number(n, p, tag, v)
		}
	}
}

func accepts(k kind, tag uint64) bool {
	switch k {
	case kindBool:
		return tag == savedBool
	case kindInt, kindUint, kindPlayer:
		return tag == savedInt || tag == savedUint
	case kindFixed, kindFloat:
		return tag >= savedInt && tag <= savedFixed
	case kindEntity:
		return tag == savedEntity
	case kindString, kindBinary:
		return tag == savedBytes
	case kindArray, kindSlice:
		return tag == savedList
	case kindStruct:
		return tag == savedStruct
	}
	return tag == savedTable
}

func (ld *loader) number(n *node, p unsafe.Pointer, tag, raw uint64) {
	v, x := int64(raw), float64(raw)
	switch tag {
	case savedInt:
		v = wire.Unzigzag(raw)
		x = float64(v)
	case savedFixed:
		v = wire.Unzigzag(raw)
		x = fixed.Num(v).Float()
	case savedFloat:
		x = math.Float64frombits(raw)
	}
	fits := true
	switch {
	case n.kind == kindFloat:
		v = n.word.fromNumber(x)
		fits = math.IsInf(x, 0) || !math.IsInf(n.word.number(v), 0)
	case n.kind == kindFixed && tag != savedFixed:
		v, fits = n.word.fromNumber(x), math.Abs(x) < 1<<31
	case n.kind != kindFixed:
		fits = v >= 0 || (tag == savedInt) == (n.kind == kindInt)
	}
	if n.word.store(p, v); !fits || n.word.load(p) != v {
		ld.fail(fmt.Errorf("%s: the saved value %v does not fit a %s; widen the field", n.path, x, n.typ))
	}
}

func (ld *loader) bytes(n *node, p unsafe.Pointer, data []byte) {
	switch {
	case n == nil || ld.err != nil:
	case len(data) > n.length:
		ld.fail(n.checkLength(len(data)))
	case n.kind == kindString:
		*(*string)(p) = string(data)
	default:
		if err := n.unmarshal(p, data); err != nil {
			ld.fail(fmt.Errorf("%s: %w", n.path, err))
		}
	}
}

func (ld *loader) list(n *node, p unsafe.Pointer, count, depth int) {
	if n != nil && count > n.length {
		ld.fail(fmt.Errorf("%s: the saved state holds %d items here and there is room for %d; enlarge the field", n.path, count, n.length))
		return
	}
	if n != nil && n.kind == kindSlice && ld.afford(n, count) {
		p = n.remake(p, count)
	}
	for i := 0; i < count && ld.err == nil; i++ {
		if n == nil {
			ld.value(nil, nil, depth+1)
		} else {
			ld.value(n.elem, n.item(p, i), depth+1)
		}
	}
}

func (ld *loader) fields(n *node, p unsafe.Pointer, count, depth int) {
	for ; count > 0 && ld.err == nil; count-- {
		name, i := ld.take(ld.count()), -1
		if n != nil {
			i = slices.IndexFunc(n.fields, func(f field) bool { return f.name == string(name) })
		}
		if i < 0 {
			ld.value(nil, nil, depth+1)
		} else {
			ld.value(n.fields[i].node, unsafe.Add(p, n.fields[i].offset), depth+1)
		}
	}
}

func (ld *loader) table(n *node, p unsafe.Pointer, count, depth int) {
	if count > maxCount {
		ld.fail(fmt.Errorf("a saved table of %d rows is past the limit of %d", count, maxCount))
	}
	var store *Store
	if n != nil && ld.afford(n, (count+pageSize-1)/pageSize*pageSize) {
		slot := headerAt[tableHeader](n, p)
		store = slot.newStore(n.elem)
		slot.attach(store)
	}
	for ; count > 0 && ld.err == nil; count-- {
		ordinal, owner := ld.uvarint(), ld.uvarint()
		if ordinal == 0 || ld.rows[ordinal] != 0 || owner > math.MaxUint32 {
			ld.fail(errDamaged)
		}
		if store == nil {
			ld.value(nil, nil, depth+1)
			continue
		}
		id := store.nextID()
		ld.rows[ordinal] = id
		ld.value(n.elem, store.rows.at(store.add(Meta{ID: id, Owner: Player(owner)})), depth+1)
	}
}
