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

// maxFlaggedBlobs is the most blobs that each have a "changed" bit. A record
// with more lists those that changed.
const maxFlaggedBlobs = 4

// WriteBlobs is the part of WriteDelta that follows the words.
func (l *Layout) WriteBlobs(w *wire.Writer, blobs, base []string) {
	listed, next := len(blobs) > maxFlaggedBlobs, 0
	for i, data := range blobs {
		changed, patch := l.compare(data, base[i])
		if !changed {
			if !listed {
				w.Bool(false)
			}
			continue
		}
		if w.Bool(true); listed {
			w.Uint(uint64(i - next))
			next = i + 1
		}
		if patch != nil {
			w.Copy(patch.Bytes(), 0, patch.Len())
		} else {
			writePatch(w, data, base[i])
		}
	}
	if listed {
		w.Bool(false)
	}
}

// compare also gives the patch, if the blob is large enough to remember it.
func (l *Layout) compare(data, base string) (changed bool, patch *wire.Writer) {
	switch {
	case identical(data, base):
		return false, nil
	case len(data) < chunkSize/2:
		return data != base, nil
	}
	if patch = l.patches.find(data, base); patch == nil && data != base {
		patch = l.patches.add(data, base)
	}
	return patch != nil, patch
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
	if len(base) <= maxFlaggedBlobs {
		for i, data := range base {
			if r.Bool() {
				data = l.readBlob(r, i, data, like[i])
			}
			dst[i] = data
		}
		return
	}
	next := 0
	for r.Bool() {
		i := next + r.Within(r.Uint(), len(base)-next-1)
		if !r.OK() {
			break
		}
		copy(dst[next:i], base[next:i])
		dst[i], next = l.readBlob(r, i, base[i], like[i]), i+1
	}
	copy(dst[next:], base[next:])
}

func (l *Layout) readBlob(r *wire.Reader, i int, base, like string) string {
	l.scratch = readPatch(r, l.scratch, base, int(l.blobs[i].node.most))
	if !r.OK() || like == string(l.scratch) {
		return like
	}
	return string(l.scratch)
}
