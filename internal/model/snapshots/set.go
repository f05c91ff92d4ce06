package snapshots

import (
	"iter"
	"math/bits"
)

// set holds indexes, as bits.
type set []uint64

// cover makes room for the indexes below n.
func (s set) cover(n int) set {
	for 64*len(s) < n {
		s = append(s, 0)
	}
	return s
}

// word is the i-th 64 indexes, which may lie past the end.
func (s set) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func (s set) has(i int) bool { return s.word(i>>6)>>(i&63)&1 != 0 }
func (s set) add(i int)      { s[i>>6] |= 1 << (i & 63) }
func (s set) remove(i int)   { s[i>>6] &^= 1 << (i & 63) }

func (s set) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// all yields the indexes in order. The loop may remove the one that it is given.
func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(lowest(w, word)) {
					return
				}
			}
		}
	}
}

// lowest is the first index in a word of a set, which is not zero.
func lowest(w int, word uint64) int { return w<<6 | bits.TrailingZeros64(word) }
