package state

import "slices"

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

// Sample is a record with its form.
type Sample struct {
	Record
	Form Form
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
