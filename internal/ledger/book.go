package ledger

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
)

const (
	// pageWords is about how many words a page has, unless one row has more.
	pageWords = 256
	// spareWords is how much a book keeps of ticks that nobody is known to need.
	spareWords = 512 << 10
)

// Entry is a row at one tick: its heading, its words and the tick at which it
// last changed. A stamped shape counts that tick among its words.
type Entry []int64

// Heading is the row's.
func (e Entry) Heading() codec.Heading {
	return codec.Heading{Owner: state.Player(e[0] >> 8), Jumps: uint8(e[0])}
}

// Follows reports whether the row has the same heading as in an earlier entry.
func (e Entry) Follows(earlier Entry) bool { return e[0] == earlier[0] }

// Words are the row's in a shape.
func (e Entry) Words(s *codec.Shape) []int64 { return e[1 : 1+s.Width] }

// Changed is a tick since which the row has been the same.
func (e Entry) Changed() uint64 { return uint64(e[len(e)-1]) }

// page is neighbouring slots. Ticks in which none of them changed share one.
type page struct {
	words []int64
	blobs []string
	born  uint64 // the tick that it was made for; zero if there is no page
}

// Book is a table's watched rows in one form, for each recent tick.
type Book struct {
	table          *Table
	form           state.Form
	stride, nBlobs int   // of a row
	shift          uint8 // from a slot to its page
	paced          bool  // rows may be held back

	frames   [][]page // by tick, in a ring; nil until a row is watched
	ticks    int
	oldest   uint64
	now      []page
	watchers []int32 // by slot
	busy     []int32 // by page: its watched slots
	pool     []page
	picks    []state.Pick // scratch
	pages    int          // in use

	digest digest
	reckoner
}

func (b *Book) start(t *Table, form state.Form, ticks, tickRate int) {
	s := t.Shape
	*b = Book{table: t, form: form, ticks: ticks, stride: s.Width + 2, nBlobs: s.Blobs}
	if s.Stamped() {
		b.stride, b.paced, b.reckoner = s.Width+1, !form.Exact(), newReckoner(tickRate)
	}
	if form == state.Coarse && !s.Stamped() && s.Blobs == 0 && s.Width > 0 && s.Width <= digestWords {
		b.digest = digest{rings: []ring{}, width: s.Width}
	}
	b.shift = uint8(bits.Len(uint(max(pageWords/(b.stride+2*b.nBlobs), 1))) - 1)
}

// Paced reports that a row's changes may be held back, so that each one counts.
func (b *Book) Paced() bool { return b.paced }

func (b *Book) frame(tick uint64) *[]page { return &b.frames[tick&uint64(len(b.frames)-1)] }

func (b *Book) place(slot Slot) int { return int(slot & (1<<(b.shift&31) - 1)) }

func (b *Book) entry(p *page, place int) Entry { return p.words[place*b.stride : (place+1)*b.stride] }

func (b *Book) blobs(p *page, place int) []string {
	return p.blobs[place*b.nBlobs : (place+1)*b.nBlobs]
}

// Now returns a watched row.
func (b *Book) Now(slot Slot) Entry { return b.entry(&b.now[slot>>(b.shift&31)], b.place(slot)) }

// At returns a row at a tick at which it was watched, or nil if that is
// forgotten. For a tick before Oldest, it must have been watched ever since.
func (b *Book) At(slot Slot, tick uint64) Entry {
	e := b.entry(&(*b.frame(max(tick, b.oldest)))[slot>>(b.shift&31)], b.place(slot))
	if e.Changed() > tick {
		return nil
	}
	return e
}

// Blobs returns those of a row that At has.
func (b *Book) Blobs(slot Slot, tick uint64) []string {
	return b.blobs(&(*b.frame(max(tick, b.oldest)))[slot>>b.shift], b.place(slot))
}

// PrefetchAt asks for the memory that At will read.
func (b *Book) PrefetchAt(slot Slot, tick uint64) {
	if frame, n := *b.frame(max(tick, b.oldest)), int(slot>>b.shift); n < len(frame) && frame[n].born != 0 {
		state.PrefetchAll(b.entry(&frame[n], b.place(slot)))
	}
}

// Oldest is the first tick that is not forgotten.
func (b *Book) Oldest() uint64 { return b.oldest }

// Watch has a row entered from this tick on, until as many calls of Unwatch.
func (b *Book) Watch(slot Slot) error {
	tick, n := b.table.tick, int(slot>>b.shift)
	if b.frames == nil {
		b.frames, b.oldest = make([][]page, b.ticks), tick
	}
	for len(b.busy) <= n {
		b.busy, b.watchers = append(b.busy, 0), append(b.watchers, make([]int32, 1<<b.shift)...)
		if b.digest.rings != nil {
			b.digest.rings = append(b.digest.rings, make([]ring, b.digest.width<<b.shift)...)
		}
		b.now = append(b.now, page{})
		*b.frame(tick) = b.now
	}
	if b.watchers[slot]++; b.watchers[slot] > 1 {
		return nil
	}
	b.busy[n]++
	p := &b.now[n]
	if shared := *p; shared.born != tick {
		*p = b.take()
		copy(p.words, shared.words)
		copy(p.blobs, shared.blobs)
	}
	e, blobs := b.entry(p, b.place(slot)), b.blobs(p, b.place(slot))
	clear(e)
	err := b.pack(slot, e, blobs, blobs)
	if d := &b.digest; d.rings != nil {
		d.start(slot, e, tick)
	}
	if e[len(e)-1] = int64(tick); b.paced {
		b.restart(slot, b.locate(slot), tick)
	}
	return err
}

