package inputs

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/wire"
)

// tape is a peer's entries in order, encoded once for all who read them. A
// position on it counts bits.
type tape struct {
	bits, spare wire.Writer
	start       uint64 // the position of the first that is kept
}

func (t *tape) end() uint64 { return t.start + uint64(t.bits.Len()) }

// entry starts an entry of a kind, and returns where to write the rest.
func (t *tape) entry(kind uint64) *wire.Writer {
	t.bits.Bool(true)
	t.bits.Uint(kind)
	return &t.bits
}

// since writes the entries from a position on, and an end mark.
func (t *tape) since(w *wire.Writer, from uint64) {
	w.Copy(t.bits.Bytes(), int(from-t.start), int(t.end()-from))
	w.Bool(false)
}

// trim may forget what lies before a position.
func (t *tape) trim(keep uint64) {
	if spent := int(keep - t.start); spent > 8<<10 && spent > t.bits.Len()/2 {
		t.spare.Reset()
		t.spare.Copy(t.bits.Bytes(), spent, t.bits.Len()-spent)
		t.bits, t.spare, t.start = t.spare, t.bits, keep
	}
}

// Widths of the numbers that travel as their low bits, when the reader is known to be near.
const (
	nearBits, farBits = 8, 16 // of a position
	tickBits          = 5
	tagTickBits       = 20
)

const (
	// Up to this many bits, or this many updates' worth, are repeated in every
	// update until they are acknowledged. More go by the reliable stream.
	alwaysRepeated, repeatedUpdates = 512, 4
	// maxUnsent is how many bits may wait on the tape for a link that has no room.
	maxUnsent = 2 << 13
)

// cursor is how far a tape has been sent on one connection. With the entries
// goes a tick, which says how far they are complete, and then a mark of the
// sender's own.
//
// An update always starts at what has been acknowledged, and a message where
// that or the last message ended, so the reader never meets a gap.
type cursor struct {
	conn *conn.Conn
	open bool // the reader has had its opening, and knows where the tape starts

	acked, sent place
	handed      place     // where the last message ended
	receipts    []receipt // of those messages
	usual       uint64    // the fresh bits in an update, smoothed
	size        int       // the bytes in a message, likewise
	last        time.Duration
}

type place struct{ position, tick uint64 }

type receipt struct {
	mark uint64
	place
}

func (p place) tag() uint64 { return (p.position+1)<<tagTickBits | p.tick&(1<<tagTickBits-1) }

// begin sends an opening, after which the reader stands at a place.
func (c *cursor) begin(at place, opening []byte) error {
	c.acked, c.sent, c.handed = at, at, at
	return c.conn.UpdateReliably(at.tag(), opening)
}

// delivered takes the tag of an update that has arrived.
func (c *cursor) delivered(tag uint64) {
	c.open = true
	c.reach(place{tag>>tagTickBits - 1, c.sent.tick - (c.sent.tick-tag)&(1<<tagTickBits-1)})
}

func (c *cursor) reach(p place) {
	c.acked = place{max(c.acked.position, p.position), max(c.acked.tick, p.tick)}
}

func (c *cursor) settle() {
	done := 0
	for ; done < len(c.receipts) && c.conn.Reached(c.receipts[done].mark); done++ {
		c.reach(c.receipts[done].place)
	}
	c.receipts = slices.Delete(c.receipts, 0, done)
}

// needs is the oldest position that may yet be sent.
func (c *cursor) needs() uint64 {
	return max(c.acked.position, model.Minus(c.handed.position, 8*conn.UpdateRoom))
}

// overdue reports that the reader may lack something, and that the update that
// should have followed the last has not.
func (c *cursor) overdue(now, interval time.Duration, t *tape, tick uint64) bool {
	if interval > 51*time.Millisecond && c.sent == (place{t.end(), tick}) {
		interval = 33 * time.Millisecond // at a slow tick rate, a loss must not cost a whole tick
	}
	c.settle()
	return now-c.last >= interval*3/2 && c.acked != place{t.end(), tick}
}

