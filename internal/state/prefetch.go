package state

import "unsafe"

// Prefetch asks the processor to start loading *v, and does not wait. A loop
// over thousands of clients finds each one out of the cache, and would otherwise
// wait for its memory one line at a time.
func Prefetch[T any](v *T) { prefetch(unsafe.Pointer(v), unsafe.Sizeof(*v)) }

// PrefetchAll is Prefetch for the elements of s.
func PrefetchAll[T any](s []T) {
	if len(s) > 0 {
		prefetch(unsafe.Pointer(&s[0]), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
}

// Prefetch is PrefetchAll for the records' words.
func (r *Records) Prefetch() { PrefetchAll(r.words) }

// PrefetchRows is Prefetch for some rows of s, which each have so many elements.
// An index may be out of range.
func PrefetchRows[T any](s []T, length int, indexes []uint32) {
	if len(s) > 0 && len(indexes) > 0 {
		prefetchRows(unsafe.Pointer(&s[0]), uintptr(length)*unsafe.Sizeof(s[0]), &indexes[0], len(indexes))
	}
}
