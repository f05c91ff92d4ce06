package snapshots

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

const (
	// maxCatchUp is the longest stall after which a client still gives an input
	// for every tick. After a longer one, play resumes at the present.
	maxCatchUp = 250 * time.Millisecond
	// maxStall is how much time a host may lose before its clients take back
	// the inputs that they have given and start afresh, instead of slowing down.
	maxStall = 300 * time.Millisecond
	// frameJitter is how much earlier than its View an input without a press may say that it was given. An
	// even step from the last costs one bit in every packet that repeats it, and real frames are never even.
	frameJitter = 3 * time.Millisecond
	// An update's tag is its run above its newest tick.
	runShift = 40
)

// inputSender turns a player's frames into one input for each tick, on a clock
// that runs just far enough ahead of the host's, and sends them.
type inputSender struct {
	layout  *state.Layout
	moments bool
	given   inputRing

	// The clock is the local time plus offset, and reads the match time of the
	// tick that is being given.
	offset time.Duration
	needed model.Delay // the offsets at which inputs would have come with no time to spare

	// Ticks: the first of an unbroken run of inputs, and the newest given,
	// sent and acknowledged.
	first, newest, sent, acked uint64
	run                        uint64 // counts fresh starts

	pad        model.Pad
	latchedSaw moment // a shot goes with the view of its press
}

func newInputSender(p *state.Plan, f *format, t timing) inputSender {
	return inputSender{layout: p.Input, moments: f.moments, given: newInputRing(p.Input, t.ring(maxPrediction)), pad: model.NewPad(p.Input)}
}

// report takes the host's word that an input came with slack to spare. What it
// learns does not depend on how the clock has moved since, so the clock cannot hunt.
func (s *inputSender) report(c *Client, tick uint64, slack time.Duration) {
	given, _ := s.given.slot(tick)
	if given.tick != tick || tick == 0 || c.Config.Lies.Unsteered || slack.Abs() > time.Hour {
		return
	}
	needed := given.at - slack
	// No link delivers an input before the snapshots' own time. If one seems to, the host has stalled.
	if needed < c.viewer.freshest()-maxStall-c.timing.Tick || slack > maxPrediction+c.timing.Tick {
		s.startAfresh(c)
		return
	}
	s.needed.Add(needed, c.Now)
}

// startAfresh takes back the inputs that were given for ticks which the host has yet to reach.
func (s *inputSender) startAfresh(c *Client) {
	clear(s.given.stamps)
	s.needed.Reset()
	s.newest, s.sent, s.acked = 0, 0, 0
	s.run++
	c.startAfresh()
}

// delivered takes the tag of an update that has arrived.
func (s *inputSender) delivered(tag uint64) {
	if tag>>runShift == s.run {
		s.acked = max(s.acked, tag&(1<<runShift-1))
	}
}

// target is the offset that the clock should have.
func (s *inputSender) target(c *Client) time.Duration {
	tick, rtt := c.timing.Tick, c.Conn.RTT()
	interval := time.Duration(c.timing.inputInterval(rtt)) * tick
	caution := s.needed.Doubt(interval + 4*c.Conn.Jitter() + 10*time.Millisecond)
	switch {
	case !c.On(sametick.SyncClock):
		return c.viewer.freshest() + tick
	case !s.needed.Known():
		return c.viewer.freshest() + rtt + interval + tick + caution
	}
	// A frame can come up to a tick later than usual against the clock.
	return s.needed.Usual() + s.needed.Spread() + caution + min(tick, 17*time.Millisecond) + time.Millisecond
}

// give takes a frame's input, and gives one for each tick that has come due.
func (s *inputSender) give(c *Client, input state.Ref, elapsed time.Duration) {
	saw := c.viewer.moment
	if c.Config.Behind != nil {
		saw.time = model.Minus(saw.time, c.timing.subticks(c.Config.Behind()))
	}
	if s.pad.Take(input) {
		s.latchedSaw = saw
	}
	target := s.target(c)
	if s.newest == 0 {
		s.offset = target
	} else if !c.Config.Lies.Unsteered {
		s.offset = inputSteering.steer(s.offset, target, elapsed)
	}
	due := uint64(max(c.Now+s.offset, 0) / c.timing.Tick)
	if due > s.newest+c.timing.Ticks(maxCatchUp) || s.newest == 0 && due > 0 {
		s.first, s.newest = due, due-1
	}
	for s.newest < due {
		s.newest++
		c.Counts.Ticks++
		last, _ := s.given.slot(s.newest - 1)
		slot, record := s.given.slot(s.newest)
		*slot = stamp{s.newest, saw, s.offset}
		if s.pad.Give(record) {
			slot.saw = s.latchedSaw
		} else if even := last.saw.time + subticks; last.tick == s.newest-1 && slot.saw.time-even <= c.timing.subticks(frameJitter) {
			slot.saw.time = even
		}
		if c.Config.Lies.Forge(record); c.Config.Lies.Backdate > 0 {
			back := c.timing.Ticks(c.Config.Lies.Backdate)
			slot.saw = moment{time: model.Minus(c.viewer.moment.time, back*subticks), newest: model.Minus(c.viewer.moment.newest, back)}
		}
	}
}

// fraction is how far the clock is past the newest input's tick, in subticks.
func (s *inputSender) fraction(c *Client) uint64 {
	if c.Config.Lies.Unblended {
		return subticks
	}
	return min(model.Minus(c.timing.subticks(max(c.Now+s.offset, 0)), s.newest*subticks), subticks)
}

// send sends every input that the host may lack, if it is time to.
func (s *inputSender) send(c *Client) {
	interval := c.timing.inputInterval(c.Conn.RTT())
	if !c.On(sametick.AdaptRate) {
		interval = 1
	}
	if s.newest < s.sent+interval || !c.Conn.Ready(c.Now) {
		return
	}
	known := s.acked
	if !c.On(sametick.RepeatInputs) {
		known = s.sent
	}
	count := min(s.newest-max(known, s.first-1), c.timing.Ticks(inputLife))
	// On a link too slow for them all, the oldest are the least use, unless they hold a press.
	needed := min(s.newest-s.sent, count)
	for back := needed; back < count; back++ {
		if _, record := s.given.slot(s.newest - back); s.layout.Pressed(record) {
			needed = back + 1
		}
	}
	for s.encode(c, count); count > needed && c.Out.Len() > 8*c.Conn.Budget(); s.encode(c, count) {
		count = max(count*3/4, needed)
	}
	for ; c.Out.Len() > 8*conn.UpdateRoom && count > 1; s.encode(c, count) {
		count = count * 3 / 4
	}
	s.sent = s.newest
	c.Fail(c.Conn.Update(c.Now, s.run<<runShift|s.newest, c.Out.Bytes()))
}

func (s *inputSender) encode(c *Client, count uint64) {
	w := &c.Out
	w.Reset()
	if w.Bool(c.Config.Off != 0) {
		w.Bits(uint64(c.Config.Off), techniqueBits)
	}
	w.Bits(s.run, runBits)
	w.Bits(s.newest, tickBits)
	w.Uint(count)
	previous, base := stamp{}, s.layout.Zero()
	for tick := s.newest + 1 - count; tick <= s.newest; tick++ {
		slot, record := s.given.slot(tick)
		s.layout.WriteDelta(w, record, base)
		if s.moments {
			writeMoment(w, *slot, previous)
		}
		previous, base = *slot, record
	}
	if c.format.claims {
		c.writeClaims(w, s.newest-s.sent)
	}
}