// send sends what the reader may lack, if the link has room. It reports whether it did.
func (c *cursor) send(now time.Duration, w *wire.Writer, t *tape, tick uint64, mark *wire.Writer) (bool, error) {
	if !c.open || !c.conn.Ready(now) {
		return false, nil
	}
	c.settle()
	here, unacked := place{t.end(), tick}, t.end()-c.acked.position
	c.usual = (7*c.usual + min(here.position-c.sent.position, 8*conn.UpdateRoom) + 4) / 8
	c.last = now
	if room := 8*c.conn.Budget() - mark.Len(); int(unacked) > room-128 || unacked > max(alwaysRepeated, repeatedUpdates*c.usual) {
		var err error
		if here != c.sent || c.handed.position < here.position {
			err = c.hand(w, t, tick, mark)
		}
		if c.conn.Repeats = 0; c.conn.Lossy() {
			// That is two copies more, and another for each further tenth that is lost.
			c.conn.Repeats = min(int(float64(c.size+2)*(2.2+10*c.conn.Loss())), c.conn.Budget()/2)
		}
		_ = c.conn.Update(now, 0, nil) // only a large one can fail
		return true, err
	}
	w.Reset()
	if w.Bool(unacked > 0) {
		if w.Bool(unacked < 1<<nearBits) {
			w.Bits(c.acked.position, nearBits)
		} else {
			w.Bits(c.acked.position, farBits)
		}
		t.since(w, c.acked.position)
	}
	if w.Bool(tick-c.acked.tick < 1<<tickBits) {
		w.Bits(tick, tickBits)
	} else {
		w.Wide(tick)
	}
	w.Copy(mark.Bytes(), 0, mark.Len())
	c.sent = here
	return true, c.conn.Update(now, here.tag(), w.Bytes())
}

// backlogged reports that the tape should be handed over, whatever the state of the link.
func (c *cursor) backlogged(t *tape) bool {
	return t.end()-max(c.acked.position, c.handed.position) > maxUnsent
}

// hand gives the reliable stream all that the reader may lack.
func (c *cursor) hand(w *wire.Writer, t *tape, tick uint64, mark *wire.Writer) error {
	from, here := max(c.acked.position, c.handed.position), place{t.end(), tick}
	w.Reset()
	w.Bits(msgTape, 8)
	w.Uint(from - c.handed.position)
	w.Wide(here.position - from)
	w.Uint(tick - c.handed.tick)
	t.since(w, from)
	w.Copy(mark.Bytes(), 0, mark.Len())
	err := c.conn.Send(w.Bytes())
	const maxReceipts = 256
	c.receipts = append(c.receipts[:min(len(c.receipts), maxReceipts-1)], receipt{c.conn.Mark(), here})
	c.sent, c.handed, c.size = here, here, (3*c.size+w.Len()/8+2)/4
	return err
}

// entries acts on a tape's entries as they are read. It fails the reader if one is wrong.
type entries interface {
	entry(kind uint64, r *wire.Reader)
}

// playback is how far a tape has been read.
type playback struct {
	place
	handed      place // where the last message ended
	wire.Reader       // of the present update or message
}

// begin sets where the reader stands after its opening.
func (p *playback) begin(at place) { p.place, p.handed = at, at }

// update reads an update's new entries, and its tick. The mark follows.
func (p *playback) update(data []byte, into entries) {
	p.Reader = wire.NewReader(data)
	if p.Bool() {
		width := uint(farBits)
		if p.Bool() {
			width = nearBits
		}
		p.read((p.position-p.Bits(width))&(1<<width-1), into)
	}
	if p.Bool() {
		p.reach(p.tick + (p.Bits(tickBits)-p.tick)&(1<<tickBits-1))
	} else {
		p.reach(p.Wide())
	}
}

// message is update for one that cursor.hand sent. It reports false if updates
// have overtaken it, and then there is no mark to read.
func (p *playback) message(r *wire.Reader, into entries) bool {
	p.Reader = *r
	from := p.handed.position + p.Uint()
	if p.handed = (place{from + p.Wide(), p.handed.tick + p.Uint()}); from > p.position {
		p.Fail()
	}
	if !p.OK() || p.handed.position < p.position || p.handed.tick < p.tick {
		return false
	}
	p.read(p.position-from, into)
	p.reach(p.handed.tick)
	return true
}

func (p *playback) read(known uint64, into entries) {
	for skip := p.Within(known, p.Left()); skip > 0; skip -= 56 {
		p.Bits(uint(min(skip, 56)))
	}
	for left := p.Left(); p.Bool(); left = p.Left() {
		into.entry(p.Uint(), &p.Reader)
		p.position += uint64(left - p.Left())
	}
}

func (p *playback) reach(tick uint64) {
	if tick < p.tick || tick > maxTick {
		p.Fail()
	}
	if p.OK() {
		p.tick = tick
	}
}
