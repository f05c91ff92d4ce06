package state

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"
)

// Form says how much of a value a Record holds.
type Form uint8

// A record without Exact holds fields at their wire precision. One without
// Owned holds zero for to=owner fields, and one without Hosted for to=host too.
const (
	Coarse Form = 0
	Exact  Form = 1
	Owned  Form = 2
	Hosted Form = 4
)

// Exact reports whether the form keeps every bit.
func (f Form) Exact() bool { return f&Exact != 0 }

func (f Form) audience() Audience {
	if f&Hosted != 0 {
		return ToHost
	}
	return Audience(f & Owned >> 1)
}

// Record is a value flattened for the wire. Its blobs never change, so records
// share them.
type Record struct {
	Words []int64
	Blobs []string
}

// Equal reports whether two records of one layout and form hold the same value.
func (r Record) Equal(o Record) bool {
	return slices.Equal(r.Words, o.Words) && slices.Equal(r.Blobs, o.Blobs)
}

// Set makes r a copy of o.
func (r Record) Set(o Record) {
	copy(r.Words, o.Words)
	copy(r.Blobs, o.Blobs)
}

// Clear makes r the zero value's record.
func (r Record) Clear() {
	clear(r.Words)
	clear(r.Blobs)
}

// Layout flattens values of one type into records. It has scratch memory, so
// one goroutine uses it.
type Layout struct {
	root      *node
	audience  Audience
	omitted   []field // that are for a narrower one
	words     []word
	rotations []rotation
	blobs     []blob
	paths     []string // of the words
	traits    []Trait  // of the words
	groups    []source // of each Trait.Group
	presses   []int    // the words tagged press
	holds     []int    // the words tagged held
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
			l.holds = append(l.holds, len(l.words))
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

// Records is a growable array of records of one layout, in two allocations.
type Records struct {
	words                 []int64
	blobs                 []string
	nWords, nBlobs, count int
}

// NewRecords makes count zero records.
func (l *Layout) NewRecords(count int) Records { return l.NewWideRecords(len(l.words), count) }

// NewWideRecords is NewRecords with so many words in each. The layout leaves
// those past its own to the caller.
func (l *Layout) NewWideRecords(words, count int) Records {
	r := Records{nWords: words, nBlobs: len(l.blobs)}
	r.Grow(count)
	return r
}

// Grow makes sure of at least count records, and keeps those that there are.
// Records taken before it may no longer be part of the array.
func (r *Records) Grow(count int) {
	if count > r.count {
		count = max(count, 2*r.count)
		r.words = append(make([]int64, 0, count*r.nWords), r.words...)[:count*r.nWords]
		r.blobs = append(make([]string, 0, count*r.nBlobs), r.blobs...)[:count*r.nBlobs]
		r.count = count
	}
}

// At returns record i, in place.
func (r *Records) At(i int) Record {
	return Record{r.words[i*r.nWords : (i+1)*r.nWords], r.blobs[i*r.nBlobs : (i+1)*r.nBlobs]}
}

// Words is At(i).Words.
func (r *Records) Words(i int) []int64 { return r.words[i*r.nWords : (i+1)*r.nWords] }

// HasBlobs reports whether the layout has any.
func (r *Records) HasBlobs() bool { return r.nBlobs > 0 }

// Part returns count records, starting at first, in place.
func (r *Records) Part(first, count int) Records {
	return Records{r.words[first*r.nWords:][:count*r.nWords], r.blobs[first*r.nBlobs:][:count*r.nBlobs], r.nWords, r.nBlobs, count}
}
