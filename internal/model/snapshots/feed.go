package snapshots

import (
	"math"
	"math/bits"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/spatial"
)

const (
	// A client's odds learn from every snapshot that they can at first, and then
	// from one in lessonGap ticks, since learning takes time.
	earlyLessons = 32
	lessonGap    = 16
)

// feed is what a host has sent one client.
type feed struct {
	tables     []feedTable // and last, the global fields
	viewpoints []spatial.Point

	memos memos
	// Ticks of the newest snapshots: sent, and no longer on its way.
	sent, answered uint64
	acked          acks
	blind          uint64        // the connection's count, when a snapshot last arrived
	gap            time.Duration // the usual time between snapshots
	rowBits        int           // the usual cost of a row

	models           codec.Models
	model            uint64 // the one in use
	lesson, lessons  uint64 // the tick of the last snapshot that learnt, and how many have
	learning         bool   // the snapshot being built does
	joinedAt         uint64
	news             bulletin // reliable
	rumours          bulletin // unreliable
	batches, rebukes uint64   // messages of news, and corrections of movement, so far

	history history // if a table rewinds
}

func (h *Host) newFeed() feed {
	tick := h.Live.Tick
	f := feed{models: codec.NewModels(h.format.model), joinedAt: tick, news: bulletin{tick: tick}, rumours: bulletin{first: tick, tick: tick}}
	for _, t := range h.tables {
		table := feedTable{hostTable: t}
		if t.horizon > 0 {
			table.log = make([]logEntry, ringFor(t.horizon))
		}
		if t.horizon > 0 && f.history.entries == nil {
			f.history = newHistory(h.timing, h.format)
		}
		f.tables = append(f.tables, table)
	}
	return f
}

func (g *guest) snapshotDue() bool {
	h := g.host
	switch {
	case !g.Playing() || g.Absent():
		return false
	case g.sent == 0:
		return true
	case h.Live.Tick-g.sent < g.Interval && g.sent != g.joinedAt: // a join ends with the second
		return false
	case g.off&sametick.AdaptRate == 0 && h.Live.Tick-g.sent < h.timing.snapshotInterval(g.Conn.RTT()):
		return false
	}
	return g.Conn.Ready(h.Now)
}

// sendSnapshot sends the present tick. A player's first snapshot, which follows
// their welcome, and the last of a match, have no budget and cannot be lost.
func (g *guest) sendSnapshot(last bool) error {
	h, b := g.host, &g.host.builder
	tick, first := h.Live.Tick, g.sent == 0
	if g.flushNews(); !g.Playing() {
		return nil
	}
	if !first && tick-g.sent > max(g.Interval, h.timing.Ticks(time.Second)) {
		g.rumours.bits.Reset() // they are from before an outage
	}
	g.settle()
	if err := b.gather(g, last); err != nil {
		return err
	}
	m := g.memos.next(tick)
	g.learning = g.lesson <= g.answered && (g.lessons < earlyLessons || tick-g.lesson >= lessonGap)
	reach := 2*(tick-g.acked[0]) + 3*h.timing.Ticks(g.gap) + 4
	switch room := g.Conn.Room(g.gap); {
	case first || last:
		g.encode(m)
	case b.fit(g, m, 8*(room-2)):
		g.Conn.WantMore(g.gap)
		reach = math.MaxUint64
	}
	if !first {
		h.reach = max(h.reach, min(reach, h.timing.Ticks(baselineLife)))
	}
	data := b.Finish()
	g.commit(m)
	h.Counts.SnapshotBytes += int64(len(data))
	h.Counts.RowsUpToDate += int64(b.visible)
	if !first && !last {
		b.Sent()
		g.CheckSent(g.Conn.Update(h.Now, tick, data))
		return nil
	}
	if g.CheckSent(g.Conn.UpdateReliably(tick, data)); first {
		g.Conn.ChannelsAfter, h.JoinSize = g.Conn.Mark(), len(data)
		g.flushNews()
	}
	return nil
}

// encode writes the snapshot of a memo, and can be done again, unless that is the first.
func (g *guest) encode(m *memo) {
	b, baseline := &g.host.builder, g.memos.baseline(g.acked[0])
	if b.Start(g.Conn.Meter); g.sent == 0 {
		g.writeWelcome(b.Plain())
	}
	b.Learn, b.Model = g.learning, g.models.Open(g.model, g.learning)
	b.Plain().Bits(g.model, 1)
	b.Plain().Bool(g.learning)
	// The client's newest snapshot is no older than the acknowledged one.
	age := m.tick - g.acked[0]
	b.Uint(&b.Model[oddsAge], age-1)
	b.Plain().Bits(m.tick, uint(bits.Len64(age-1)))

	var reports bool
	m.counters = counters{g.commands.done, g.batches, g.rebukes}
	if m.report, reports = g.inputs.report(m.tick); !reports {
		m.report = baseline.report
	}
	var flags uint
	for i, set := range [...]bool{!reports, m.counters != baseline.counters, g.rumours.bits.Len() > 0, baseline == &noMemo} {
		if set {
			flags |= 1 << i
		}
	}
	b.Symbol(&b.Model[oddsFlags], flags)
	b.Uint(&b.Model[oddsApplied], m.tick-g.inputs.last.tick)
	if reports {
		b.Int(&b.Model[oddsTightest], m.ahead-baseline.ahead)
		b.Int(&b.Model[oddsSlack], m.slack-baseline.slack)
	}
	if flags&flagCounters != 0 {
		b.Uint(&b.Model[oddsCounter], m.commands-baseline.commands)
		b.Uint(&b.Model[oddsCounter], m.batches-baseline.batches)
		b.Uint(&b.Model[oddsCounter], m.rebukes-baseline.rebukes)
	}
	if flags&flagRumours != 0 {
		b.Plain().Uint(m.tick - g.rumours.first)
		g.rumours.write(b.Plain())
	}
	b.Rows()
	b.encode(g, baseline)
}

// commit notes that the snapshot of a memo is sent as it was last encoded.
func (g *guest) commit(m *memo) {
	h, tick := g.host, m.tick
	complete := h.builder.commit(g, m)
	if g.history.entries != nil {
		*g.history.entry(tick) = historyEntry{tick: tick, complete: complete}
	}
	if g.learning {
		g.lesson, g.lessons = tick, g.lessons+1
	}
	if g.sent > g.joinedAt {
		g.gap += (min(time.Duration(tick-g.sent)*h.timing.Tick, time.Second) - g.gap) / 8
	}
	g.memos.push()
	g.rumours.bits.Reset()
	g.sent, g.rumours.first, g.rumours.tick, g.inputs.tightest = tick, tick, tick, 0
}
