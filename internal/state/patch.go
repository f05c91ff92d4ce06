package state

import (
	"slices"
	"unsafe"

	"github.com/sametick/sametick/internal/wire"
)

// minSkip is the shortest run of unchanged bytes that is worth skipping.
const minSkip = 3

// writePatch encodes data as its length and the runs in which it differs from
// base, which counts as followed by zeros.
func writePatch(w *wire.Writer, data, base string) {
	w.Wide(uint64(len(data)))
	for at := 0; ; {
		start := nextDifference(data, base, at)
		if !w.Bool(start < len(data)) {
			return
		}
		end := start + 1
		for i := end; i < len(data) && i-end < minSkip; i++ {
			if data[i] != byteOrZero(base, i) {
				end = i + 1
			}
		}
		w.Uint(uint64(start - at))
		w.Uint(uint64(end - start - 1))
		wire.Raw(w, data[start:end])
		at = end
	}
}

func nextDifference(data, base string, at int) int {
	const stride = 64
	for both := min(len(data), len(base)); at+stride <= both && data[at:at+stride] == base[at:at+stride]; {
		at += stride
	}
	for at < len(data) && data[at] == byteOrZero(base, at) {
		at++
	}
	return at
}

func byteOrZero(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func readPatch(r *wire.Reader, out []byte, base string, limit int) []byte {
	size := r.Within(r.Wide(), limit)
	out = slices.Grow(out[:0], size)[:size]
	clear(out[copy(out, base):])
	for at := 0; r.Bool(); {
		at += r.Within(r.Uint(), size-at)
		count := r.Within(r.Uint(), size-at-1) + 1
		if !r.OK() {
			break
		}
		r.Raw(out[at : at+count])
		at += count
	}
	return out
}

// patches remembers the last few patches of large blobs, since a host writes
// the same one for each client that has the same baseline.
type patches struct {
	recent [8]struct {
		data, base string // held, so that no other string can take their memory
		bits       wire.Writer
	}
	next int
}

func (p *patches) find(data, base string) *wire.Writer {
	for i := range p.recent {
		if e := &p.recent[i]; identical(e.data, data) && identical(e.base, base) {
			return &e.bits
		}
	}
	return nil
}

func (p *patches) add(data, base string) *wire.Writer {
	e := &p.recent[p.next]
	p.next = (p.next + 1) % len(p.recent)
	e.data, e.base = data, base
	e.bits.Reset()
	writePatch(&e.bits, data, base)
	return &e.bits
}

// identical reports that two strings are equal, without reading them.
func identical(a, b string) bool {
	return len(a) == len(b) && (a == "" || unsafe.StringData(a) == unsafe.StringData(b))
}
