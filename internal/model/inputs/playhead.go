package inputs

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
)

const (
	// A clock that is further than this from its target jumps forward, or stands still.
	maxDrift = 500 * time.Millisecond
	// The clock of inputs jumps sooner, since that cannot be seen.
	maxGiveDrift = 50 * time.Millisecond
	// Otherwise a clock closes the gap over settleTime, changing its speed by at most these percents.
	settleTime       = 300 * time.Millisecond
	fastest, slowest = 15, 40
	// Under rollback, stalls of under shortStall add to the automatic delay, by up to maxStrain.
	shortStall, maxStrain = 150 * time.Millisecond, 250 * time.Millisecond
	// delayStep is how often rollback's input delay shrinks, which skips a frame's input for each tick.
	delayStep = 100 * time.Millisecond
)

// playhead is a client's two clocks: the match time that it shows, and that for
// which it gives inputs.
type playhead struct {
	play, give time.Duration
	started    bool
	included   uint64        // the tick in the View
	frame      time.Duration // the usual time between Updates

	// delay is rollback's input delay, in ticks.
	delay   uint64
	delayAt time.Duration
	// excess is how much longer the way to the host is than the match allows for.
	// Under rollback the client plays that much later, and gives that much sooner.
	excess time.Duration
	// strain is how much later again it plays, having met short stalls, and stall the length of the present one.
	strain, stall time.Duration
	// wait is how long after it fell due a tick was known to be closed.
	wait model.Delay
	// need is how long after the players gave a tick's input all the others' were in.
	need    model.Delay
	givenAt []moment // a ring
	known   uint64

	played, stalled time.Duration
	reporter
}

type moment struct {
	tick uint64
	at   time.Duration
}

func newPlayhead(t timing) playhead {
	return playhead{frame: min(t.Tick, 17*time.Millisecond), givenAt: make([]moment, 2*t.lead()), reporter: reporter{pace: fullPace}}
}

// match is the host's match time, as far as the client can tell, at a local time.
func (c *Client) match(at time.Duration) time.Duration { return c.script.clock.read(c.sync.host(at)) }

func (c *Client) noteGiven(tick uint64) { c.givenAt[tick%uint64(len(c.givenAt))] = moment{tick, c.Now} }

// noteClosed takes the news that the tick after the closed one is closed too.
func (c *Client) noteClosed(at time.Duration) {
	if c.Counts.Snapshots > 0 && c.sync.taken > 0 {
		c.wait.Add(c.match(at)-c.timing.Start(c.script.closed+1), c.Now)
	}
}

// reach is the newest tick for which every input is in. Under rollback only
// those who are awaited count.
func (c *Client) reach() uint64 {
	s := &c.script
	if !c.guesses() && (!c.meshed || c.spectating()) {
		return s.closed
	}
	reach := s.closed + c.timing.lead()
	for _, p := range s.cast {
		if c.guesses() && (!p.awaited || p.first == c.Player()) {
			continue
		}
		newest := p.told.newest
		if heard := c.heard[p.player]; heard != nil {
			newest = max(newest, heard.newest)
		}
		reach = min(reach, newest)
	}
	return max(reach, s.closed)
}

// targets gives where the two clocks should be.
func (c *Client) targets() (play, give time.Duration) {
	now, t, rtt := c.match(c.Now), c.timing, c.Conn.RTT()
	interval := t.Start(t.interval(rtt))
	if c.guesses() {
		// Long frames give their inputs late, which would leave the others to do the guessing.
		return now + max(c.frame-t.Tick, 0)/2 - c.excess - c.strain, 0
	}
	play = now - rtt/2 - 2*interval
	if c.wait.Known() {
		play = now - c.wait.Usual() - max(c.wait.Spread(), c.wait.Doubt(min(interval, 50*time.Millisecond))) - time.Millisecond
	}
	if c.Model() == sametick.Lockstep && !c.spectating() {
		// Until the match allows for this player, ticks may come later than they are due.
		if own := c.script.playing(c.Player()); own != nil && own.awaited {
			play = now
		}
		return min(play, now), now + c.script.clock.delay
	}
	// An input waits for its frame and its packet, and for the next if that is lost.
	margin := c.frame + interval - t.Tick + time.Millisecond
	if c.Conn.Lossy() {
		margin += min(interval, 50*time.Millisecond)
	}
	return play, c.script.clock.read(c.sync.arrival(c.Now+margin, 4*c.Conn.Jitter()+10*time.Millisecond))
}

