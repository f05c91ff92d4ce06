package session

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

const (
	// An attempt to reconnect gets this long, and some round trips. A fresh one
	// does better than one whose own retries have backed off.
	attemptTime = 5 * time.Second
	// The wait after a failed attempt doubles between these.
	shortestRetry = 250 * time.Millisecond
	longestRetry  = 2 * time.Second
	// resumeInterval is how often a client repeats its secret until the host answers.
	resumeInterval = 100 * time.Millisecond
	linkPeer       = transport.Peer(1)
)

// line keeps a client connected. When the host stops answering it dials again,
// while it still listens to the old link, and goes on with whichever works first.
type line struct {
	link, next transport.Link // each may be nil

	resuming          bool // link is new, and the host has not yet answered on it
	attempt           uint64
	since, lastResume time.Duration // when the attempt began, and when it last sent the secret
	retryAt, retry    time.Duration
	lastFailure       error

	// turnedAt is when the client began to look for this host, if it keeps dialling.
	turnedAt time.Duration
	// The host has asked its heirs to take over from yieldedAt to lastYield, and is gone if forsaken.
	yieldedAt, lastYield time.Duration
	forsaken             bool
}

// poll takes what has arrived, and reconnects as needed.
func (c *Client) poll() {
	l := &c.line
	if l.next != nil {
		c.pollNext()
	}
	if l.link != nil {
		for _, e := range l.link.Poll(c.Now) {
			if c.Err == nil && l.link != nil {
				c.take(e)
			}
		}
	}
	if c.Err == nil && c.side == nil && c.Config.Persistent {
		c.seek()
	}
	if c.Err != nil || c.Conn == nil {
		return
	}
	if limit := cmp.Or(c.Terms.Window, model.Timeout); c.Conn.Silence(c.Now) > limit {
		err := fmt.Errorf("%w: the host has not answered for %v", transport.ErrTimedOut, limit)
		if l.lastFailure != nil {
			err = fmt.Errorf("%w; the last attempt to reconnect failed: %s", err, l.lastFailure.Error())
		}
		c.Fail(err)
		return
	}
	overdue := c.Now-l.since > attemptTime+8*c.Conn.RTT()
	switch {
	case c.side == nil || l.forsaken:
	case connected(c.Conn, c.Now):
		closeLink(&l.next)
		l.retry, l.lastFailure = 0, nil
	case l.next != nil && overdue:
		closeLink(&l.next)
	case l.next == nil && c.Now >= l.retryAt && (!l.resuming || overdue):
		l.next, l.since = c.Config.Dial(), c.Now
	}
}

// seek dials a host that has yet to give its terms, again and again.
func (c *Client) seek() {
	l, limit := &c.line, cmp.Or(c.Terms.Window, 2*model.Timeout)
	switch l.turnedAt = cmp.Or(l.turnedAt, c.Now); {
	case c.Conn != nil && c.Conn.Silence(c.Now) > attemptTime/2+8*c.Conn.RTT(): // a link that was made beforehand may be dead
		closeLink(&l.link)
		c.Conn = nil
	case c.Conn != nil:
	case c.Now-l.turnedAt > limit:
		c.Fail(fmt.Errorf("%w: no way to the host was found in %v: %s", transport.ErrTimedOut, limit, cmp.Or(l.lastFailure, errNoAnswer).Error()))
	case l.link == nil && c.Now >= l.retryAt:
		l.link = c.Config.Dial()
	}
}

var errNoAnswer = errors.New("it did not answer")

func closeLink(link *transport.Link) {
	if *link != nil {
		(*link).Close()
		*link = nil
	}
}

func (c *Client) pollNext() {
	l := &c.line
	for _, e := range l.next.Poll(c.Now) {
		switch {
		case e.Kind == transport.Opened:
			closeLink(&l.link)
			c.Conn.Detach()
			l.link, l.next, l.resuming, l.lastResume = l.next, nil, true, c.Now-resumeInterval
			l.attempt++
		case e.Kind != transport.Closed:
		case l.next == nil:
			c.take(e)
		case errors.Is(e.Err, transport.ErrFingerprint) || errors.Is(e.Err, transport.ErrNoMatch):
			c.Fail(fmt.Errorf("%w: the match is gone: %w", transport.ErrClosed, e.Err))
			return
		default:
			closeLink(&l.next)
			c.retryLater(e.Err)
			return
		}
	}
}

