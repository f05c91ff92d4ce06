// Package client joins a game, with the same code on a desktop and in a browser.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	random "math/rand/v2"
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

	// Off are the techniques to do without.
	Off sametick.Techniques
	// Link adds a simulated link, such as "lte", to the real one. See docs/links.md.
	Link string
}

// Session is one player's place in a match. One goroutine at a time uses it and its View.
type Session[S, I any] struct {
	core    *snapshots.Client
	link    *netsim.Conditioner
	release func()
	epoch   time.Time
	input   I
}

// pollInterval is how often Join looks for the server's answer.
const pollInterval = 4 * time.Millisecond

// Join connects to a server, and returns once there is a View. ctx bounds only
// the joining. In a browser, call it from a goroutine and not from a callback.
//
// The invite is what the server printed, or a bare host:port, which is
// encrypted but does not prove who answers. A browser connects by WebSocket,
// which is encrypted only if the page or the invite is https.
func Join[S, I any](ctx context.Context, game *sametick.Game[S, I], invite string, opts Options) (*Session[S, I], error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	hello := model.Hello{Name: opts.Name, Key: cmp.Or(opts.Key, rand.Text()), Credential: opts.Credential}
	spec, specErr := netsim.Parse(opts.Link)
	to, inviteErr := parseInvite(invite)
	if err := cmp.Or(inviteErr, hello.Validate(), specErr); err != nil {
		return nil, err
	}
	s := &Session[S, I]{epoch: time.Now()}
	if err := s.connect(ctx, to, spec, snapshots.ClientConfig{Rules: rules, Hello: hello, Off: opts.Off}); err != nil {
		return nil, fmt.Errorf("joining %s: %w", to.address, err)
	}
	return s, nil
}

func (s *Session[S, I]) connect(ctx context.Context, to invite, spec netsim.Spec, cfg snapshots.ClientConfig) error {
	endpoint, release, err := dial(ctx, to, s.epoch)
	if err != nil {
		return err
	}
	s.link, s.release = netsim.NewConditioner(endpoint, spec, random.Uint64()), release
	cfg.Endpoint = s.link
	if s.core, err = snapshots.NewClient(cfg); err != nil {
		release()
		return err
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		joined, err := s.core.Join(time.Since(s.epoch))
		if joined {
			return nil
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			s.Close()
			return err
		}
		<-poll.C
	}
}

// Update takes the player's input, exchanges packets and rebuilds the View. Call
// it once for each frame, at any rate, with time.Now. A session that is not
// updated for 10 s times out.
//
// An error is final. The View then has the last State that is known, and this
// one time, the last events.
func (s *Session[S, I]) Update(now time.Time, input I) error {
	s.input = input
	return s.core.Update(now.Sub(s.epoch), state.RefTo(&s.input))
}

// View is the State to draw: the player's own rows predicted, the others
// interpolated, and the global fields as the host last sent them. The pointer
// never changes. Only read through it, and send commands.
func (s *Session[S, I]) View() *S { return state.As[S](s.core.View().Root()) }

// Player is the player's seat.
func (s *Session[S, I]) Player() sametick.Player { return sametick.Player(s.core.Player()) }

// TickRate is the match's ticks in a second.
func (s *Session[S, I]) TickRate() int { return s.core.TickRate() }

// Results are what Step gave to Tick.End, once Update has returned ErrEnded.
func (s *Session[S, I]) Results() []sametick.Result { return model.Results(s.core.Results()) }

// SetOff replaces Options.Off.
func (s *Session[S, I]) SetOff(off sametick.Techniques) { s.core.SetOff(off) }

// SetLink replaces Options.Link.
func (s *Session[S, I]) SetLink(spec string) error {
	parsed, err := netsim.Parse(spec)
	if err == nil {
		s.link.Set(time.Since(s.epoch), parsed)
	}
	return err
}

// Close leaves the match and frees the connection. Call it also after an error.
// Further calls do nothing.
func (s *Session[S, I]) Close() {
	if s.release != nil {
		s.core.Close()
		s.release()
		s.release = nil
	}
}

// Stats are a session's present delays, and its counts since it began.
type Stats struct {
	// RTT is the smoothed round trip, and Jitter its mean deviation.
	RTT, Jitter time.Duration
	// ViewDelay is how far other rows are shown behind the player's own.
	ViewDelay time.Duration

	// BytesSent and BytesReceived count each packet's headers as UDP over IPv4 has them.
	BytesSent, BytesReceived int64
	PacketsSent, PacketsLost int64
	// Updates counts snapshots received, and Rows the changed rows in them.
	Updates, Rows int64
	// Corrections counts the snapshots that proved a predicted row wrong.
	Corrections int64
}

// Stats returns the figures as of the last Update.
func (s *Session[S, I]) Stats() Stats {
	c := s.core.Stats()
	return Stats{
		RTT: c.RTT, Jitter: c.Jitter, ViewDelay: c.ViewDelay,
		BytesSent: c.BytesSent, BytesReceived: c.BytesReceived, PacketsSent: c.PacketsSent, PacketsLost: c.PacketsLost,
		Updates: c.Snapshots, Rows: c.Rows, Corrections: c.Corrections,
	}
}