// steer moves a clock on by a step, and a little towards its target. It never runs backwards.
func steer(clock, target, step, jump time.Duration) time.Duration {
	gap := target - clock - step
	switch {
	case gap > jump:
		return target
	case gap < -maxDrift:
		return clock
	}
	nudge := gap * min(step, settleTime/3) / settleTime
	return clock + step + min(max(nudge, -step*slowest/100), step*fastest/100)
}

// advance moves the clocks on, gives the inputs that are due, and runs the ticks.
func (c *Client) advance(elapsed time.Duration) {
	t, line := c.timing, &c.timeline
	if c.started {
		c.frame += (min(elapsed, maxCatchUp) - c.frame) / 16
	}
	step := elapsed * time.Duration(c.script.clock.pace) / fullPace
	play, give := c.targets()
	if c.started {
		c.play, c.give = steer(c.play, play, step, maxDrift), steer(c.give, give, step, maxGiveDrift)
	} else {
		c.play, c.give, c.started, step = max(play, t.Start(line.head().Tick)), give, true, 0
	}
	// Inputs that are given while far behind would be blind.
	behind := min(c.script.closed, t.At(c.play)) > line.head().Tick+t.Ticks(maxDrift)+1
	if behind {
		c.giver.rest()
	}
	last := c.script.closed + t.lead()
	if !behind && !c.guesses() && !c.spectating() {
		if c.Model() == sametick.Lockstep {
			last = min(last, line.head().Tick+t.Ticks(c.script.clock.delay+maxCatchUp)+1)
		}
		c.give = min(c.give, t.Start(last))
		c.giver.give(c, max(t.At(c.give), c.wanted()))
	}
	limit := c.reach()
	if c.noteKnown(limit); c.guesses() {
		c.adaptDelay(step)
		limit = min(limit+c.window, model.Minus(last, c.delay+t.Ticks(time.Second)))
	}
	limit = max(limit, line.head().Tick)
	if c.played += step; t.At(c.play) > limit {
		if c.play = t.Start(limit+1) - 1; !line.head().Ended {
			c.stalled, c.stall = c.stalled+step, c.stall+step
		}
	} else if c.stall > 0 {
		if c.stall < shortStall { // a longer one is an outage, which no delay would cover
			c.strain = min(c.strain+c.stall/2, maxStrain)
		}
		c.stall = 0
	}
	if !behind && c.guesses() {
		c.giver.give(c, min(max(t.At(c.play)+c.delay, c.wanted()), last))
	}
	from := line.head().Tick
	c.Fail(line.advance(c, t.At(c.play), true))
	c.review(elapsed, model.Minus(line.head().Tick, from))
}

// wanted is the tick that the host is waiting for, if the client's own is all that it can run.
func (c *Client) wanted() uint64 {
	if c.timeline.head().Tick == c.script.closed && c.Model() == sametick.Lockstep {
		return c.script.closed + 1
	}
	return 0
}

func (c *Client) noteKnown(reach uint64) {
	if given := c.givenAt[(c.known+1)%uint64(len(c.givenAt))]; reach > c.known && given.tick == c.known+1 {
		c.need.Add(c.Now-given.at, c.Now)
	}
	c.known = reach
}

func (c *Client) adaptDelay(step time.Duration) {
	const fading = 50 // times slower than time passes
	if way := c.script.clock.way; way > 0 && c.Connected() {
		c.excess = max(c.timing.wayOver(c.Conn)-way, c.excess-step/fading, 0)
	}
	c.strain = max(c.strain-step/(2*fading), 0)
	wanted := c.timing.At(min(c.script.clock.delay+2*c.excess+c.strain, session.MaxInputDelay))
	if own := c.Config.InputDelay; own != 0 {
		c.excess, c.strain, wanted = 0, 0, c.timing.At(own+c.timing.Tick/2)
	}
	switch {
	case wanted > c.delay:
		c.delay = wanted
	case wanted < c.delay && c.Now-c.delayAt >= delayStep:
		c.delay, c.delayAt = c.delay-1-(c.delay-wanted)/4, c.Now
	}
}
