package state

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/sametick/sametick/fixed"
)

// maxArrayWords is the size past which an array travels as bytes, unblended.
const maxArrayWords = 256

// rootPackage is where the public Player type is declared.
func rootPackage() string {
	return strings.TrimSuffix(reflect.TypeFor[ID]().PkgPath(), "/internal/state")
}

// compile describes t. It also returns the options that something in t used.
func compile(t reflect.Type, path string, tg tags, sc scope) (*node, option, error) {
	if slices.Contains(sc.parents, t) {
		return nil, 0, fmt.Errorf("%s: %s contains itself; keep such values in a Table and link them by Entity", path, t)
	}
	sc.parents = append(sc.parents[:len(sc.parents):len(sc.parents)], t)
	n := &node{size: t.Size(), typ: t, path: path, tags: tg, constant: tg.has(optConst)}
	if h, ok := headerOf(t); ok {
		return n.compileHeader(h, sc)
	}
	if err := checkEmbedded(t, path); err != nil {
		return nil, 0, err
	}
	if k, ok := scalarKind(t); ok {
		return n.compileScalar(k)
	}
	// The State's own methods do not count: they would hide its tables.
	if isState := sc.place == inGlobals && len(sc.parents) == 1; !isState && isMarshaler(t) {
		return n.compileMarshaler(sc)
	}
	switch t.Kind() {
	case reflect.Struct:
		return n.compileStruct(sc)
	case reflect.Array:
		return n.compileArray(sc)
	case reflect.String:
		err := n.compileLimit()
		n.kind, n.holds = kindString, 1<<kindString
		n.least, n.most = 1, min(binary.MaxVarintLen32+int64(n.length), maxBlob)
		return n, optMax, err
	case reflect.Slice:
		return n.compileSlice(sc)
	case reflect.Map:
		return nil, 0, fmt.Errorf("%s: a map cannot be synchronised; use a Table, or a slice with `net:\"max=N\"`", path)
	case reflect.Pointer:
		return nil, 0, fmt.Errorf("%s: a pointer cannot be synchronised; hold the value itself, or an Entity", path)
	default:
		return nil, 0, fmt.Errorf("%s: the type %s cannot be synchronised; use numbers, arrays and structs, "+
			"or a type with AppendBinary and UnmarshalBinary", path, t)
	}
}

func isMarshaler(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[marshaler]())
}

// checkEmbedded refuses what would lend its methods to the enclosing struct.
func checkEmbedded(t reflect.Type, path string) error {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		lends := isMarshaler(f.Type) || f.Type.Implements(reflect.TypeFor[marshaler]())
		if _, isHeader := headerOf(f.Type); f.Anonymous && (isHeader || lends) {
			return fmt.Errorf("%s.%s: a Table, Events, Commands or marshaler cannot be embedded; give the field a name", path, f.Name)
		}
	}
	return nil
}

func scalarKind(t reflect.Type) (kind, bool) {
	switch {
	case t == reflect.TypeFor[fixed.Num]():
		return kindFixed, true
	case t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == reflect.TypeFor[ID]():
		return kindEntity, true
	case t.Name() == "Player" && t.PkgPath() == rootPackage():
		return kindPlayer, true
	}
	switch t.Kind() {
	case reflect.Bool:
		return kindBool, true
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return kindInt, true
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return kindUint, true
	case reflect.Float32, reflect.Float64:
		return kindFloat, true
	}
	return 0, false
}

func (n *node) compileScalar(k kind) (*node, option, error) {
	var usable option
	switch k {
	case kindBool:
		usable = optPress | optHeld
	case kindInt, kindUint:
		usable = optMin | optMax
	case kindFixed, kindFloat:
		usable = optMin | optMax | optPrecision | optAngle | optPosition | optDiscrete | optRotation
	}
	n.tags.set &= usable
	n.kind, n.holds, n.words, n.flat = k, 1<<k, 1, true
	n.least = int64(n.size)
	if n.typ.Kind() == reflect.Int || n.typ.Kind() == reflect.Uint {
		n.least = 8
	}
	n.most = n.least
	n.raw = n.least == int64(n.size) && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
	n.word = newWord(k, n.size, n.tags)
	if !n.word.inOrder() || k == kindUint && n.tags.has(optMax) && n.tags.max < 0 {
		return nil, 0, fmt.Errorf("%s: no %s lies between its min and its max; widen them", n.path, n.typ)
	}
	return n, usable, nil
}

