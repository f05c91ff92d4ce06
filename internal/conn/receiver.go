package conn

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// span is a part of the stream that has arrived ahead of a gap.
type span struct{ start, end uint64 }

// receiver is the incoming half of a reliable stream.
type receiver struct {
	limits  Limits
	buf     []byte
	base    uint64 // buf[0] is the stream's byte number base
	taken   uint64 // every byte before it has been delivered
	whole   uint64 // every byte before it has arrived
	spans   []span // in order, and apart
	scratch []byte
}

// held is how many bytes of unfinished messages have come.
func (in *receiver) held() int { return len(in.buf) - int(in.taken-in.base) }

// has reports whether a range, given the low bits of its offset, has all come before.
func (in *receiver) has(offset uint64, size int) bool {
	return Expand(offset, offsetBits, in.whole)+uint64(size) <= in.whole
}

// take stores a range that is new, and reports whether it is within bounds.
func (in *receiver) take(offset uint64, data []byte) bool {
	start := Expand(offset, offsetBits, in.whole)
	end := start + uint64(len(data))
	if len(data) == 0 || end > in.whole+uint64(in.limits.Window) || len(in.spans) > maxSegments {
		return false
	}
	if start < in.whole {
		data, start = data[in.whole-start:], in.whole
	}
	if size := int(end - in.base); size > len(in.buf) {
		in.buf = slices.Grow(in.buf, size-len(in.buf))[:size]
	}
	copy(in.buf[start-in.base:], data)
	in.mark(span{start, end})
	return true
}

func (in *receiver) mark(s span) {
	first := 0
	for first < len(in.spans) && in.spans[first].end < s.start {
		first++
	}
	last := first
	for ; last < len(in.spans) && in.spans[last].start <= s.end; last++ {
		s = span{min(s.start, in.spans[last].start), max(s.end, in.spans[last].end)}
	}
	if s.start == in.whole {
		in.whole, in.spans = s.end, slices.Delete(in.spans, first, last)
		return
	}
	in.spans = slices.Replace(in.spans, first, last, s)
}

// next returns the next whole message, or nil. It lasts until the next call.
func (in *receiver) next() (data []byte, isUpdate bool, err error) {
	ready := in.buf[in.taken-in.base : in.whole-in.base]
	header, width := binary.Uvarint(ready)
	if width < 0 || header>>flagBits > uint64(in.limits.Message) {
		return nil, false, fmt.Errorf("%w of %d bytes", ErrTooLarge, in.limits.Message)
	}
	end := width + int(header>>flagBits)
	if width == 0 || end > len(ready) {
		in.compact()
		return nil, false, nil
	}
	in.taken += uint64(end)
	if data = ready[width:end]; header&flagCompressed != 0 {
		data, err = expand(data, in.scratch, in.limits.Message)
		in.scratch = kept(data)
	}
	return data, header&flagUpdate != 0, err
}

// progress gives how much has come of the next message, and its size.
func (in *receiver) progress() (done, total int) {
	header, width := binary.Uvarint(in.buf[in.taken-in.base : in.whole-in.base])
	if width <= 0 {
		return 0, 0
	}
	total, done = int(header>>flagBits), int(in.whole-in.taken)-width
	for _, s := range in.spans {
		done += int(s.end - s.start)
	}
	return min(done, total), total
}

// compact drops what has been delivered, once that is most of the buffer.
func (in *receiver) compact() {
	done := int(in.taken - in.base)
	switch rest := in.buf[done:]; {
	case done < len(rest) || done == 0:
		return
	case cap(in.buf) > max(keptBuffer, 4*len(rest)):
		in.buf = slices.Clone(rest)
	default:
		in.buf = in.buf[:copy(in.buf, rest)]
	}
	in.base = in.taken
}
