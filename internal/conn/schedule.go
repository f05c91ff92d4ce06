package conn

import (
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// Ready reports whether the link has room for an update.
func (c *Conn) Ready(now time.Duration) bool { return !c.streamFirst(now) && c.open(now) }

// streamFirst reports that updates must give way to reliable data: it holds
// one, or they have been leaving it too little room.
func (c *Conn) streamFirst(now time.Duration) bool {
	return c.large.end != 0 || c.squeezed && now-c.squeezedAt >= heartbeat
}

func (c *Conn) clear() bool { return c.endpoint != nil && c.endpoint.Backlog(c.peer) <= maxBacklog }

func (c *Conn) open(now time.Duration) bool {
	switch {
	case !c.clear():
		return false
	case c.Unanswered(now) > c.rtt.patience():
		// Nothing is getting through, so more would only go stale in a queue.
		return now-c.lastSent >= heartbeat
	}
	return c.pace.allows(now) || c.Unpaced
}

// crowded reports that as much is on the way as the path should hold. It keeps
// a transfer from filling a queue before the pace hears that the link has slowed.
func (c *Conn) crowded() bool {
	return c.sent.newest-c.sent.acked >= logSize*3/4 || !c.Unpaced && c.sent.inFlight() > c.pace.window()
}

// Budget is the size of update that the link can carry ten times a second.
func (c *Conn) Budget() int {
	budget := UpdateRoom
	if !c.Unpaced {
		budget = min(budget, c.pace.rate/10-transport.Overhead)
	}
	return budget - min(c.main.out.unsent(), budget/2)
}

// Room is Budget, or more if the link can carry more each time that gap passes.
// An update is lost with any of its packets, so a lossy link gets fewer.
func (c *Conn) Room(gap time.Duration) int {
	room := c.usefulParts() * UpdateRoom
	if !c.Unpaced {
		room = min(room, int(gap*time.Duration(c.pace.rate)/time.Second)-c.usefulParts()*transport.Overhead)
	}
	return max(c.Budget(), room-c.main.out.unsent())
}

func (c *Conn) usefulParts() int {
	const lossBudget = 1000 // hundredths of a percent
	return min(max(lossBudget/max(c.pace.loss.recent, 1), 1), maxParts)
}

// WantMore says that an update would have used more than Room gave, so that the
// pace finds out whether the link can carry it.
func (c *Conn) WantMore(gap time.Duration) {
	if int(gap*time.Duration(c.pace.rate)/time.Second) < c.usefulParts()*(UpdateRoom+transport.Overhead)*5/4 {
		c.pace.round.limited = true
	}
}

// Update sends data, which replaces every earlier update, with a tag above zero.
// With no data it sends the messages that wait, as an update would.
func (c *Conn) Update(now time.Duration, tag uint64, data []byte) error {
	parts := max((len(data)+UpdateRoom-1)/UpdateRoom, 1)
	if parts > maxParts {
		return c.UpdateReliably(tag, data)
	}
	if c.endpoint == nil {
		return nil
	}
	c.lastUpdate = now
	moved := 0
	for part := range parts {
		piece := data[part*UpdateRoom : min(len(data), (part+1)*UpdateRoom)]
		moved += c.write(now, updatePart{data: piece, tag: tag, index: part, last: part == parts-1}, c.spare(now, len(piece)))
	}
	main, others := c.due(now)
	if waiting := main > 0 || others > 0 && moved < minStreamRoom/4; !waiting || !c.squeezed {
		c.squeezed, c.squeezedAt = waiting, now
	}
	return nil
}

// UpdateReliably sends an update in order with the messages, however long it
// takes. The connection is not Ready until it has arrived.
func (c *Conn) UpdateReliably(tag uint64, data []byte) error {
	start := c.Mark()
	if err := c.queue(data, flagUpdate); err != nil {
		return err
	}
	if c.large.end != 0 {
		c.blind++ // only the newest is reported
	}
	c.large = largeUpdate{tag, start, c.Mark()}
	return nil
}

// due is how many reliable bytes should go now, on the main stream and on the channels.
func (c *Conn) due(now time.Duration) (main, others int) {
	if c.main.out.waiting() > 0 {
		main = c.main.out.due(now, &c.sent, c.rtt.resendAfter())
	}
	if c.channels.waiting() > 0 && c.channelsOpen() {
		for i := range c.channels.streams {
			others += c.channels.streams[i].out.due(now, &c.sent, c.rtt.resendAfter())
		}
	}
	return main, others
}

// share is how many bytes one packet may take on with no regard for the updates.
func (c *Conn) share() int { return max(c.pace.rate/20, minStreamRoom) }

// spare is how many bytes the channels may add to a packet without holding up
// the next update. A few small messages always fit.
func (c *Conn) spare(now time.Duration, used int) int {
	if c.channels == nil {
		return 0
	}
	if c.channels.waiting() <= minStreamRoom {
		return minStreamRoom + rangeHeader
	}
	if c.crowded() {
		return 0
	}
	return c.pace.credit(now) - used - transport.Overhead
}

// Flush sends what no update is going to carry in time. Call it once a tick or
// a frame, after any Update.
func (c *Conn) Flush(now time.Duration) {
	if c.endpoint == nil {
		return
	}
	updating := !c.streamFirst(now) && now-c.lastUpdate < 3*heartbeat/2
	for range maxBurst {
		main, others := c.due(now)
		room := c.share()
		if updating {
			room = c.spare(now, 0)
		}
		// The main stream waits for the next update, and the channels for the next tick.
		wanted := main >= UpdateRoom/2 || !updating && main+others > 0 ||
			others > 0 && room >= min(others, UpdateRoom/2) && (c.lastSent < now || others >= UpdateRoom/2) ||
			c.channelsOpen() && c.channels.hasDatagrams(now) || !updating && c.repeatsDue(now)
		crowded := c.crowded()
		if main+others == 0 || crowded {
			c.squeezed = false
		}
		c.pace.round.limited = c.pace.round.limited || others >= UpdateRoom
		if !wanted || crowded && main+others > minStreamRoom || !c.open(now) {
			break
		}
		c.write(now, updatePart{}, room)
		c.squeezed = false
	}
	idle := now-c.lastSent >= heartbeat && (!updating || now-c.lastSent >= 2*heartbeat)
	owed := c.received.unreported >= maxBurst/2 || !updating && c.received.urgent
	if (idle || owed) && c.clear() {
		paid := c.pace.freeAt
		if c.write(now, updatePart{bare: true}, 0); !idle {
			c.pace.freeAt = paid // or the peer's upload could crowd out every update
		}
	}
}

// repeatsDue reports that a small message deserves a packet just to be repeated in.
func (c *Conn) repeatsDue(now time.Duration) bool {
	if c.lastSent == now || c.pace.clean() {
		return false
	}
	for id := range uint8(1 + Channels) {
		if s := c.stream(id); s != nil && s.out.wantsRepeat(now, c.pace.repeatBytes()) {
			return true
		}
	}
	return false
}

// Push sends the next packet of reliable data now, whatever the pace, as a
// last try before closing.
func (c *Conn) Push(now time.Duration) {
	if c.endpoint != nil && c.Queued() > 0 {
		c.write(now, updatePart{}, UpdateRoom)
	}
}