func (n *node) compileLimit() error {
	limit := n.tags.max
	switch {
	case !n.tags.has(optMax) && strings.HasSuffix(n.path, "[]"):
		return fmt.Errorf("%s: each %s needs a limit of its own; wrap it in a struct whose field has `net:\"max=N\"`", n.path, n.typ)
	case !n.tags.has(optMax):
		return fmt.Errorf("%s: this %s needs a limit on its length; add `net:\"max=N\"`", n.path, n.typ)
	case limit < 1 || limit > maxBlob || limit != math.Trunc(limit):
		return fmt.Errorf("%s: max=%v is no length; use a whole number from 1 to %d", n.path, limit, maxBlob)
	}
	n.length = int(limit)
	return nil
}

func (n *node) compileMarshaler(sc scope) (*node, option, error) {
	if n.typ.Kind() == reflect.Struct {
		for f := range n.typ.Fields() {
			if _, tagged := f.Tag.Lookup("net"); tagged {
				return nil, 0, fmt.Errorf("%s.%s: a net tag does nothing inside a type with AppendBinary and UnmarshalBinary; "+
					"remove the tag or the methods", n.path, f.Name)
			}
		}
	}
	n.kind, n.holds, n.length, n.deep = kindBinary, 1<<kindBinary, maxBlob, true
	// A few bytes from a client could otherwise cost the host maxBlob.
	if n.tags.has(optMax) || sc.place == inCommand {
		if err := n.compileLimit(); err != nil {
			return nil, 0, err
		}
	}
	n.least, n.most = 4, min(4+int64(n.length), maxBlob)
	return n, optMax, nil
}

func (n *node) compileSlice(sc scope) (*node, option, error) {
	if err := n.compileLimit(); err != nil {
		return nil, 0, err
	}
	sc.opaque = true
	elem, _, err := compile(n.typ.Elem(), n.path+"[]", tags{}, sc)
	if err != nil {
		return nil, 0, err
	}
	n.kind, n.elem, n.holds, n.deep = kindSlice, elem, elem.holds, true
	n.least, n.most = 1, min(binary.MaxVarintLen32+int64(n.length)*elem.most, maxBlob)
	return n, optMax, nil
}

func (n *node) compileArray(sc scope) (*node, option, error) {
	elem, used, err := compile(n.typ.Elem(), n.path, n.tags, sc)
	if err == nil && elem.words*n.typ.Len() > maxArrayWords {
		sc.opaque = true
		elem, used, err = compile(n.typ.Elem(), n.path, n.tags, sc)
	}
	if err != nil {
		return nil, 0, err
	}
	n.kind, n.elem, n.holds, n.length = kindArray, elem, elem.holds, n.typ.Len()
	n.least, n.most = elem.least*int64(n.length), min(elem.most*int64(n.length), maxBlob)
	if n.least > maxBlob {
		return nil, 0, fmt.Errorf("%s: an array of %d bytes is past the limit of %d; split it", n.path, n.least, maxBlob)
	}
	n.words, n.flat, n.raw, n.deep = elem.words*n.length, elem.flat, elem.raw, elem.deep
	return n, used, nil
}

func (n *node) compileStruct(sc scope) (*node, option, error) {
	n.kind, n.flat, n.raw = kindStruct, true, true
	var used option
	var filled uintptr
	for f := range n.typ.Fields() {
		if f.Name == "_" {
			continue
		}
		child, u, err := compileField(f, n, sc)
		if err != nil {
			return nil, 0, err
		}
		used |= u
		filled += child.size
		n.fields = append(n.fields, field{f.Name, f.Offset, child})
		n.words += child.words
		n.holds |= child.holds
		n.least, n.most = n.least+child.least, min(n.most+child.most, maxBlob)
		n.flat, n.raw, n.deep = n.flat && child.flat, n.raw && child.raw, n.deep || child.deep
	}
	n.raw = n.raw && filled == n.size
	return n, used, nil
}

