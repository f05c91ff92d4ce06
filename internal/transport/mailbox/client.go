package mailbox

import (
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// Wire is the sending half of a connection. No method blocks.
type Wire interface {
	Send(payload []byte)
	Flush()
	Backlog() int
	// Close ends the connection after what was sent, or ends the dial.
	Close()
}

// Client is a [transport.Link] over an Inbox and a Wire.
type Client struct {
	inbox  *Inbox
	wire   Wire
	batch  Batch
	opened bool
	closed bool
}

var _ transport.Link = (*Client)(nil)

// NewClient joins the two halves of a connection.
func NewClient(inbox *Inbox, wire Wire) *Client { return &Client{inbox: inbox, wire: wire} }

// Poll implements [transport.Endpoint].
func (c *Client) Poll(now time.Duration) []transport.Event {
	if c.closed {
		return nil
	}
	c.batch.Start(now)
	if c.inbox.Drain(&c.batch, transport.OnlyPeer) {
		c.Disconnect(transport.OnlyPeer)
	}
	c.opened = c.opened || len(c.batch.Events) > 0
	return c.batch.Events
}

func (c *Client) live(peer transport.Peer) bool {
	return peer == transport.OnlyPeer && c.opened && !c.closed
}

// Send implements [transport.Endpoint]. A payload sent before Opened is lost.
// It panics if the payload's size is out of range.
func (c *Client) Send(peer transport.Peer, payload []byte) {
	transport.CheckPayload(payload)
	if c.live(peer) {
		c.wire.Send(payload)
	}
}

// Backlog implements [transport.Endpoint].
func (c *Client) Backlog(peer transport.Peer) int {
	if !c.live(peer) {
		return 0
	}
	return c.wire.Backlog()
}

// Disconnect implements [transport.Endpoint], and also abandons a dial.
func (c *Client) Disconnect(peer transport.Peer) {
	if peer == transport.OnlyPeer && !c.closed {
		c.closed = true
		c.wire.Close()
	}
}

// Close implements [transport.Link]. It does not wait for the last packets.
func (c *Client) Close() { c.Disconnect(transport.OnlyPeer) }

// Flush implements [transport.Endpoint].
func (c *Client) Flush(time.Duration) {
	if c.live(transport.OnlyPeer) {
		c.wire.Flush()
	}
}
