package state

import (
	"encoding/binary"
	"fmt"
	"math"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// A save is saveMagic, the format's version, the game's name, one value, and
// an XXH3 sum of all that. docs/formats.md gives the format of a value.
const (
	saveMagic   = "sametick state\n"
	saveVersion = 1
)

// The first byte of each value in a save.
const (
	savedBool   = 1
	savedInt    = 2
	savedUint   = 3
	savedFloat  = 4
	savedFixed  = 5
	savedEntity = 6
	savedBytes  = 7
	savedList   = 8
	savedStruct = 9
	savedTable  = 10
)

type saver struct {
	out []byte
	// ordinals numbers the rows from one, since ids mean nothing in another match.
	ordinals map[ID]uint64
	err      error
}

// Save encodes a State with its fields keyed by name.
func Save[S any](p *Plan, game string, s *S) ([]byte, error) {
	sv := saver{out: append([]byte(saveMagic), saveVersion), ordinals: map[ID]uint64{}}
	sv.text(game)
	root := unsafe.Pointer(s)
	for _, f := range p.Tables {
		if store := headerAt[tableHeader](f.node, unsafe.Add(root, f.offset)).held(); store != nil {
			for _, m := range store.meta {
				if !m.removed {
					sv.ordinals[m.ID] = uint64(len(sv.ordinals) + 1)
				}
			}
		}
	}
	sv.value(p.root, root)
	if sv.err != nil {
		return nil, sv.err
	}
	return binary.LittleEndian.AppendUint64(sv.out, xxh3.Hash(sv.out)), nil
}

func (sv *saver) text(s string) {
	sv.out = append(binary.AppendUvarint(sv.out, uint64(len(s))), s...)
}

func (sv *saver) tagged(tag byte, v uint64) { sv.out = binary.AppendUvarint(append(sv.out, tag), v) }

func (sv *saver) fail(err error) {
	if sv.err == nil {
		sv.err = err
	}
}

func (sv *saver) value(n *node, p unsafe.Pointer) {
	switch n.kind {
	case kindBool:
		sv.tagged(savedBool, uint64(n.word.load(p)))
	case kindInt:
		sv.out = binary.AppendVarint(append(sv.out, savedInt), n.word.load(p))
	case kindFixed:
		sv.out = binary.AppendVarint(append(sv.out, savedFixed), n.word.load(p))
	case kindUint, kindPlayer:
		sv.tagged(savedUint, uint64(n.word.load(p)))
	case kindFloat:
		sv.tagged(savedFloat, math.Float64bits(n.word.number(n.word.load(p))))
	case kindEntity:
		sv.tagged(savedEntity, sv.ordinals[*(*ID)(p)])
	case kindString:
		sv.bytes(n, *(*string)(p))
	case kindBinary:
		data, err := n.marshaler(p).AppendBinary(nil)
		if err != nil {
			sv.fail(fmt.Errorf("%s: AppendBinary: %w", n.path, err))
		}
		sv.bytes(n, asString(data))
	case kindArray, kindSlice:
		data, count := n.items(p)
		sv.fail(n.checkLength(count))
		sv.tagged(savedList, uint64(count))
		for i := range count {
			sv.value(n.elem, n.item(data, i))
		}
	case kindStruct:
		sv.tagged(savedStruct, uint64(len(n.fields)))
		for _, f := range n.fields {
			sv.text(f.name)
			sv.value(f.node, unsafe.Add(p, f.offset))
		}
	case kindTable:
		sv.table(headerAt[tableHeader](n, p).held())
	default:
		sv.tagged(savedList, 0) // events and commands last one tick
	}
}

func (sv *saver) bytes(n *node, data string) {
	sv.fail(n.checkLength(len(data)))
	sv.out = append(sv.out, savedBytes)
	sv.text(data)
}

func (sv *saver) table(s *Store) {
	if s == nil {
		sv.tagged(savedTable, 0)
		return
	}
	sv.tagged(savedTable, uint64(s.live))
	for i, m := range s.meta {
		if !m.removed {
			sv.out = binary.AppendUvarint(binary.AppendUvarint(sv.out, sv.ordinals[m.ID]), uint64(m.Owner))
			sv.value(s.row, s.rows.at(i))
		}
	}
}
