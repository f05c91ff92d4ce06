package netcode

import (
	"fmt"
	"math"
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// clientReads bounds the datagrams of one Poll.
const clientReads = 1024

type stage uint8

const (
	requesting stage = iota
	responding
	connected
	closed
)

// Client is one attempt to connect, and the connection that results. Its peer
// is transport.OnlyPeer.
type Client struct {
	port
	session *session
	stage   stage
	untried []netip.AddrPort
	timeout time.Duration
	expires time.Duration
	entered bool // the stage's first handshake packet is yet to be sent

	request   []byte
	challenge [challengeSize]byte
	keepAlive [keepAliveSize]byte
}

var _ transport.Endpoint = (*Client)(nil)

// NewClient starts to connect to the addresses in token, in order. Never give
// a token to a second Client: that would reuse its keys.
func NewClient(sock transport.Socket, token []byte, now time.Duration) (*Client, error) {
	var t connectToken
	if err := t.parse(token); err != nil {
		return nil, fmt.Errorf("netcode: invalid connect token: %w", err)
	}
	if !isSametick(t.request.protocol) {
		return nil, fmt.Errorf("netcode: invalid connect token: it is for protocol %#x, not Sametick", t.request.protocol)
	}
	session, err := newSession(netip.AddrPort{}, &t.terms.clientKey, &t.terms.serverKey, t.request.protocol)
	if err != nil {
		return nil, err
	}
	c := &Client{
		port:    port{sock: sock},
		session: session,
		untried: slices.Clone(t.terms.servers()),
		timeout: defaultTimeout,
		expires: now + time.Duration(min(t.request.expires-t.created, math.MaxInt32))*time.Second,
		request: t.request.append(make([]byte, 0, requestSize)),
	}
	if t.terms.timeoutSeconds > 0 {
		c.timeout = time.Duration(t.terms.timeoutSeconds) * time.Second
	}
	c.dialNext(now)
	return c, nil
}

// Drops counts the datagrams discarded so far. It belongs to the goroutine that polls.
func (c *Client) Drops() Drops { return c.drops }

func (c *Client) dialNext(now time.Duration) {
	c.session.remote, c.untried = c.untried[0], c.untried[1:]
	c.enter(requesting, now)
}

func (c *Client) enter(next stage, now time.Duration) {
	c.stage, c.session.heardAt, c.entered = next, now, next != connected
}

// Poll implements [transport.Endpoint].
func (c *Client) Poll(now time.Duration) []transport.Event {
	drained := c.drain(now, clientReads, c.receive)
	silent := overdue(now-c.session.heardAt, c.timeout, drained)
	switch {
	case c.stage < connected && now >= c.expires:
		c.close(now, c.timedOut("the connect token expired before %v accepted it"))
	case silent && c.stage == requesting:
		c.giveUp(now, now, c.timedOut("no answer from %v to the connection request; check that its UDP port is open"))
	case silent && c.stage == responding:
		c.giveUp(now, now, c.timedOut("no answer from %v to the challenge response"))
	case silent && c.stage == connected:
		c.close(now, c.timedOut("the server at %v went silent"))
	}
	return c.events
}

func (c *Client) timedOut(format string) error {
	return fmt.Errorf("%w: %s", transport.ErrTimedOut, fmt.Sprintf(format, c.session.remote))
}

func (c *Client) receive(now time.Duration, d transport.Datagram) {
	p, ok := parsePacket(d.Data)
	if !ok || p.kind == kindResponse {
		c.drops.Malformed++
		return
	}
	if d.From != c.session.remote {
		c.drops.UnknownSender++
		return
	}
	body, ok := c.open(c.session, p)
	if !ok {
		return
	}
	switch {
	case c.stage == connected && p.kind == kindPayload:
		c.session.heardAt = now
		c.reportPayload(transport.OnlyPeer, d.At, body)
	case c.stage == connected && p.kind == kindKeepAlive:
		c.session.heardAt = now
	case c.stage == requesting && p.kind == kindChallenge:
		copy(c.challenge[:], body)
		c.enter(responding, now)
	case c.stage == responding && p.kind == kindKeepAlive:
		copy(c.keepAlive[:], body)
		c.enter(connected, now)
		c.report(transport.Event{Kind: transport.Opened, Peer: transport.OnlyPeer, At: d.At})
	case c.stage < connected && p.kind == kindDenied:
		c.giveUp(now, d.At, transport.ErrFull)
	case (c.stage == responding || c.stage == connected) && p.kind == kindDisconnect:
		c.close(d.At, transport.ErrClosed)
	default:
		c.drops.Untimely++
	}
}

// giveUp ends the handshake with one address.
func (c *Client) giveUp(now, at time.Duration, why error) {
	if len(c.untried) > 0 {
		c.dialNext(now)
		return
	}
	c.close(at, why)
}

func (c *Client) close(at time.Duration, why error) {
	c.stage = closed
	c.report(transport.Event{Kind: transport.Closed, Peer: transport.OnlyPeer, At: at, Err: why})
}

// Send implements [transport.Endpoint]. A payload sent before Opened is lost.
// It panics if the payload's size is out of range.
func (c *Client) Send(peer transport.Peer, payload []byte) {
	transport.CheckPayload(payload)
	if peer == transport.OnlyPeer && c.stage == connected {
		c.write(c.session, kindPayload, payload)
	}
}

// Backlog is always zero: a datagram leaves or is lost.
func (c *Client) Backlog(transport.Peer) int { return 0 }

// Disconnect implements [transport.Endpoint], and also abandons a handshake.
// The server is told by the next Flush.
func (c *Client) Disconnect(peer transport.Peer) {
	if peer != transport.OnlyPeer {
		return
	}
	if c.stage == responding || c.stage == connected {
		c.writeDisconnect(c.session)
	}
	c.stage = closed
}

// Flush implements [transport.Endpoint].
func (c *Client) Flush(now time.Duration) {
	if c.entered || c.session.idle(now) {
		c.entered = false
		switch c.stage {
		case requesting:
			c.sock.Write(c.session.remote, c.request)
			c.session.unflushed = true
		case responding:
			c.write(c.session, kindResponse, c.challenge[:])
		case connected:
			c.write(c.session, kindKeepAlive, c.keepAlive[:])
		}
	}
	c.session.flushed(now)
	c.sock.Flush(now)
}