func (c *Client) retryLater(cause error) {
	l := &c.line
	l.retryAt, l.lastFailure = c.Now+l.retry, cause
	l.retry = min(max(2*l.retry, shortestRetry), longestRetry)
}

// take acts on an event of the present link.
func (c *Client) take(e transport.Event) {
	l := &c.line
	switch {
	case e.Kind == transport.Opened:
		c.greet()
	case e.Kind == transport.Closed && c.side == nil && c.Config.Persistent:
		closeLink(&l.link)
		c.Conn = nil
		c.retryLater(e.Err)
	case e.Kind == transport.Closed && c.side == nil:
		c.Fail(e.Err)
	case e.Kind == transport.Closed:
		closeLink(&l.link)
		c.Conn.Detach()
		l.resuming = false
		c.retryLater(e.Err)
	case conn.IsControl(e.Data):
		switch control := model.ReadControl(e.Data); control.Kind {
		case model.ControlGoodbye:
			c.Fail(control.Goodbye)
		case model.ControlYield:
			if c.Now-l.lastYield > time.Second {
				l.yieldedAt = c.Now
			}
			l.yieldedAt, l.lastYield, l.forsaken = cmp.Or(l.yieldedAt, c.Now), c.Now, l.forsaken || control.Leaving
		}
	default:
		if l.resuming {
			l.resuming = false
			c.Conn.Attach(l.link, linkPeer, c.Now)
			c.Counts.Resumes++
		}
		err := c.Conn.Receive(e.Data, e.At)
		if _, orderly := errors.AsType[*model.Goodbye](err); err != nil && !orderly {
			err = fmt.Errorf("%w by the server: %w", model.ErrProtocol, err)
		}
		c.Fail(err)
	}
}

func (c *Client) greet() {
	c.Conn = conn.New(c.line.link, linkPeer, (*clientHandler)(c), Upstream, Downstream, c.Now)
	if !transport.IsPipe(c.line.link) {
		c.Conn.Meter = c.Config.Meter
	}
	w := c.Message(msgHello)
	c.Config.Hello.Write(w, c.Config.Rules)
	c.Fail(c.Conn.Send(w.Bytes()))
	if c.Config.Limits != (Limits{}) {
		c.Fail(c.SetLimits(c.Config.Limits))
	}
}

// flush sends what is due, and closes the links of a session that is over.
func (c *Client) flush() {
	c.reportMailbox()
	l := &c.line
	switch {
	case l.link == nil || c.Conn == nil:
	case c.Err != nil:
		// Closing the link alone would leave the seat waiting for a resume.
		for range model.ControlCopies {
			l.link.Send(linkPeer, model.Control{Kind: model.ControlQuit}.Write(&c.Out))
		}
	case !l.resuming:
		c.Conn.Unpaced = !c.On(sametick.AdaptRate)
		c.Conn.Flush(c.Now)
	case c.Now-l.lastResume >= resumeInterval:
		l.lastResume = c.Now
		l.link.Send(linkPeer, model.Control{Kind: model.ControlResume, Secret: c.Terms.Secret, Attempt: l.attempt}.Write(&c.Out))
	}
	for _, link := range [...]*transport.Link{&l.link, &l.next} {
		if *link == nil {
			continue
		}
		if c.Err != nil {
			(*link).Disconnect(linkPeer)
		}
		if (*link).Flush(c.Now); c.Err != nil {
			closeLink(link)
		}
	}
}

// Connected reports whether the host has answered lately.
func (c *Client) Connected() bool {
	return c.Err == nil && c.Conn != nil && !c.line.forsaken && connected(c.Conn, c.Now)
}
