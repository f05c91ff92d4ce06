package state

import (
	"slices"

	"github.com/sametick/sametick/internal/wire"
)

// groupSize is how many words share one "changed" bit, in a record that has
// more than two groups of them.
const groupSize = 8

// WriteDelta encodes r as its difference from base, which has the same form.
func (l *Layout) WriteDelta(w *wire.Writer, r, base Record) {
	grouped := len(l.words) > 2*groupSize
	for start := 0; start < len(l.words); start += groupSize {
		end := min(start+groupSize, len(l.words))
		if grouped && !w.Bool(!slices.Equal(r.Words[start:end], base.Words[start:end])) {
			continue
		}
		for i := start; i < end; i++ {
			v, was := r.Words[i], base.Words[i]
			switch l.words[i].kind {
			case kindBool:
				w.Bool(v != 0)
			case kindEntity:
				if w.Bool(v != was) {
					ID(v).Write(w)
				}
			default:
				w.Delta(v - was)
			}
		}
	}
	l.WriteBlobs(w, r.Blobs, base.Blobs)
}

// WriteBlobs is the part of WriteDelta that follows the words.
func (l *Layout) WriteBlobs(w *wire.Writer, blobs, base []string) {
	for i, data := range blobs {
		if w.Bool(data != base[i]) {
			writePatch(w, data, base[i])
		}
	}
}

// ReadDelta decodes into dst what WriteDelta wrote against base. Blobs equal
// to like's are shared with it. Either may be dst.
func (l *Layout) ReadDelta(r *wire.Reader, dst, base, like Record) {
	grouped := len(l.words) > 2*groupSize
	for start := 0; start < len(l.words); start += groupSize {
		end := min(start+groupSize, len(l.words))
		if grouped && !r.Bool() {
			copy(dst.Words[start:end], base.Words[start:end])
			continue
		}
		for i := start; i < end; i++ {
			v := base.Words[i]
			switch l.words[i].kind {
			case kindBool:
				v = int64(r.Bits(1))
			case kindEntity:
				if r.Bool() {
					v = int64(ReadID(r))
				}
			default:
				v += r.Delta()
			}
			dst.Words[i] = v
		}
	}
	l.ReadBlobs(r, dst.Blobs, base.Blobs, like.Blobs)
}

// ReadBlobs is the part of ReadDelta that follows the words.
func (l *Layout) ReadBlobs(r *wire.Reader, dst, base, like []string) {
	for i, data := range base {
		if r.Bool() {
			l.scratch = readPatch(r, l.scratch, data, int(l.blobs[i].node.most))
			if data = like[i]; r.OK() && data != string(l.scratch) {
				data = string(l.scratch)
			}
		}
		dst[i] = data
	}
}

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
