package inputs

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
)

const (
	// reportGap is the least time between a client's reports.
	reportGap = 250 * time.Millisecond
	// A machine is too slow if over a trial its frames take longer than slowFrame,
	// and it runs fewer ticks than fell due.
	trial     = time.Second
	slowFrame = 80 * time.Millisecond
	// It then asks for paceMargin percent of what it managed, and for paceStep
	// more after each trial with quick frames.
	paceMargin, paceStep = 85, 2
)

// reporter works out what a client tells its host of its link and its machine.
type reporter struct {
	pace       int
	reportedAt time.Duration

	// The trial so far.
	tried  time.Duration
	frames int
	ticks  uint64
}

// review takes a frame, in which so many new ticks ran, and reports if there is news.
func (c *Client) review(elapsed time.Duration, ticks uint64) {
	if c.spectating() || c.Model() == sametick.Bucket {
		return
	}
	c.judge(min(elapsed, trial/2), ticks)
	now, told := report{min(c.needed(), session.MaxInputDelay).Truncate(time.Millisecond), c.pace}, c.giver.told
	grain := max(told.need/20, 3*time.Millisecond)
	if (now.pace != told.pace || now.need > told.need+grain || now.need < told.need-2*grain) && (c.Now-c.reportedAt >= reportGap || told.need == 0) {
		c.reportedAt = c.Now
		c.giver.report(now)
	}
}

func (c *Client) judge(elapsed time.Duration, ticks uint64) {
	if c.tried, c.frames, c.ticks = c.tried+elapsed, c.frames+1, c.ticks+ticks; c.tried < trial {
		return
	}
	managed := int(c.timing.Start(c.ticks) * fullPace / c.tried)
	switch frame := c.tried / time.Duration(c.frames); {
	case frame > slowFrame && c.ticks > uint64(c.frames) && managed < c.script.clock.pace-paceStep:
		c.pace = max(managed*paceMargin/100, leastPace)
	case frame <= slowFrame/2 || managed >= c.script.clock.pace-paceStep:
		c.pace = min(c.pace+paceStep, fullPace)
	}
	c.tried, c.frames, c.ticks = 0, 0, 0
}

func (c *Client) needed() time.Duration {
	if c.guesses() {
		return c.mesh.longestWay(c)
	}
	interval := c.timing.Start(c.timing.interval(c.Conn.RTT()))
	caution := c.need.Doubt(min(interval, 50*time.Millisecond) + 4*c.Conn.Jitter())
	if !c.need.Known() {
		if c.Sealed() {
			caution += c.Conn.RTT()
		}
		return c.Conn.RTT() + c.frame + caution
	}
	return c.need.Usual() + c.need.Spread() + caution + c.frame/2 + time.Millisecond
}
