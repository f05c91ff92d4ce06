package netsim

import (
	"time"

	"github.com/sametick/sametick/fixed"
)

// The values that RFC 8289 recommends.
const (
	codelTarget   = 5 * time.Millisecond
	codelInterval = 100 * time.Millisecond
)

// codel is the active queue management of RFC 8289. Once every packet for an
// interval has waited longer than the target, it drops ever more often until one
// has not. The zero value is that of an empty queue.
type codel struct {
	slowAt           time.Duration // when the wait will have been too long for an interval; 0 if it is short
	dropping         bool
	nextDrop         time.Duration
	count, lastCount int
}

// thin drops from the head of q, whose turn to be sent comes at now.
func (c *codel) thin(q *queue, now time.Duration, owner *pipe) {
	slow := c.slow(q, now)
	if !c.dropping && slow {
		owner.drop(q.pop())
		c.slow(q, now)
		// If the last spell was recent, the pace that ended it is a good start.
		added := c.count - c.lastCount
		if c.count = 1; added > 1 && now-c.nextDrop < 16*codelInterval {
			c.count = added
		}
		c.dropping, c.lastCount, c.nextDrop = true, c.count, now+c.pause()
		return
	}
	for c.dropping = slow; c.dropping && now >= c.nextDrop; {
		owner.drop(q.pop())
		c.count++
		if c.dropping = c.slow(q, now); c.dropping {
			c.nextDrop += c.pause()
		}
	}
}

// slow reports whether the head of q may be dropped.
func (c *codel) slow(q *queue, now time.Duration) bool {
	if q.head == nil || now-q.head.at < codelTarget || !holdsOverAFrame(q.head.next) {
		c.slowAt = 0
		return false
	}
	if c.slowAt == 0 {
		c.slowAt = now + codelInterval
	}
	return now >= c.slowAt
}

func (c *codel) pause() time.Duration {
	return time.Duration(fixed.Num(codelInterval).Div((fixed.Num(min(c.count, 1<<30)) * fixed.One).Sqrt()))
}

func holdsOverAFrame(p *packet) bool {
	bytes := 0
	for ; p != nil && bytes <= frameRoom; p = p.next {
		bytes += p.size
	}
	return bytes > frameRoom
}
