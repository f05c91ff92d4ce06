package snapshots

import (
	"iter"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

const (
	// maxClaimedRows is how many rows one client moves itself. For the rest, what the
	// host's Step does goes through the same checks.
	maxClaimedRows = 4
	// A packet has the claims of the ticks since the last, and of spareClaims
	// before them in case that was lost, up to maxClaimedTicks.
	spareClaims     = 2
	maxClaimedTicks = 8
	rebukeBits      = 8
)

// claim is where a client says that one of its rows is after a tick.
type claim struct {
	id    state.ID
	place state.Place
}

// claimed yields the rows of a frame that the client moves, by table and number.
func (c *Client) claimed(f *frame) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		count := 0
		for table, policy := range c.format.policies {
			for row, m := range f.tables[table].rows {
				if policy.OwnerSpeed == 0 || m.Owner != c.player {
					continue
				}
				if count++; count > maxClaimedRows || !yield(table, row) {
					return
				}
			}
		}
	}
}

// keepPlaces gives the rows that the client moves the positions that it had for
// them, in place of the host's, which are only its own claims come back late.
func (c *Client) keepPlaces(truth, own *frame) {
	for table, row := range c.claimed(truth) {
		theirs, ours, l := &truth.tables[table], &own.tables[table], c.format.shapes[table].Layout
		if i, ok := ours.find(theirs.rows[row].ID); ok && ours.rows[i] == theirs.rows[row] {
			l.SetPlaceIn(theirs.records.At(row), l.PlaceIn(ours.records.At(i)))
		}
	}
}

// writeClaims follows the inputs, of which so many are new.
func (c *Client) writeClaims(w *wire.Writer, fresh uint64) {
	p := &c.predictor
	if !w.Bool(p.head != 0) {
		return
	}
	count := min(fresh+spareClaims, maxClaimedTicks, model.Minus(p.head, p.base))
	for count > 0 && p.frame(p.head+1-count).tick != p.head+1-count {
		count--
	}
	w.Bits(p.rebukes, rebukeBits)
	w.Uint(count)
	w.Int(int64(c.inputs.newest - p.head))
	var last [maxClaimedRows]claim
	for tick := p.head + 1 - count; tick <= p.head; tick++ {
		f, n := p.frame(tick), 0
		for table, row := range c.claimed(f) {
			t, l := &f.tables[table], c.format.shapes[table].Layout
			next := claim{t.rows[row].ID, l.PlaceIn(t.records.At(row))}
			if w.Bool(true); w.Bool(next.id != last[n].id) {
				next.id.Write(w)
			}
			for axis := range l.Axes() {
				w.Delta(next.place[axis] - last[n].place[axis])
			}
			last[n] = next
			n++
		}
		w.Bool(false)
	}
}

// readClaims takes what writeClaims wrote after the input of the tick newest.
func (g *guest) readClaims(r *wire.Reader, newest uint64) {
	m, h := &g.movement, g.host
	if !r.Bool() {
		m.claimed = m.claimed[:0]
		return
	}
	m.heard = h.Live.Tick
	current := r.Bits(rebukeBits) == g.rebukes&(1<<rebukeBits-1)
	count := uint64(r.Within(r.Uint(), maxClaimedTicks))
	head := newest - uint64(r.Int())
	// Claims for old ticks would let a row that has stood still spend all that time at once.
	stale := model.Minus(h.Live.Tick, h.timing.Ticks(inputLife))
	var last [maxClaimedRows]claim
	for n := range count {
		tick := head + 1 - count + n
		fresh := current && tick > max(m.received, stale) && tick <= h.Live.Tick+h.timing.Ticks(maxPrediction)
		for m.claimed = m.claimed[:0]; r.Bool(); {
			c := &last[r.Within(uint64(len(m.claimed)), maxClaimedRows-1)]
			if r.Bool() {
				c.id = state.ReadID(r)
			}
			table := r.Within(uint64(state.TableOf(c.id)), len(h.format.policies)-1)
			if !r.OK() || h.format.policies[table].OwnerSpeed == 0 {
				r.Fail()
				return
			}
			for axis := range h.format.shapes[table].Layout.Axes() {
				c.place[axis] += r.Delta()
			}
			if m.claimed = append(m.claimed, c.id); fresh && len(m.waiting) < maxClaimedRows*h.timing.ring(maxPrediction) {
				m.waiting = append(m.waiting, waitingClaim{*c, tick, max(tick, h.Live.Tick+1+g.inputs.hold)})
			}
		}
		if fresh {
			m.received = tick
		}
	}
}
