package snapshots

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
	secret     model.Secret
	window     time.Duration // how long the host holds the seat; zero before the welcome

	resuming          bool // link is new, and the host has not yet answered on it
	attempt           uint64
	since, lastResume time.Duration // when the attempt began, and when it last sent the secret
	retryAt, retry    time.Duration
	lastFailure       error
}

// poll takes what has arrived, and reconnects as needed.
func (c *Client) poll() {
	l := &c.line
	if l.next != nil {
		c.pollNext()
	}
	if l.link != nil {
		for _, e := range l.link.Poll(c.now) {
			if c.err == nil && l.link != nil {
				c.take(e)
			}
		}
	}
	if c.err != nil || c.conn == nil {
		return
	}
	if limit := cmp.Or(l.window, model.Timeout); c.conn.Silence(c.now) > limit {
		err := fmt.Errorf("%w: the server has not answered for %v", transport.ErrTimedOut, limit)
		if l.lastFailure != nil {
			err = fmt.Errorf("%w; the last attempt to reconnect failed: %s", err, l.lastFailure.Error())
		}
		c.fail(err)
		return
	}
	overdue := c.now-l.since > attemptTime+8*c.conn.RTT()
	switch {
	case l.window == 0:
	case connected(c.conn, c.now):
		closeLink(&l.next)
		l.retry, l.lastFailure = 0, nil
	case l.next != nil && overdue:
		closeLink(&l.next)
	case l.next == nil && c.now >= l.retryAt && (!l.resuming || overdue):
		l.next, l.since = c.cfg.Dial(), c.now
	}
}

func closeLink(link *transport.Link) {
	if *link != nil {
		(*link).Close()
		*link = nil
	}
}

func (c *Client) pollNext() {
	l := &c.line
	for _, e := range l.next.Poll(c.now) {
		switch {
		case e.Kind == transport.Opened:
			closeLink(&l.link)
			c.conn.Detach()
			l.link, l.next, l.resuming, l.lastResume = l.next, nil, true, c.now-resumeInterval
			l.attempt++
		case e.Kind != transport.Closed:
		case l.next == nil:
			c.take(e)
		case errors.Is(e.Err, transport.ErrFingerprint) || errors.Is(e.Err, transport.ErrNoMatch):
			c.fail(fmt.Errorf("%w: the match is gone: %w", transport.ErrClosed, e.Err))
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
	l.retryAt, l.lastFailure = c.now+l.retry, cause
	l.retry = min(max(2*l.retry, shortestRetry), longestRetry)
}

// take acts on an event of the present link.
func (c *Client) take(e transport.Event) {
	l := &c.line
	switch {
	case e.Kind == transport.Opened:
		c.greet()
	case e.Kind == transport.Closed && l.window == 0:
		c.fail(e.Err)
	case e.Kind == transport.Closed:
		closeLink(&l.link)
		c.conn.Detach()
		l.resuming = false
		c.retryLater(e.Err)
	case conn.IsControl(e.Data):
		if control := model.ReadControl(e.Data); control.Kind == model.ControlGoodbye {
			c.fail(control.Goodbye)
		}
	default:
		if l.resuming {
			l.resuming = false
			c.conn.Attach(l.link, linkPeer, c.now)
			c.stats.Resumes++
		}
		err := c.conn.Receive(e.Data, e.At)
		if _, orderly := errors.AsType[*model.Goodbye](err); err != nil && !orderly {
			err = fmt.Errorf("%w by the server: %w", model.ErrProtocol, err)
		}
		c.fail(err)
	}
}

func (c *Client) greet() {
	c.conn = conn.New(c.line.link, linkPeer, (*clientHandler)(c), upstream, downstream, c.now)
	w := c.message(msgHello)
	c.cfg.Hello.Write(w, c.cfg.Rules)
	c.fail(c.conn.Send(w.Bytes()))
	if c.cfg.Limits != (Limits{}) {
		c.fail(c.SetLimits(c.cfg.Limits))
	}
}

// flush sends what is due, and closes the links of a session that is over.
func (c *Client) flush() {
	c.reportMailbox()
	l := &c.line
	switch {
	case l.link == nil || c.conn == nil:
	case c.err != nil:
		// Closing the link alone would leave the seat waiting for a resume.
		for range model.ControlCopies {
			l.link.Send(linkPeer, model.Control{Kind: model.ControlQuit}.Write(&c.out))
		}
	case !l.resuming:
		c.conn.Unpaced = !c.on(sametick.AdaptRate)
		c.conn.Flush(c.now)
	case c.now-l.lastResume >= resumeInterval:
		l.lastResume = c.now
		l.link.Send(linkPeer, model.Control{Kind: model.ControlResume, Secret: l.secret, Attempt: l.attempt}.Write(&c.out))
	}
	for _, link := range [...]*transport.Link{&l.link, &l.next} {
		if *link == nil {
			continue
		}
		if c.err != nil {
			(*link).Disconnect(linkPeer)
		}
		if (*link).Flush(c.now); c.err != nil {
			closeLink(link)
		}
	}
}
