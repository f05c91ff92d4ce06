package matching

import "math/bits"

// none is what a search of a set gives when it finds nothing.
const none = -1

// set holds indexes, and finds the neighbours of one quickly however sparse it is.
type set struct {
	words []uint64
	used  []uint64 // a bit for each word that is not zero
}

// emptySets returns count sets for indexes up to and including n, in the memory of old.
func emptySets(old []set, count, n int) []set {
	sets := resized(old, count)
	for i := range sets {
		s := &sets[i]
		s.words, s.used = resized(s.words, n>>6+1), resized(s.used, n>>12+1)
		clear(s.words)
		clear(s.used)
	}
	return sets
}

func (s *set) has(i int) bool { return s.words[i>>6]>>(i&63)&1 != 0 }

func (s *set) add(i int) {
	s.words[i>>6] |= 1 << (i & 63)
	s.used[i>>12] |= 1 << (i >> 6 & 63)
}

func (s *set) remove(i int) {
	if s.words[i>>6] &^= 1 << (i & 63); s.words[i>>6] == 0 {
		s.used[i>>12] &^= 1 << (i >> 6 & 63)
	}
}

// above returns the least member that is greater than i.
func (s *set) above(i int) int {
	if w := s.words[i>>6] & (^uint64(1) << (i & 63)); w != 0 {
		return i&^63 + bits.TrailingZeros64(w)
	}
	mask := ^uint64(1) << (i >> 6 & 63)
	for u := i >> 12; u < len(s.used); u, mask = u+1, ^uint64(0) {
		if w := s.used[u] & mask; w != 0 {
			word := u<<6 + bits.TrailingZeros64(w)
			return word<<6 + bits.TrailingZeros64(s.words[word])
		}
	}
	return none
}

// below returns the greatest member that is less than i.
func (s *set) below(i int) int {
	if w := s.words[i>>6] & (1<<(i&63) - 1); w != 0 {
		return i&^63 + bits.Len64(w) - 1
	}
	mask := uint64(1)<<(i>>6&63) - 1
	for u := i >> 12; u >= 0; u, mask = u-1, ^uint64(0) {
		if w := s.used[u] & mask; w != 0 {
			word := u<<6 + bits.Len64(w) - 1
			return word<<6 + bits.Len64(s.words[word]) - 1
		}
	}
	return none
}
