package state

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// packing gathers the flat fields of many values of one type into their
// encoding, which has no padding and one NaN. It goes column by column, so that
// each kind of move is one tight loop.
type packing struct {
	stride uintptr // of a value in memory
	size   int     // of its flat fields' encoding
	moves  []move
	others []part // the fields that are not flat
	// verbatim says that the values' memory is their encoding.
	verbatim bool
}

type moveKind uint8

const (
	moveBytes moveKind = iota
	moveFloat32
	moveFloat64
	moveWord // an integer whose width or byte order is not the encoding's
	moveArray
)

type move struct {
	kind     moveKind
	from     uintptr
	to, size int
	node     *node
}

// unrolled is the longest array whose elements each get moves of their own.
const unrolled = 16

func (n *node) packing() *packing {
	if n.packed == nil {
		n.packed = &packing{stride: n.size, verbatim: n.verbatim()}
		n.packed.add(n, 0)
	}
	return n.packed
}

func (n *node) verbatim() bool { return n.raw && n.holds&(1<<kindFloat) == 0 }

func (k *packing) add(n *node, offset uintptr) {
	m := move{from: offset, to: k.size, size: int(n.least), node: n}
	switch {
	case n.least == 0:
		return
	case n.verbatim():
		if last := len(k.moves) - 1; last >= 0 && k.moves[last].kind == moveBytes && k.moves[last].from+uintptr(k.moves[last].size) == offset {
			k.moves[last].size += m.size
			k.size += m.size
			return
		}
	case n.kind == kindStruct:
		for _, f := range n.fields {
			k.add(f.node, offset+f.offset)
		}
		return
	case !n.flat:
		k.others = append(k.others, part{offset, n})
		return
	case n.kind == kindArray && n.length <= unrolled:
		for i := range n.length {
			k.add(n.elem, offset+uintptr(i)*n.elem.size)
		}
		return
	case n.kind == kindArray:
		m.kind = moveArray
	case n.kind != kindFloat:
		m.kind = moveWord
	case n.size == 4:
		m.kind = moveFloat32
	default:
		m.kind = moveFloat64
	}
	k.moves, k.size = append(k.moves, m), k.size+m.size
}

// append adds the flat fields of count neighbouring values.
func (k *packing) append(out []byte, p unsafe.Pointer, count int) []byte {
	size := k.size * count
	switch {
	case size == 0:
		return out
	case k.verbatim:
		return append(out, memory(p, uintptr(size))...)
	}
	out = slices.Grow(out, size)[:len(out)+size]
	k.gather(unsafe.Pointer(&out[len(out)-size]), p, count)
	return out
}

func (k *packing) gather(dst, src unsafe.Pointer, count int) {
	// A block stays in the cache from its first column to its last.
	block := max(1, 2*chunkSize/k.size)
	for first := 0; first < count; first += block {
		for i := range k.moves {
			m := &k.moves[i]
			m.run(strided{unsafe.Add(dst, first*k.size+m.to), uintptr(k.size)},
				strided{unsafe.Add(src, uintptr(first)*k.stride+m.from), k.stride}, uintptr(min(block, count-first)))
		}
	}
}

// strided is one field of neighbouring values.
type strided struct {
	first  unsafe.Pointer
	stride uintptr
}

func (s strided) at(i uintptr) unsafe.Pointer { return unsafe.Add(s.first, i*s.stride) }
func (s strided) plus(offset uintptr) strided { return strided{unsafe.Add(s.first, offset), s.stride} }

func (m *move) run(dst, src strided, count uintptr) {
	switch m.kind {
	case moveBytes:
		moveColumn(dst, src, count, m.size)
	case moveFloat32:
		for i := range count {
			v := *(*uint32)(src.at(i))
			if v<<1 > 0xff<<24 {
				v = nan32
			}
			binary.LittleEndian.PutUint32((*[4]byte)(dst.at(i))[:], v)
		}
	case moveFloat64:
		for i := range count {
			v := *(*uint64)(src.at(i))
			if v<<1 > 0x7ff<<53 {
				v = nan64
			}
			binary.LittleEndian.PutUint64((*[8]byte)(dst.at(i))[:], v)
		}
	case moveWord:
		for i := range count {
			var v [8]byte
			binary.LittleEndian.PutUint64(v[:], uint64(m.node.word.load(src.at(i))))
			copy(memory(dst.at(i), uintptr(m.size)), v[:])
		}
	case moveArray:
		for i := range count {
			m.node.elem.packing().gather(dst.at(i), src.at(i), m.node.length)
		}
	}
}

func moveColumn(dst, src strided, count uintptr, size int) {
	switch {
	case size > 96:
		for i := range count {
			copy(memory(dst.at(i), uintptr(size)), memory(src.at(i), uintptr(size)))
		}
	case size > 32: // a wider B would be moved by a call
		moveEnds[[16]byte](dst, src, count, 32)
		moveColumn(dst.plus(32), src.plus(32), count, size-32)
	case size >= 16:
		moveEnds[[16]byte](dst, src, count, size)
	case size >= 8:
		moveEnds[[8]byte](dst, src, count, size)
	case size >= 4:
		moveEnds[[4]byte](dst, src, count, size)
	case size >= 2:
		moveEnds[[2]byte](dst, src, count, size)
	default:
		moveEnds[[1]byte](dst, src, count, size)
	}
}

// moveEnds copies up to two Bs' worth of bytes as the first B and the last, which may overlap.
func moveEnds[B any](dst, src strided, count uintptr, size int) {
	var b B
	last := size - int(unsafe.Sizeof(b))
	for i := range count {
		d, s := dst.at(i), src.at(i)
		*(*B)(d) = *(*B)(s)
		*(*B)(unsafe.Add(d, last)) = *(*B)(unsafe.Add(s, last))
	}
}
