package conn

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// span is a part of the stream that has arrived ahead of a gap.
type span struct{ start, end uint64 }

// receiver is the incoming half of the reliable stream.
type receiver struct {
	limits Limits
	buf    []byte
	base   uint64 // buf[0] is the stream's byte number base
	taken  uint64 // every byte before it has been delivered
	whole  uint64 // every byte before it has arrived
	spans  []span // in order, and apart
	piece  [transport.MaxPayload]byte
}

// read takes a packet's ranges, and reports whether there were any.
func (in *receiver) read(r *wire.Reader) (found bool) {
	if done := int(in.taken - in.base); done >= len(in.buf)/2 {
		in.buf, in.base = in.buf[:copy(in.buf, in.buf[done:])], in.taken
	}
	for r.Bool() {
		start := Expand(r.Bits(offsetBits), offsetBits, in.whole)
		data := in.piece[:r.Within(r.Wide(), len(in.piece))]
		r.Raw(data)
		end := start + uint64(len(data))
		if len(data) == 0 || end > in.whole+uint64(in.limits.Window) || len(in.spans) > maxSegments {
			r.Fail()
		}
		if found = true; !r.OK() || end <= in.whole {
			continue
		}
		if start < in.whole {
			data, start = data[in.whole-start:], in.whole
		}
		if size := int(end - in.base); size > len(in.buf) {
			in.buf = slices.Grow(in.buf, size-len(in.buf))[:size]
		}
		copy(in.buf[start-in.base:], data)
		in.mark(span{start, end})
	}
	return found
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

// next returns the next whole message, or nil. It lasts until the next read.
func (in *receiver) next() (data []byte, isUpdate bool, err error) {
	ready := in.buf[in.taken-in.base : in.whole-in.base]
	header, width := binary.Uvarint(ready)
	if width < 0 || header>>1 > uint64(in.limits.Message) {
		return nil, false, fmt.Errorf("%w of %d bytes", ErrTooLarge, in.limits.Message)
	}
	end := width + int(header>>1)
	if width == 0 || end > len(ready) {
		return nil, false, nil
	}
	in.taken += uint64(end)
	return ready[width:end], header&1 != 0, nil
}
