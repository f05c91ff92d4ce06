package conn

import (
	"fmt"
	"slices"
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
	// maxSegment leaves a segment room to be sent again under the longest header.
	maxSegment = UpdateRoom
	// minStreamRoom keeps reliable data moving on the slowest link.
	minStreamRoom = 256

	// Small segments ride again in every packet until they are acknowledged,
	// which costs a few bytes and saves a round trip after a loss. If no packet
	// is going anyway, they get this many of their own, the first soon and the
	// others further apart, in case losses come in bursts.
	ownRepeats     = 4
	firstRepeatGap = 4 * time.Millisecond
	repeatGap      = 15 * time.Millisecond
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
type run struct {
	first  uint32
	count  uint16
	stream uint8
}

// endsBefore reports whether a segment would extend the packet's last run. The
// runs before firstRun are other streams'.
func (p *sentPacket) endsBefore(firstRun uint8, segment uint32) bool {
	return p.nRuns > firstRun && p.runs[p.nRuns-1].first+uint32(p.runs[p.nRuns-1].count) == segment
}

// sender is the outgoing half of a reliable stream.
type sender struct {
	limits   Limits
	buf      []byte
	start    int    // buf[start] is the stream's byte number acked
	acked    uint64 // every byte before it has arrived
	cut      uint64 // every byte before it is in a segment
	segments []segment
	// Large messages wait apart, where a broadcast's recipients share them, and
	// enter buf a little at a time. So do any that come after them.
	backlog [][]byte
	behind  int    // their bytes
	dropped uint32 // segments that have left the front of the list
}

func (s *sender) waiting() int { return len(s.buf) - s.start + s.behind }
func (s *sender) end() uint64  { return s.acked + uint64(s.waiting()) }
func (s *sender) unsent() int  { return int(s.end() - s.cut) }

// queue adds a message. So many bytes of other streams count towards the limit.
func (s *sender) queue(f *Frame, others int) error {
	if f.size > s.limits.Message {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, f.size, s.limits.Message)
	}
	if s.waiting()+others > s.limits.Queue {
		return fmt.Errorf("%w: over %d bytes", ErrOverloaded, s.limits.Queue)
	}
	switch {
	case f.shared():
		s.backlog, s.behind = append(s.backlog, f.bytes), s.behind+len(f.bytes)
	case s.behind > 0:
		s.backlog, s.behind = append(s.backlog, slices.Clone(f.bytes)), s.behind+len(f.bytes)
	default:
		s.append(f.bytes)
	}
	return nil
}

func (s *sender) append(data []byte) {
	if s.start >= len(s.buf)/2 {
		s.buf, s.start = s.buf[:copy(s.buf, s.buf[s.start:])], 0
	}
	s.buf = append(s.buf, data...)
}

// refill moves the backlog into buf until that has a packet's worth unsent.
func (s *sender) refill() {
	for s.behind > 0 && s.unsent()-s.behind < maxSegment {
		n := min(len(s.backlog[0]), keptBuffer/4)
		s.append(s.backlog[0][:n])
		if s.backlog[0], s.behind = s.backlog[0][n:], s.behind-n; len(s.backlog[0]) == 0 {
			s.backlog[0], s.backlog = nil, s.backlog[1:]
		}
	}
}

// loseAll makes every segment due, as the packets that had them are forgotten.
func (s *sender) loseAll() {
	for i := range s.segments {
		s.segments[i].packet = 0
	}
}

// wantsRepeat reports whether the newest segment has at most size bytes, and is due a packet of its own.
func (s *sender) wantsRepeat(now time.Duration, size int) bool {
	if len(s.segments) == 0 {
		return false
	}
	g, gap := &s.segments[len(s.segments)-1], repeatGap
	if g.sends == 1 {
		gap = firstRepeatGap
	}
	return !g.acked && g.size <= size && g.sends <= ownRepeats && now-g.at >= gap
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

// write adds lost, repeated and new segments to a packet, as the stream id.
// It starts none once allowed bytes are used.
func (s *sender) write(b *builder, id uint8, allowed int) {
	p := b.packet
	firstRun := p.nRuns
	add := func(i int) {
		g, number := &s.segments[i], s.dropped+uint32(i)
		cost := g.size
		extends := p.endsBefore(firstRun, number)
		if !extends {
			cost += rangeHeader
		}
		if cost > b.room || !extends && p.nRuns == maxRuns {
			return
		}
		if !extends {
			p.runs[p.nRuns] = run{first: number, stream: id}
			p.nRuns++
		}
		p.runs[p.nRuns-1].count++
		b.room, allowed = b.room-cost, allowed-cost
		g.packet, g.at = p.number, p.at
		if g.sends++; g.sends == 1 {
			b.fresh += g.size
		} else {
			b.again += g.size
		}
	}
	// The newest have had the fewest chances, so they are the ones to repeat.
	repeated := len(s.segments)
	for ; repeated > 0; repeated-- {
		if g := &s.segments[repeated-1]; !g.acked {
			if g.size > b.repeats {
				break
			}
			b.repeats -= g.size
		}
	}
	for i := 0; i < len(s.segments) && allowed > 0; i++ {
		switch g := &s.segments[i]; {
		case g.lost(p.at, b.log, b.timeout):
			add(i)
		case i >= repeated && !g.acked && g.at < p.at:
			allowed += g.size // repeats have a cap of their own
			add(i)
		}
	}
	s.refill()
	extends := p.endsBefore(firstRun, s.dropped+uint32(len(s.segments)))
	if size := min(s.fresh(), min(b.room, allowed, maxSegment)-rangeHeader); size > 0 && (extends || p.nRuns < maxRuns) {
		s.segments = append(s.segments, segment{start: s.cut, size: size})
		s.cut += uint64(size)
		add(len(s.segments) - 1)
	}
	s.writeRuns(b.bits, p.runs[firstRun:p.nRuns])
}

// writeRuns writes each run as one range of the stream.
func (s *sender) writeRuns(w *wire.Writer, runs []run) {
	for _, r := range runs {
		first, last := s.segments[r.first-s.dropped], s.segments[r.first+uint32(r.count)-1-s.dropped]
		from, size := s.start+int(first.start-s.acked), int(last.start-first.start)+last.size
		w.Bool(true)
		w.Bits(itemRange, 1)
		w.Uint(uint64(r.stream))
		w.Bits(first.start, offsetBits)
		w.Wide(uint64(size))
		wire.Raw(w, s.buf[from:from+size])
	}
}

// acknowledge marks a run as arrived, and returns how many bytes that frees.
func (s *sender) acknowledge(r run) int {
	for n := range uint32(r.count) {
		if i := r.first + n - s.dropped; i < uint32(len(s.segments)) {
			s.segments[i].acked = true
		}
	}
	done, freed := 0, 0
	for ; done < len(s.segments) && s.segments[done].acked; done++ {
		freed += s.segments[done].size
	}
	if done > 0 {
		s.segments = s.segments[:copy(s.segments, s.segments[done:])]
		s.dropped, s.start, s.acked = s.dropped+uint32(done), s.start+freed, s.acked+uint64(freed)
	}
	if s.waiting() == 0 {
		s.buf, s.start = kept(s.buf), 0
	}
	return freed
}
