package session

import (
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

// redialGap is the wait before a peer is dialled again.
const redialGap = 2 * time.Second

// Peer is a model's side of a Direct.
type Peer interface {
	conn.Handler
	// Opened follows the making of a Conn, and Lost the end of an attempt, whether or not it had one.
	Opened() error
	Lost()
}

// Direct is a link to another player's session in a mesh. It dials again whenever it fails.
type Direct struct {
	Conn *conn.Conn // nil until the link opens
	// Relayed says that there is no way to them but through the host.
	Relayed bool

	link    transport.Link // nil between attempts
	retryAt time.Duration
}

// Dial starts an attempt, if one is due.
func (d *Direct) Dial(c *Client, account string) {
	if d.link == nil && !d.Relayed && c.Now >= d.retryAt {
		d.link = c.Config.DialPeer(account)
		d.Relayed = d.link == nil
	}
}

// Poll hands p what has come, and hangs up at a fault or a long silence.
func (d *Direct) Poll(c *Client, p Peer) {
	if d.link == nil {
		return
	}
	for _, e := range d.link.Poll(c.Now) {
		sound := false
		switch {
		case e.Kind == transport.Opened && d.Conn == nil:
			d.Conn = conn.New(d.link, linkPeer, p, Upstream, Upstream, c.Now)
			d.Conn.Meter = c.Config.Meter
			sound = p.Opened() == nil
		case e.Kind == transport.Packet && d.Conn != nil:
			sound = d.Conn.Receive(e.Data, e.At) == nil
		}
		if !sound {
			d.HangUp(c, p)
			return
		}
	}
	if d.Conn != nil && d.Conn.Silence(c.Now) > model.Timeout/2 {
		d.HangUp(c, p)
	}
}

// HangUp ends the present attempt.
func (d *Direct) HangUp(c *Client, p Peer) {
	closeLink(&d.link)
	d.Conn, d.retryAt = nil, c.Now+redialGap
	p.Lost()
}

// Flush sends what is due.
func (d *Direct) Flush(now time.Duration) {
	if d.Conn != nil {
		d.Conn.Flush(now)
	}
	if d.link != nil {
		d.link.Flush(now)
	}
}