func compileField(f reflect.StructField, parent *node, sc scope) (*node, option, error) {
	path := parent.path + "." + f.Name
	text, tagged := f.Tag.Lookup("net")
	if !tagged && looksLikeNetTag(string(f.Tag)) {
		return nil, 0, fmt.Errorf("%s: the tag `%s` is malformed; write it as `net:\"option,option\"`", path, f.Tag)
	}
	own, err := parseTags(text)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	if parent.tags.has(optRotation) && own.set != 0 {
		return nil, 0, fmt.Errorf("%s: the net option %s cannot single out part of a rotation; tag only the field that holds its four numbers",
			path, own.set)
	}
	if err := sc.allows(own, parent.typ); err != nil {
		return nil, 0, fmt.Errorf("%s: %w", path, err)
	}
	child, used, err := compile(f.Type, path, own.within(parent.tags), sc)
	if err != nil {
		return nil, 0, err
	}
	if own.has(optRotation) {
		if err := child.checkRotations(own, sc); err != nil {
			return nil, 0, fmt.Errorf("%s: %w", path, err)
		}
	}
	if idle := own.set &^ (used | optTo | optConst); idle != 0 {
		return nil, 0, fmt.Errorf("%s: the net option %s means nothing for a %s; %s", path, idle, f.Type, appliesTo(idle))
	}
	if own.to == ToOwner && sc.place == inGlobals && child.kind != kindTable {
		return nil, 0, fmt.Errorf("%s: a global field has no owner; move it into a Table's row, or use to=host", path)
	}
	return child, used, nil
}

// headerOf recognises a public Table, Events or Commands by its only field.
func headerOf(t reflect.Type) (header, bool) {
	if t.Kind() != reflect.Struct || t.NumField() != 1 || t.Field(0).Anonymous || t.Field(0).IsExported() {
		return nil, false
	}
	inner := t.Field(0).Type
	if inner.PkgPath() != reflect.TypeFor[ID]().PkgPath() {
		return nil, false
	}
	h, ok := reflect.New(inner).Interface().(header)
	return h, ok
}

func (n *node) compileHeader(h header, sc scope) (*node, option, error) {
	k, elem := h.describe()
	switch {
	case sc.place != inGlobals || sc.opaque:
		return nil, 0, fmt.Errorf("%s: a Table, Events or Commands cannot stand inside a row, a message or a slice; move it to the State", n.path)
	case n.tags.has(optConst):
		return nil, 0, fmt.Errorf("%s: a Table, Events or Commands cannot be const; use an array or a slice", n.path)
	case n.tags.has(optTo) && k != kindTable:
		return nil, 0, fmt.Errorf("%s: the net option to is for rows and global fields; to keep an event private, use EmitTo", n.path)
	}
	inner, used := scope{place: inRow, input: sc.input}, optRewind|optBy|optUnpredicted
	path := typePath(elem, n.path+"[]")
	if posts, ok := h.(postsHeader); ok {
		// The value alone first, so that an error names it as the game does.
		value := posts.valueType()
		inner.place, used, path = inEvent, 0, n.path+"[]"
		if _, _, err := compile(value, typePath(value, path), tags{}, inner); err != nil {
			return nil, 0, err
		}
		n.posts, n.tags = true, tags{set: optTo, to: ToHost}
	}
	switch k {
	case kindEvents:
		inner.place, used = inEvent, optUnreliable
	case kindCommands:
		inner.place, used = inCommand, optRate
	}
	var err error
	n.kind, n.holds = k, 1<<k
	n.elem, _, err = compile(elem, path, tags{}, inner)
	return n, used, err
}

// typePath names a struct after itself, and anything else after its field.
func typePath(t reflect.Type, fallback string) string {
	if t.Kind() == reflect.Struct && t.Name() != "" {
		return t.String()
	}
	return fallback
}
