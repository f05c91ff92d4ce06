package state

import (
	"math"
	"math/rand/v2"
	"unsafe"
)

// modest bounds an invented number that has no bounds of its own, and the length of a slice.
const modest = 8

// Invent sets v, an input or a command, to a random value that its tags allow.
// Its players and entities are those of the settled World w, or zero.
func (l *Layout) Invent(v Ref, r *rand.Rand, w *World) {
	l.root.invent(v.p, r, w)
	l.clamp(v)
}

func (n *node) invent(p unsafe.Pointer, r *rand.Rand, w *World) {
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			f.node.invent(unsafe.Add(p, f.offset), r, w)
		}
	case kindArray, kindSlice:
		if n.kind == kindSlice {
			n.remake(p, r.IntN(min(n.length, modest)+1))
		}
		data, count := n.items(p)
		for i := range count {
			n.elem.invent(n.item(data, i), r, w)
		}
	case kindString:
		const letters = "sametick"
		*(*string)(p) = letters[:r.IntN(min(n.length, len(letters))+1)]
	case kindBinary:
	default:
		n.word.store(p, n.word.clamp(n.inventWord(r, w)))
	}
}

func (n *node) inventWord(r *rand.Rand, w *World) int64 {
	switch n.kind {
	case kindBool:
		return r.Int64N(2)
	case kindPlayer:
		if i := r.IntN(len(w.Players) + 1); i < len(w.Players) {
			return int64(w.Players[i])
		}
		return 0
	case kindEntity:
		if i := r.IntN(len(w.Tables) + 1); i < len(w.Tables) && w.Tables[i].settled > 0 {
			return int64(w.Tables[i].meta[r.IntN(w.Tables[i].settled)].ID)
		}
		return 0
	}
	low, high := -float64(modest), float64(modest)
	switch t := n.tags; {
	case t.has(optMin) && t.has(optMax):
		low, high = t.min, t.max
	case t.has(optMin):
		low, high = t.min, t.min+modest
	case t.has(optMax):
		low, high = min(low, t.max-modest), t.max
	}
	if n.kind == kindUint {
		low = max(low, 0)
	}
	share := r.Float64()
	x := float64(low*(1-share)) + float64(high*share)
	if n.kind == kindInt || n.kind == kindUint {
		return saturate(math.Round(x))
	}
	return n.word.fromNumber(x)
}
