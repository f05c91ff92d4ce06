package state

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// header is the unexported field inside a public Table, Events or Commands.
// It is one pointer wide.
type header interface {
	describe() (kind, reflect.Type)
}

// Field is a Table, Events or Commands field of a State.
type Field struct {
	Name  string // as in Go, with dots and indexes if it is nested
	Index int    // among the fields of its kind
	// Layout leaves out the fields that are tagged to=host, and Whole has them.
	Layout, Whole *Layout
	To            Audience // who is sent a table's rows
	Posts         bool     // the table is a Posts field
	ByHost        bool     // the host decides its rows, whoever owns them
	Rewind        bool
	Unpredicted   bool // to own a row is not to predict it
	Unreliable    bool
	Rate          float64 // commands a second from each player

	offset uintptr
	node   *node
	parts  []part // of a row
}

// defaultCommandRate is how many commands a second a field takes from each
// player, unless its tag says otherwise.
const defaultCommandRate = 30

// Plan is a compiled State and Input. One goroutine uses it.
type Plan struct {
	// Globals leaves out the fields that are tagged to=host, and Whole has them.
	Globals, Whole *Layout
	Const          *Layout
	Input          *Layout
	Tables         []*Field
	Events         []*Field
	Commands       []*Field
	Schema         uint64 // a hash of everything that shapes the wire

	root *node
	// The global fields that can change, and the const ones.
	variable, constant []part
	scratch            [2][]byte
}

// Compile makes the plan for a State S and an Input I.
func Compile[S, I any]() (*Plan, error) {
	st, it := reflect.TypeFor[S](), reflect.TypeFor[I]()
	if _, isHeader := headerOf(st); st.Kind() != reflect.Struct || isHeader {
		return nil, fmt.Errorf("%s: a State must be a struct; make this a field of one", st)
	}
	input, _, err := compile(it, typePath(it, "Input"), tags{}, scope{place: inInput})
	if err != nil {
		return nil, err
	}
	root, _, err := compile(st, typePath(st, "State"), tags{}, scope{place: inGlobals, input: input})
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Globals: newLayout(root, false, ToOwner), Whole: newLayout(root, false, ToHost), Const: newLayout(root, true, ToHost),
		Input: newLayout(input, false, ToHost), root: root,
	}
	p.variable, p.constant = root.parts(nil, 0, false), root.parts(nil, 0, true)
	if blobs := p.Input.blobs; len(blobs) > 0 {
		return nil, fmt.Errorf("%s: an Input travels on every tick, so it holds no string, slice, marshaler or large array; "+
			"send this in a Commands field", blobs[0].node.path)
	}
	if len(p.Input.words) > maxInputWords {
		return nil, fmt.Errorf("%s: an Input of %d numbers is past the limit of %d; send the rest in a Commands field",
			input.path, len(p.Input.words), maxInputWords)
	}
	p.findFields(root, "", 0)
	if max(len(p.Tables), len(p.Events), len(p.Commands)) > maxFields {
		return nil, fmt.Errorf("%s: a State holds at most %d each of Table, Events and Commands; merge some", root.path, maxFields)
	}
	for _, f := range p.Tables {
		if held := f.Whole.held; len(held) > 1 {
			return nil, fmt.Errorf("%s: a row has one bool that is tagged held; remove the others", f.Whole.paths[held[1]])
		}
	}
	var schema strings.Builder
	root.describe(&schema)
	input.describe(&schema)
	p.Schema = xxh3.HashString(schema.String())
	return p, nil
}

// maxInputWords keeps the largest input within one packet.
const maxInputWords = 96

func (p *Plan) findFields(n *node, name string, offset uintptr) {
	var list *[]*Field
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			p.findFields(f.node, strings.TrimPrefix(name+"."+f.name, "."), offset+f.offset)
		}
	case kindArray:
		for i := 0; i < n.length && n.holds&headerKinds != 0; i++ {
			p.findFields(n.elem, fmt.Sprintf("%s[%d]", name, i), offset+uintptr(i)*n.elem.size)
		}
	case kindTable:
		list = &p.Tables
	case kindEvents:
		list = &p.Events
	case kindCommands:
		list = &p.Commands
	}
	if list == nil {
		return
	}
	f := &Field{
		Name: name, Index: len(*list), Layout: newLayout(n.elem, false, ToOwner), To: n.tags.to,
		Rewind: n.tags.has(optRewind), Unpredicted: n.tags.has(optUnpredicted), Unreliable: n.tags.has(optUnreliable), Rate: n.rate(),
		Posts: n.posts, ByHost: n.tags.has(optBy) || n.tags.to == ToHost && !n.posts,
		offset: offset, node: n, parts: n.elem.parts(nil, 0, false),
	}
	if f.Whole = f.Layout; len(f.Layout.omitted) > 0 {
		f.Whole = newLayout(n.elem, false, ToHost)
	}
	*list = append(*list, f)
}

func (n *node) rate() float64 {
	if n.tags.has(optRate) {
		return n.tags.rate
	}
	return defaultCommandRate
}

// describe writes the shape of n: its fields' names and the tags that take
// effect, and neither the names of types nor where the tags were written.
func (n *node) describe(b *strings.Builder) {
	fmt.Fprintf(b, "(%d %d ", n.kind, n.length)
	switch t := n.tags; n.kind {
	case kindStruct, kindArray:
	case kindString, kindSlice, kindBinary:
		fmt.Fprint(b, n.constant, t.to)
	case kindTable:
		fmt.Fprint(b, t.has(optRewind), t.to)
		if t.has(optUnpredicted) {
			b.WriteString(" unpredicted")
		}
		if n.posts || t.has(optBy) {
			fmt.Fprint(b, " ", n.posts, t.has(optBy))
		}
	case kindEvents:
		fmt.Fprint(b, t.has(optUnreliable))
	case kindCommands:
		fmt.Fprint(b, n.rate())
	default:
		fmt.Fprintln(b, n.constant, t.to, n.typ.Kind(), uint16(t.set))
		for i, value := range [...]float64{t.precision, t.min, t.max} {
			if t.has(optPrecision << i) {
				fmt.Fprintln(b, value)
			}
		}
	}
	for _, f := range n.fields {
		b.WriteString(" " + f.name)
		f.node.describe(b)
	}
	if n.elem != nil {
		n.elem.describe(b)
	}
	b.WriteByte(')')
}

// headerAt returns the header of the field n at p, which is a *Table[T], an
// *Events[T] or a *Commands[T].
func headerAt[H any](n *node, p unsafe.Pointer) H {
	h, _ := reflect.NewAt(n.typ.Field(0).Type, p).Interface().(H)
	return h
}
