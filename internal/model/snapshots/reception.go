package snapshots

import (
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Delivered implements session.Side.
func (c *Client) Delivered(tag uint64) { c.inputs.delivered(tag) }

// Told implements session.Side.
func (c *Client) Told(kind uint64, r *wire.Reader) error {
	if kind != msgNews {
		return session.OutOfPlace(kind)
	}
	c.newsTick = c.readNews(r, c.newsTick, &c.events.reliable)
	c.batches++
	if c.awaited.tick != 0 && c.batches >= c.awaited.batches {
		c.events.complete, c.awaited.tick = max(c.events.complete, c.awaited.tick), 0
	}
	return r.Err()
}

// Arrived implements session.Side.
func (c *Client) Arrived(data []byte, at time.Duration) error {
	rep := &c.replica
	d, first := wire.NewDecoder(data), c.player == 0
	if first {
		if err := c.readWelcome(&d.Plain); err != nil {
			return err
		}
	}
	rep.Decoder.Decoder = d
	r, previous := &rep.Plain, rep.newest
	model := r.Bits(1)
	rep.Learn = r.Bool()
	rep.Model = rep.models.Open(model, rep.Learn)
	age := rep.Uint(&rep.Model[oddsAge]) + 1
	width := uint(bits.Len64(age - 1))
	tick := previous + 1 + (r.Bits(width)-previous-1)&(1<<width-1)
	if tick <= previous || tick > state.MaxTick || age > tick || tick-age > previous || tick-age < rep.acked {
		return errors.New("a snapshot is out of place")
	}
	rep.acked = tick - age
	stale := max(len(rep.memos.list)-c.timing.inFlight(), 0)
	for stale < len(rep.memos.list) && rep.memos.list[stale].tick < rep.acked {
		stale++
	}
	rep.memos.drop(stale)
	m := rep.memos.next(tick)
	baseline, applied := c.readHeader(m)
	if first || !c.Config.Thrift.SkipRows {
		rep.read(baseline, m)
	} else {
		rep.newest = tick
	}
	rep.memos.push()
	rep.history.entry(tick).applied = applied
	c.readCounters(tick, m.counters)
	// The first may have been long on its way, so it says nothing of the link's delay.
	if !first {
		c.viewer.arrived(c, previous, at)
		c.Counts.Snapshots++
	}
	c.sound = r.OK()
	return r.Err()
}

// readHeader returns the snapshot's baseline, and the newest input that it includes.
func (c *Client) readHeader(m *memo) (baseline *memo, applied uint64) {
	rep := &c.replica
	flags, baseline := rep.Symbol(&rep.Model[oddsFlags]), &noMemo
	if flags&flagNoBaseline == 0 {
		if baseline = rep.memos.baseline(rep.acked); baseline == &noMemo {
			rep.Plain.Fail()
		}
	}
	applied = m.tick - rep.Uint(&rep.Model[oddsApplied])
	if m.counters, m.report = baseline.counters, baseline.report; flags&flagNoReport == 0 {
		m.ahead += rep.Int(&rep.Model[oddsTightest])
		m.slack += rep.Int(&rep.Model[oddsSlack])
		c.inputs.report(c, m.tick+uint64(m.ahead), time.Duration(m.slack)*slackUnit)
	}
	if flags&flagCounters != 0 {
		m.commands += rep.Uint(&rep.Model[oddsCounter])
		m.batches += rep.Uint(&rep.Model[oddsCounter])
		m.rebukes += rep.Uint(&rep.Model[oddsCounter])
	}
	if flags&flagRumours != 0 {
		c.readNews(&rep.Plain, m.tick-rep.Plain.Uint(), &c.events.unreliable)
	}
	return baseline, applied
}

func (c *Client) readCounters(tick uint64, host counters) {
	q := &c.commands
	for done := c.replica.Plain.Within(host.commands-q.done, len(q.list)); done > 0; done-- {
		q.pop()
		c.Ran(c.player)
	}
	c.events.postpone(q.done, tick)
	if c.rebukes = host.rebukes; host.batches <= c.batches {
		c.events.complete = tick
	} else if c.awaited.tick == 0 {
		c.awaited.tick, c.awaited.batches = tick, host.batches
	}
}

// readNews takes items whose ticks step from tick, and returns the last one's.
func (c *Client) readNews(r *wire.Reader, tick uint64, into *confirmations) uint64 {
	players := &c.predictor.world.Players
	for r.Bool() {
		tick += r.Uint()
		kind := r.Within(r.Uint(), newsEvent+len(c.events.Fields)-1)
		if kind >= newsEvent {
			c.events.read(r, kind-newsEvent, tick, into)
			continue
		}
		p := state.Player(r.Wide())
		switch i, known := slices.BinarySearch(*players, p); {
		case kind == newsLeft && known:
			*players = slices.Delete(*players, i, i+1)
		case kind == newsJoined && !known && len(*players) < state.Slots:
			*players = slices.Insert(*players, i, p)
		}
	}
	return tick
}
