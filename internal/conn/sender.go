package conn

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/wire"
)

const (
	// offsetBits tells apart the places within two windows of the stream.
	offsetBits = 22
	// rangeHeader is the most bytes that stand before a range's own.
	rangeHeader = 6
	maxRuns     = 4
	// maxSegments bounds the pieces on the way, and so the receiver's gaps.
	maxSegments = 1024

	// Small segments are sent again in the packets that follow, without waiting
	// to learn of a loss, which costs a few bytes and saves a round trip.
	repeats     = 2
	repeatBytes = 96 // in one packet
)

// segment is a piece of the stream that is always sent whole.
type segment struct {
	start  uint64
	size   int
	sends  int
	packet uint64 // the last that carried it
	at     time.Duration
	acked  bool
}

// run is neighbouring segments in one packet, by the low bits of their number.
type run struct{ first, count uint32 }

// sender is the outgoing half of the reliable stream. A message is its length,
// doubled and plus one for an update, and then its bytes.
type sender struct {
	limits   Limits
	buf      []byte
	start    int    // buf[start] is the stream's byte number acked
	acked    uint64 // every byte before it has arrived
	cut      uint64 // every byte before it is in a segment
	segments []segment
	dropped  uint32 // segments that have left the front of the list
}

func (s *sender) end() uint64 { return s.acked + uint64(len(s.buf)-s.start) }
func (s *sender) unsent() int { return int(s.end() - s.cut) }

func (s *sender) queue(message []byte, isUpdate bool) error {
	if len(message) > s.limits.Message {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(message), s.limits.Message)
	}
	if len(s.buf)-s.start > s.limits.Queue {
		return fmt.Errorf("%w: over %d bytes", ErrOverloaded, s.limits.Queue)
	}
	if s.start >= len(s.buf)/2 {
		s.buf, s.start = s.buf[:copy(s.buf, s.buf[s.start:])], 0
	}
	header := uint64(len(message)) << 1
	if isUpdate {
		header |= 1
	}
	s.buf = append(binary.AppendUvarint(s.buf, header), message...)
	return nil
}

func (g *segment) lost(now time.Duration, log *sentLog, timeout time.Duration) bool {
	return !g.acked && (g.packet <= log.acked || now-g.at >= timeout)
}

// fresh is how many bytes may go into new segments.
func (s *sender) fresh() int {
	if len(s.segments) >= maxSegments {
		return 0
	}
	return min(s.unsent(), s.limits.Window-int(s.cut-s.acked))
}

// due is how many bytes should be sent now.
func (s *sender) due(now time.Duration, log *sentLog, timeout time.Duration) int {
	due := s.fresh()
	for i := 0; i < len(s.segments) && due < UpdateRoom; i++ {
		if g := &s.segments[i]; g.lost(now, log, timeout) {
			due += g.size
		}
	}
	return due
}

// write adds lost, repeated and new segments to the packet p. New ones keep
// within pace bytes, and all within room.
func (s *sender) write(w *wire.Writer, p *sentPacket, log *sentLog, room, pace int, timeout time.Duration) {
	add := func(i int) bool {
		g, number := &s.segments[i], s.dropped+uint32(i)
		cost := g.size
		extends := p.nRuns > 0 && p.runs[p.nRuns-1].first+p.runs[p.nRuns-1].count == number
		if !extends {
			cost += rangeHeader
		}
		if cost > room || !extends && p.nRuns == maxRuns {
			return false
		}
		if !extends {
			p.runs[p.nRuns] = run{first: number}
			p.nRuns++
		}
		p.runs[p.nRuns-1].count++
		room, pace = room-cost, pace-cost
		g.packet, g.at = p.number, p.at
		g.sends++
		return true
	}
	spare := repeatBytes
	for i := 0; i < len(s.segments) && pace > 0; i++ {
		switch g := &s.segments[i]; {
		case g.lost(p.at, log, timeout):
			add(i)
		case !g.acked && g.sends <= repeats && g.size <= spare && g.at < p.at && add(i):
			spare -= g.size
		}
	}
	if size := min(s.fresh(), min(room, pace, maxSegment)-rangeHeader); size > 0 && p.nRuns < maxRuns {
		s.segments = append(s.segments, segment{start: s.cut, size: size})
		s.cut += uint64(size)
		add(len(s.segments) - 1)
	}
	for _, r := range p.runs[:p.nRuns] {
		first, last := s.segments[r.first-s.dropped], s.segments[r.first+r.count-1-s.dropped]
		from, size := s.start+int(first.start-s.acked), int(last.start-first.start)+last.size
		w.Bool(true)
		w.Bits(first.start, offsetBits)
		w.Wide(uint64(size))
		wire.Raw(w, s.buf[from:from+size])
	}
}

// maxSegment leaves a segment room to be sent again under the longest header.
const maxSegment = UpdateRoom

func (s *sender) acknowledge(p *sentPacket) {
	for _, r := range p.runs[:p.nRuns] {
		for n := range r.count {
			if i := r.first + n - s.dropped; i < uint32(len(s.segments)) {
				s.segments[i].acked = true
			}
		}
	}
	done := 0
	for ; done < len(s.segments) && s.segments[done].acked; done++ {
		s.start += s.segments[done].size
		s.acked += uint64(s.segments[done].size)
	}
	if done > 0 {
		s.segments = s.segments[:copy(s.segments, s.segments[done:])]
		s.dropped += uint32(done)
	}
}
