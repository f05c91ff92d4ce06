package snapshots

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// feed is what a host has sent one client.
type feed struct {
	history history
	globals track
	tables  []feedTable

	joinedAt    uint64
	welcomed    uint64        // the connection's mark after the welcome
	sent, acked uint64        // ticks of the newest snapshots
	gap         time.Duration // the usual time between snapshots

	news    bulletin // reliable
	rumours bulletin // unreliable
	batches uint64   // messages of news so far
}

type feedTable struct {
	tracks  trackList
	indexes uint32   // given out so far
	free    []uint32 // and taken back
}

func newFeed(p *state.Plan, t timing, tick uint64) feed {
	return feed{
		history: newHistory(t), tables: make([]feedTable, len(p.Tables)), joinedAt: tick,
		news: bulletin{tick: tick}, rumours: bulletin{first: tick, tick: tick},
	}
}

func (g *guest) snapshotDue() bool {
	h := g.host
	switch {
	case !g.playing() || h.world.Tick-g.sent < g.interval:
		return false
	case !g.conn.Reached(g.welcomed):
		return false // a snapshot means nothing before the welcome
	case g.off&sametick.AdaptRate == 0 && h.world.Tick-g.sent < h.timing.snapshotInterval(g.conn.RTT()):
		return false
	}
	return g.conn.Ready(h.now)
}

// sendSnapshot sends the present tick. The last of a match has no budget and
// cannot be lost.
func (g *guest) sendSnapshot(last bool) error {
	h, b := g.host, &g.host.builder
	tick := h.world.Tick
	if g.flushNews(); !g.playing() {
		return nil
	}
	w := &h.out
	w.Reset()
	w.Bits(tick, tickBits)
	w.Uint(tick - g.acked)
	g.inputs.writeReport(w, tick)
	w.Bits(g.commands.done, commandBits)
	w.Bits(g.batches, batchBits)
	if g.sent != 0 && tick-g.sent > max(g.interval, h.timing.ticks(time.Second)) {
		g.rumours.bits.Reset() // they are from before an outage
	}
	if w.Bool(g.rumours.bits.Len() > 0) {
		w.Uint(tick - g.rumours.first)
		g.rumours.moveTo(w)
	}
	g.rumours.first, g.rumours.tick = tick, tick
	if err := g.writeGlobals(w); err != nil {
		return err
	}
	if err := b.gather(g); err != nil {
		return err
	}
	if !last {
		b.choose(g.conn.Budget()*8 - w.Len())
	}
	*g.history.entry(tick) = historyEntry{tick: tick, complete: b.write(w, g)}
	if g.sent != 0 {
		g.gap += (min(time.Duration(tick-g.sent)*h.timing.tick, time.Second) - g.gap) / 8
	}
	g.sent = tick
	h.stats.SnapshotBytes += int64(len(w.Bytes()))
	h.stats.RowsUpToDate += int64(b.upToDate)
	if last {
		g.checkSent(g.conn.UpdateReliably(tick, w.Bytes()))
	} else {
		g.checkSent(g.conn.Update(h.now, tick, w.Bytes()))
	}
	return nil
}

func (g *guest) writeGlobals(w *wire.Writer) error {
	h, t := g.host, &g.globals
	l := h.world.Plan.Globals
	if h.packed != h.world.Tick {
		if err := l.Pack(h.globals, h.world.Root(), state.Exact, h.globals); err != nil {
			return err
		}
		h.packed = h.world.Tick
	}
	g.advance(t, h.world.Tick)
	t.reserve(l)
	*t.heading(t.count) = heading{tick: h.world.Tick, form: state.Exact}
	t.record(t.count).Set(h.globals)
	if w.Bool(g.needs(t)) {
		g.writeSample(w, t, l)
		g.keep(t)
	}
	return nil
}

// advance notes which of a track's samples have arrived, and drops those that
// nothing after the tick keep needs.
func (f *feed) advance(t *track, keep uint64) {
	for i, known := t.count-1, t.baseline; i >= 0 && t.heading(i).tick > known; i-- {
		if s := t.heading(i); f.history.received(s.tick) {
			s.received, t.baseline = true, max(t.baseline, s.tick)
		}
	}
	t.prune(keep)
}

// repeats reports whether the reserved sample says nothing new.
func (t *track) repeats() bool {
	next := t.heading(t.count)
	return t.count > 0 && next.continues(t.newest()) &&
		(next.presence != present || t.record(t.count).Equal(t.record(t.count-1)))
}

// needs reports whether the client may lack the reserved sample's value. Once
// any sample with that value has arrived, a row at rest costs nothing.
func (g *guest) needs(t *track) bool {
	if t.heading(t.count).presence == present && g.off&sametick.SendDeltas != 0 {
		return true
	}
	return t.baseline < t.changedAt || !t.repeats()
}

// keep adds the reserved sample to its track, as it has been sent.
func (f *feed) keep(t *track) {
	next := t.heading(t.count)
	if !t.repeats() {
		t.changedAt = next.tick
	}
	if next.presence != present {
		t.absentAt = next.tick
	}
	t.priority = 0
	t.push(f.history.samples)
}

// writeSample encodes the reserved sample against the best baseline.
func (g *guest) writeSample(w *wire.Writer, t *track, l *state.Layout) {
	next, base := t.heading(t.count), -1
	if t.baseline > t.absentAt && g.off&sametick.SendDeltas == 0 {
		base = t.find(t.baseline)
	}
	if base >= 0 && !next.continues(t.heading(base)) {
		base = -1
	}
	switch {
	case w.Bool(base >= 0 && t.baseline == g.acked):
	case base >= 0:
		w.Bits(rowOlderBaseline, 2)
		w.Wide(next.tick - t.baseline)
	case next.presence == hidden:
		w.Bits(rowHidden, 2)
		return
	case next.presence == removed:
		w.Bits(rowRemoved, 2)
		return
	default:
		w.Bits(rowWhole, 2)
		t.id.Write(w)
		w.Wide(uint64(next.owner))
		w.Uint(uint64(next.jumps))
		w.Bits(uint64(next.form), 2)
		l.WriteDelta(w, t.record(t.count), l.Zero())
		return
	}
	l.WriteDelta(w, t.record(t.count), t.record(base))
}
