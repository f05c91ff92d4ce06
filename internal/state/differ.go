package state

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/sametick/sametick/fixed"
)

// Difference is a place where two Worlds differ, and what each holds there.
type Difference struct{ Path, A, B string }

// absent stands for a row that only the other World has.
const absent = "no such row"

// Differ finds the first field, in the order of the State's declaration, in
// which two settled Worlds differ. It finds none exactly when their hashes agree.
func Differ(a, b *World) (Difference, bool) {
	c := comparison{plan: a.Plan, constants: a.constantSum() != b.constantSum()}
	return c.first("", a.Plan.root, a.root.p, b.root.p)
}

// Differ is the function Differ for two values of the layout, such as events.
// The path starts with name.
func (l *Layout) Differ(name string, a, b Ref) (Difference, bool) {
	return comparison{plan: new(Plan)}.first(name, l.root, a.p, b.p)
}

type comparison struct {
	plan      *Plan
	constants bool // are worth looking at
}

func (c comparison) first(name string, n *node, a, b unsafe.Pointer) (Difference, bool) {
	d, found := c.value(n, a, b)
	if d.Path = name + d.Path; name == "" && found {
		d.Path = d.Path[1:]
	}
	return d, found
}

// value builds the path on its way back, so that equal fields cost no text.
func (c comparison) value(n *node, a, b unsafe.Pointer) (Difference, bool) {
	if n.constant && !c.constants || n.holds&headerKinds == 0 && n.identical(a, b, 1) {
		return Difference{}, false
	}
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			if d, found := c.value(f.node, unsafe.Add(a, f.offset), unsafe.Add(b, f.offset)); found {
				return d.under("." + f.name), true
			}
		}
	case kindArray, kindSlice:
		return c.list(n, a, b)
	case kindString:
		if x, y := *(*string)(a), *(*string)(b); x != y {
			at := mismatch(x, y)
			return Difference{A: clip(x, at), B: clip(y, at)}, true
		}
	case kindBinary:
		x, _ := c.plan.encode(0, n, a)
		y, _ := c.plan.encode(1, n, b)
		return differentBytes(asString(x[4:]), asString(y[4:]))
	case kindTable:
		return c.table(headerAt[tableHeader](n, a).held(), headerAt[tableHeader](n, b).held())
	case kindEvents, kindCommands:
	default:
		if x, y := n.word.canonical(n.word.load(a)), n.word.canonical(n.word.load(b)); x != y {
			return Difference{A: n.word.format(x), B: n.word.format(y)}, true
		}
	}
	return Difference{}, false
}

func (d Difference) under(parent string) Difference { return Difference{parent + d.Path, d.A, d.B} }
func (d Difference) at(i int) Difference            { return d.under("[" + strconv.Itoa(i) + "]") }

func differentLengths(a, b int) (Difference, bool) {
	if a == b {
		return Difference{}, false
	}
	return Difference{" (length)", strconv.Itoa(a), strconv.Itoa(b)}, true
}

func (c comparison) list(n *node, a, b unsafe.Pointer) (Difference, bool) {
	x, countA := n.items(a)
	y, countB := n.items(b)
	for i := range min(countA, countB) {
		if d, found := c.value(n.elem, n.item(x, i), n.item(y, i)); found {
			return d.at(i), true
		}
	}
	return differentLengths(countA, countB)
}

func (c comparison) table(a, b *Store) (Difference, bool) {
	for i := range max(len(a.meta), len(b.meta)) {
		d, found := differentMeta(a.meta[i:], b.meta[i:])
		if !found {
			d, found = c.value(a.row, a.rows.at(i), b.rows.at(i))
		}
		if found {
			return d.at(i), true
		}
	}
	return Difference{}, false
}

// differentMeta compares the first of the rows that are left in two tables.
func differentMeta(a, b []Meta) (Difference, bool) {
	switch {
	case len(b) == 0 || len(a) > 0 && a[0].ID < b[0].ID && (len(a) != len(b) || search(a, b[0].ID) >= 0):
		return Difference{A: "row " + a[0].ID.name(), B: absent}, true
	case len(a) == 0 || b[0].ID < a[0].ID && (len(a) != len(b) || search(b, a[0].ID) >= 0):
		return Difference{A: absent, B: "row " + b[0].ID.name()}, true
	case a[0].ID != b[0].ID:
		return Difference{" (id)", a[0].ID.name(), b[0].ID.name()}, true
	case a[0].Owner != b[0].Owner:
		return Difference{" (owner)", a[0].Owner.name(), b[0].Owner.name()}, true
	}
	return Difference{}, false
}

func differentBytes(a, b string) (Difference, bool) {
	if at := mismatch(a, b); at < min(len(a), len(b)) {
		return Difference{fmt.Sprintf(" (byte %d)", at), fmt.Sprintf("0x%02x", a[at]), fmt.Sprintf("0x%02x", b[at])}, true
	}
	return differentLengths(len(a), len(b))
}

// mismatch is the length of the two strings' common start.
func mismatch(a, b string) int {
	both := min(len(a), len(b))
	return nextDifference(a[:both], b[:both], 0)
}

// clip quotes the stretch of s around the byte at.
func clip(s string, at int) string {
	const before, width = 16, 40
	boundary := func(i int) int {
		for back := 1; back < utf8.UTFMax && i > 0 && i < len(s) && !utf8.RuneStart(s[i]); back++ {
			i--
		}
		return i
	}
	start := 0
	if at > 2*before {
		start = boundary(at - before)
	}
	end := boundary(min(len(s), start+width))
	text := strconv.Quote(s[start:end])
	if start > 0 {
		text = "..." + text
	}
	if end < len(s) {
		text += "..."
	}
	return text
}

// name is the public Entity's String.
func (id ID) name() string { return "#" + strconv.FormatUint(id.Key(), 36) }

func (p Player) name() string {
	if p == 0 {
		return "nobody"
	}
	return "player " + strconv.FormatUint(uint64(p), 10)
}

func (w *word) format(v int64) string {
	switch w.kind {
	case kindBool:
		return strconv.FormatBool(v != 0)
	case kindInt:
		return strconv.FormatInt(v, 10)
	case kindPlayer:
		return Player(v).name()
	case kindEntity:
		return ID(v).name()
	case kindFixed:
		return fixed.Num(v).String()
	case kindFloat:
		x, style := w.number(v), byte('g')
		if size := math.Abs(x); size >= 1e-4 && size < 1e15 {
			style = 'f'
		}
		return strconv.FormatFloat(x, style, -1, 8*int(w.size))
	}
	return strconv.FormatUint(uint64(v), 10)
}
