package inputs

import (
	"errors"
	"math"
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// inquiry is a client's side of a desync; see inquest for the host's. The client
// plays on in its own State until it has the host's.
type inquiry struct {
	// expected has the host's running hash on the ticks that are not yet final here.
	expected []sums
	// trail has copies of the last final States, while the host's is awaited.
	trail   []*model.World
	in, out parcel
	whole   bool // all of in has come
	// truth and chain are the host's State and running hash, once they have been read from in.
	truth *model.World
	chain uint64
}

func (q *inquiry) expect(tick, chain uint64) {
	const most = 1 << 16
	q.expected = append(q.expected[:min(len(q.expected), most)], sums{tick: tick, chain: chain})
}

// before counts the expected hashes of the ticks before one, which a resync has skipped.
func (q *inquiry) before(tick uint64) (n int) {
	for n < len(q.expected) && q.expected[n].tick < tick {
		n++
	}
	return n
}

// needs is the tick after which the script must be kept.
func (q *inquiry) needs() uint64 {
	if q.trail == nil {
		return math.MaxUint64
	}
	return q.trail[0].Tick
}

// check compares a frame that has become final with the host's. A guess is never checked.
func (q *inquiry) check(c *Client, f *frame) {
	q.expected = slices.Delete(q.expected, 0, q.before(f.Tick))
	if len(q.expected) == 0 || q.expected[0].tick > f.Tick {
		return
	}
	host := q.expected[0]
	q.expected = slices.Delete(q.expected, 0, 1)
	if host.chain != f.chain&(1<<chainBits-1) {
		q.open(c, f)
	}
}

// open reports a desync by the final frame, unless one is being looked into.
func (q *inquiry) open(c *Client, f *frame) {
	if q.trail != nil || len(q.out) > 0 {
		return
	}
	c.Counts.Desyncs++
	frames := c.timeline.frames[:f.Tick-c.timeline.frames[0].Tick+1]
	frames = frames[max(len(frames)-maxTrail, 0):]
	w := c.Message(msgDesync)
	w.Wide(frames[0].Tick)
	w.Wide(uint64(len(frames)))
	for _, past := range frames {
		w.Bits(past.hash, 64)
		q.trail = append(q.trail, c.Config.Rules.NewWorld(state.Deciding))
		c.Fail(q.trail[len(q.trail)-1].CopyFrom(past.World.World))
	}
	c.Fail(c.Conn.Send(w.Bytes()))
}

// conclude gives what is known of a desync that the end of the session has cut short.
func (q *inquiry) conclude(c *Client) {
	if q.trail != nil {
		c.Desync = model.Explain(nil, q.trail[len(q.trail)-1].World, c.Player(), false)
	}
}

// hear takes a piece of the host's State.
func (q *inquiry) hear(r *wire.Reader) (err error) {
	if q.trail == nil || q.whole {
		return errors.New("a State came that was not asked for")
	}
	q.whole, err = q.in.gather(r, session.Downstream.Message)
	return err
}

func (q *inquiry) tend(c *Client) {
	if q.whole {
		c.Fail(q.resolve(c))
	}
	if c.Err == nil {
		c.Fail(q.out.feed(c.Conn, &c.Out))
	}
}

// resolve explains the desync, and takes the host's State, once its tick is final here.
func (q *inquiry) resolve(c *Client) error {
	t, r := &c.timeline, wire.NewReader(q.in)
	if q.truth == nil {
		q.truth, q.chain = c.Config.Rules.NewWorld(state.Deciding), r.Bits(64)
		if err := q.truth.ReadState(&r); err != nil || q.truth.Tick < q.trail[0].Tick {
			return model.Because(model.ErrProtocol, "the server's State is malformed")
		}
	}
	truth := q.truth
	if truth.Tick > c.script.closed || truth.Tick > t.final && !t.at(t.final).Ended {
		return nil
	}
	own := q.recall(c, truth.Tick)
	c.Out.Reset()
	if c.Out.Bool(own != nil) && (own.WriteState(&c.Out, truth.World) != nil || len(c.Out.Bytes()) > evidenceLimit(len(q.in))) {
		c.Out.Reset()
		c.Out.Bool(false)
	}
	c.Desync = model.Explain(truth.World, inner(own), c.Player(), false)
	restart := t.take(c)
	restart.chain = q.chain
	*q = inquiry{expected: q.expected, out: slices.Clone(c.Out.Bytes())}
	err := restart.CopyFrom(truth.World)
	c.events.rewind(t.final)
	t.restart(restart)
	return err
}

// recall returns a copy of the client's own State on a final tick, or nil if that is lost.
func (q *inquiry) recall(c *Client, tick uint64) *model.World {
	t, last := &c.timeline, q.trail[len(q.trail)-1]
	switch {
	case tick <= last.Tick:
		return q.trail[tick-q.trail[0].Tick]
	case tick > t.final:
	case tick >= t.frames[0].Tick:
		if last.CopyFrom(t.at(tick).World.World) == nil {
			return last
		}
	case tick <= last.Tick+c.timing.Ticks(archiveLife):
		if t.stage.rerun(last, &c.script, tick) == nil {
			return last
		}
	}
	return nil
}

// inner unwraps a World that may be nil.
func inner(w *model.World) *state.World {
	if w == nil {
		return nil
	}
	return w.World
}