// Unwatch undoes one Watch.
func (b *Book) Unwatch(slot Slot) {
	if b.watchers[slot]--; b.watchers[slot] == 0 {
		b.busy[slot>>b.shift]--
	}
}

func (b *Book) take() page {
	var p page
	if n := len(b.pool); n > 0 {
		p, b.pool = b.pool[n-1], b.pool[:n-1]
	} else {
		p = page{words: make([]int64, b.stride<<b.shift), blobs: make([]string, b.nBlobs<<b.shift)}
	}
	b.pages++
	p.born = b.table.tick
	return p
}

func (b *Book) give(p page) {
	clear(p.blobs)
	b.pool = append(b.pool, p)
	b.pages--
}

func (b *Book) pack(slot Slot, dst Entry, blobs, like []string) error {
	t := b.table
	i := int(t.rows[slot].index)
	dst[0] = headingWord(&t.Store.Meta()[i])
	return t.Shape.Layout.Pack(state.Record{Words: dst[1:], Blobs: blobs}, t.Store.Row(i), b.form, state.Record{Blobs: like})
}

func (b *Book) update(needed uint64, final bool) (err error) {
	if b.frames == nil {
		return nil
	}
	tick := b.table.tick
	for b.oldest+uint64(b.ticks) <= tick || b.oldest < min(needed, tick-1) && b.pages*b.stride<<b.shift > spareWords {
		b.forget()
	}
	b.now = append((*b.frame(tick))[:0], b.now...)
	*b.frame(tick) = b.now
	for n := range b.now {
		if b.busy[n] == 0 {
			b.now[n] = page{}
			continue
		}
		next := b.take()
		var changed bool
		if b.digest.rings != nil {
			changed = b.fillPlain(&next, n)
		} else {
			var failure error
			changed, failure = b.fill(&next, &b.now[n], Slot(n<<b.shift), final)
			err = cmp.Or(err, failure)
		}
		if changed {
			b.now[n] = next
		} else {
			b.give(next)
		}
	}
	return err
}

// forget drops the oldest tick, and the pages that the next does not share.
func (b *Book) forget() {
	old, next := *b.frame(b.oldest), *b.frame(b.oldest + 1)
	for n, p := range old {
		if p.born != 0 && p.born != next[n].born {
			b.give(p)
		}
	}
	b.oldest++
}

// fill enters the watched rows of the page that starts at a slot.
func (b *Book) fill(next, last *page, first Slot, final bool) (changed bool, err error) {
	tick := int64(b.table.tick)
	for place, watchers := range b.watchers[first:][:1<<b.shift] {
		if watchers == 0 {
			continue
		}
		slot := first + Slot(place)
		e, was := b.entry(next, place), b.entry(last, place)
		blobs, like := b.blobs(next, place), b.blobs(last, place)
		differs := false
		if !b.table.Gone(slot) {
			if failure := b.pack(slot, e, blobs, like); failure != nil {
				err = failure
			}
			if b.paced {
				differs = b.due(slot, e, was, slices.Equal(blobs, like), final)
			} else {
				differs = !slices.Equal(e[:len(e)-1], was[:len(e)-1]) || !slices.Equal(blobs, like)
			}
		}
		if differs {
			e[len(e)-1], changed = tick, true
		} else {
			copy(e, was)
			copy(blobs, like)
		}
	}
	return changed, err
}

// fillPlain is fill for page n of a book with a digest, whose rows are nothing but words.
func (b *Book) fillPlain(next *page, n int) bool {
	t, first, stride := b.table, n<<b.shift, b.stride
	if n+1 < len(b.now) && len(b.pool) > 0 {
		state.PrefetchAll(b.now[n+1].words)
		state.PrefetchAll(b.digest.rings[(first+1<<b.shift)*b.digest.width:][:b.digest.width<<b.shift])
		state.PrefetchAll(b.pool[len(b.pool)-1].words)
	}
	rows := t.rows[first:min(first+1<<b.shift, len(t.rows))]
	picks, count := slices.Grow(b.picks[:0], len(rows))[:len(rows)], 0
	for place, watchers := range b.watchers[first:][:len(rows)] {
		index := rows[place].index
		picks[count] = state.Pick{Index: index, Place: int32(place)}
		count += int(uint32(-watchers&^index) >> 31) // if it is watched and not gone, with no branch to mispredict
	}
	// A row that is gone keeps its last entry, and nothing reads one that is not watched.
	b.picks = picks[:count]
	copy(next.words, b.now[n].words)
	t.Store.PackCoarse(next.words[1:], stride, b.picks)
	return b.digest.enter(b.digest.rings[first*b.digest.width:], b.picks, t.Store.Meta(), next.words, b.now[n].words, t.tick)
}

func headingWord(m *state.Meta) int64 { return int64(m.Owner)<<8 | int64(m.Jumps) }
