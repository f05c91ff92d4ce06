// Package client joins a game, with the same code on a desktop and in a browser.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/snapshots"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/state"
)

// Options describe the player. The zero value is a nameless guest.
type Options struct {
	// Name is printable UTF-8 of at most sametick.MaxName bytes.
	Name string
	// Key is a secret of up to 256 bytes from which the player's account is
	// derived. Keep one for each server, since the server sees it. Empty means
	// a new account for this session.
	Key string
	// Credential goes to the server's Admit hook, and has up to 4,096 bytes.
	Credential string

	// Progress, if set, is called on Join's goroutine as the first state arrives,
	// with the bytes so far and in all. Its last call has them equal.
	Progress func(done, total int)

	// Limits are the most that the server is asked to send.
	Limits Limits
	// DSCP marks a native client's packets, such as 46 for expedited forwarding.
	DSCP uint8
	// NoWebTransport has a browser use WebSocket without trying WebTransport first.
	NoWebTransport bool

	// Off are the techniques to do without.
	Off sametick.Techniques
	// Link adds a simulated link, such as "lte", to the real one. See docs/links.md.
	Link string
}

// Limits spare a metered link or a battery. Zero is no limit.
type Limits struct {
	// UpdateRate is the most snapshots in a second. They come a whole number of
	// ticks apart, so the rate may be lower.
	UpdateRate int
	// Bitrate is the most bits in a second, headers included, and at least 8,000.
	Bitrate int
}

func (l Limits) core() snapshots.Limits {
	return snapshots.Limits{Updates: l.UpdateRate, Bits: l.Bitrate}
}

// Session is one player's place in a match. It outlives its connections: after
// an outage or a change of address it takes the same seat back by itself.
//
// One goroutine at a time uses it and its View.
type Session[S, I any] struct {
	keeper
	input I
}

// Join connects to a server, and returns once there is a View, which holds all
// that the player may see, however large. ctx bounds only
// the joining. In a browser, call it from a goroutine and not from a callback.
//
// The invite is what the server printed, or a bare host:port, which is
// encrypted but does not prove who answers. docs/browsers.md says how a browser connects.
func Join[S, I any](ctx context.Context, game *sametick.Game[S, I], invite string, opts Options) (*Session[S, I], error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	spec, specErr := netsim.Parse(opts.Link)
	to, inviteErr := parseInvite(invite)
	if err := cmp.Or(inviteErr, specErr); err != nil {
		return nil, err
	}
	s := &Session[S, I]{keeper: keeper{epoch: time.Now(), spec: spec, wake: make(chan struct{}, 1)}}
	s.dialer = newDialer(to, opts, s.epoch, s.wake)
	s.core, err = snapshots.NewClient(snapshots.ClientConfig{
		Rules: rules, Dial: s.dial, Limits: opts.Limits.core(), Off: opts.Off, Thrift: model.ThriftOf(ctx),
		Hello: model.Hello{Name: opts.Name, Key: cmp.Or(opts.Key, rand.Text()), Credential: opts.Credential},
	})
	if err != nil {
		return nil, err
	}
	if err := s.join(ctx, opts.Progress); err != nil {
		return nil, fmt.Errorf("joining %s: %w", to.address, err)
	}
	return s, nil
}

// Update takes the player's input, exchanges packets and rebuilds the View. Call
// it once for each frame, at any rate, with time.Now. While it is not called,
// the session keeps its seat, and keeps reliable events and messages for the
// next call.
//
// An error is final. The View then has the last State that is known, and this
// one time, the last events.
func (s *Session[S, I]) Update(now time.Time, input I) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.input, s.updated = input, now.Sub(s.epoch)
	return s.core.Update(s.updated, state.RefTo(&s.input))
}

// Send sends a message outside Step, on the next Update. A reliable one that
// the host does not pass on comes back as a notice with Err set.
func (s *Session[S, I]) Send(m sametick.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.core.Send(m)
}

// Messages returns those that the last Update brought. They and their Data last
// until the next.
func (s *Session[S, I]) Messages() []sametick.Message { return s.core.Messages() }

// View is the State to draw: the player's own rows predicted, the others
// interpolated, and the global fields as the host last sent them. The pointer
// never changes. Only read through it, and send commands.
func (s *Session[S, I]) View() *S { return state.As[S](s.core.View().Root()) }

// Player is the player's seat.
func (s *Session[S, I]) Player() sametick.Player { return sametick.Player(s.core.Player()) }

// TickRate is the match's ticks in a second.
func (s *Session[S, I]) TickRate() int { return s.core.TickRate() }

// Results are what Step gave to Tick.End, once Update has returned ErrEnded.
func (s *Session[S, I]) Results() []sametick.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return model.Results(s.core.Results())
}

// SetLimits replaces Options.Limits.
func (s *Session[S, I]) SetLimits(l Limits) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.core.SetLimits(l.core())
}

// SetOff replaces Options.Off.
func (s *Session[S, I]) SetOff(off sametick.Techniques) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.core.SetOff(off)
}

// SetLink replaces Options.Link.
func (s *Session[S, I]) SetLink(spec string) error {
	parsed, err := netsim.Parse(spec)
	if err == nil {
		s.setLink(parsed)
	}
	return err
}

// Close leaves the match and frees the connection. It sends one more packet of
// commands and messages; to be sure of them, wait for Stats.Queued to reach zero. Call it also after an error:
// a session that is dropped without it keeps its seat. Further calls do nothing.
func (s *Session[S, I]) Close() { s.close() }

// Stats are a session's present delays, and its counts since it began.
type Stats struct {
	// Connected is false while the server does not answer, and the session tries to reach it.
	Connected bool
	// Resumes counts the times that it took its seat back over a new connection.
	Resumes int
	// Transport is "udp", "webtransport" or "websocket".
	Transport string

	// RTT is the smoothed round trip, and Jitter its mean deviation.
	RTT, Jitter time.Duration
	// ViewDelay is how far other rows are shown behind the player's own.
	ViewDelay time.Duration

	// BytesSent and BytesReceived count each packet's headers as UDP over IPv4 has them.
	BytesSent, BytesReceived int64
	PacketsSent, PacketsLost int64
	// Queued is how many reliable bytes the server has not yet acknowledged.
	Queued int
	// Updates counts snapshots received, and Rows the changed rows in them.
	Updates, Rows int64
	// Corrections counts the snapshots that proved a predicted row wrong.
	Corrections int64
}

// Stats returns the figures so far.
func (s *Session[S, I]) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.core.Stats()
	return Stats{
		Connected: c.Connected, Resumes: c.Resumes, Transport: s.dialer.transport(), Queued: c.Queued,
		RTT: c.RTT, Jitter: c.Jitter, ViewDelay: c.ViewDelay,
		BytesSent: c.BytesSent, BytesReceived: c.BytesReceived, PacketsSent: c.PacketsSent, PacketsLost: c.PacketsLost,
		Updates: c.Snapshots, Rows: c.Rows, Corrections: c.Corrections,
	}
}
