package state

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"
)

// Layout flattens values of one type into records. It has scratch memory, so
// one goroutine uses it.
type Layout struct {
	root      *node
	audience  Audience
	omitted   []field // the fields that are for a narrower audience
	words     []word
	rotations []rotation
	blobs     []blob
	paths     []string // of the words
	traits    []Trait  // of the words
	groups    []source // of each Trait.Group
	presses   []int    // the words tagged press
	held      []int    // the words tagged held
	axes      []int    // the words tagged position
	zero      Record
	scratch   []byte
	patches   patches
}

// newLayout flattens the fields under root that are const, or those that are
// not, and that are for an audience.
func newLayout(root *node, constant bool, audience Audience) *Layout {
	l := &Layout{root: root, audience: audience}
	l.add(root, 0, constant)
	l.zero = l.NewRecord()
	return l
}

func (l *Layout) add(n *node, offset uintptr, constant bool) {
	switch {
	case n.kind.header() || n.size == 0 && n.holds&(1<<kindBinary) == 0:
	case n.kind == kindStruct:
		for _, f := range n.fields {
			l.add(f.node, offset+f.offset, constant)
		}
	case n.kind == kindArray && n.words <= maxArrayWords:
		for i := range n.length {
			l.add(n.elem, offset+uintptr(i)*n.elem.size, constant)
		}
	case n.constant != constant:
	case n.tags.to > l.audience:
		l.omitted = append(l.omitted, field{offset: offset, node: n})
	case n.kind.scalar():
		w := n.word
		w.offset = offset
		if w.set&optPress != 0 {
			l.presses = append(l.presses, len(l.words))
		}
		if w.set&optHeld != 0 {
			l.held = append(l.held, len(l.words))
		}
		if w.set&optPosition != 0 {
			l.axes = append(l.axes, len(l.words))
		}
		from := source{field: n}
		if w.set&optRotation != 0 {
			from.place = l.addToRotation(w, n.tags)
		}
		l.addTrait(from)
		l.words, l.paths = append(l.words, w), append(l.paths, n.path)
	default:
		l.addBlobs(n, offset)
	}
}

// NewRecord makes a record of the zero value.
func (l *Layout) NewRecord() Record {
	return Record{make([]int64, len(l.words)), make([]string, len(l.blobs))}
}

// Zero unpacks to the zero value in every form. It must not be changed.
func (l *Layout) Zero() Record { return l.zero }

// Pack flattens src into dst. Blobs equal to like's are shared with it, which
// spares an allocation; like may be dst. A blob that fails is left as like's.
func (l *Layout) Pack(dst Record, src Ref, f Form, like Record) error {
	audience := f.audience()
	packWords(dst.Words, l.words, src.p, f)
	for i := range l.rotations {
		if r := &l.rotations[i]; r.coarse(f) {
			r.coarsen(r.in(dst))
		}
	}
	var failed error
	for i := range l.blobs {
		b := &l.blobs[i]
		if b.node.tags.to > audience {
			dst.Blobs[i] = ""
			continue
		}
		data, err := b.encode(src.p, &l.scratch)
		switch {
		case err != nil || data == like.Blobs[i]:
			dst.Blobs[i], failed = like.Blobs[i], cmp.Or(failed, err)
		case b.node.kind == kindString:
			dst.Blobs[i] = data
		default:
			dst.Blobs[i] = strings.Clone(data)
		}
	}
	return failed
}

// Unpack sets dst from a record of the form f. Fields that the layout omits become zero.
func (l *Layout) Unpack(dst Ref, src Record, f Form) error {
	for _, secret := range l.omitted {
		secret.node.zero(unsafe.Add(dst.p, secret.offset))
	}
	unpackWords(dst.p, l.words, src.Words, f)
	for i := range l.rotations {
		l.rotations[i].unpack(dst.p, Sample{src, f})
	}
	return l.unpackBlobs(dst, src)
}

func (l *Layout) unpackBlobs(dst Ref, src Record) error {
	for i := range l.blobs {
		if err := l.blobs[i].decode(dst.p, src.Blobs[i], &l.scratch); err != nil {
			return err
		}
	}
	return nil
}

// check reports a field of v that could not be packed.
func (l *Layout) check(v Ref) error {
	for i := range l.blobs {
		if l.blobs[i].node.flat {
			continue
		}
		if _, err := l.blobs[i].encode(v.p, &l.scratch); err != nil {
			return err
		}
	}
	return nil
}

// Secretive reports that some field is tagged to=owner or to=host.
func (l *Layout) Secretive() bool {
	return slices.ContainsFunc(l.words, func(w word) bool { return w.to != ToAll }) ||
		slices.ContainsFunc(l.blobs, func(b blob) bool { return b.node.tags.to != ToAll })
}

// Largest is the most bytes in a value, up to maxBlob.
func (l *Layout) Largest() int { return int(l.root.most) }
