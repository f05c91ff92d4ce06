// Package client joins a game, with the same code on a desktop and in a browser.
//
// Join connects to a server, OpenLobby finds a match first, and OpenReplay plays a
// recording. Each leads to a Session, which one goroutine updates and draws on every frame.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/transport"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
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
	// Pass admits the player to a match that a lobby has placed. A Lobby sets it, so
	// it is only for a game whose menus use the lobby's HTTP interface themselves.
	Pass string

	// Companions are the names of up to three more players at this machine, and
	// Spectator asks to watch without a seat. Both need an input model.
	Companions []string
	Spectator  bool
	// InputDelay holds inputs back under Rollback, so that less is guessed. It
	// is at most 1.5 s. Zero means automatic, and a negative value none.
	InputDelay time.Duration

	// Progress, if set, is called on Join's goroutine as the first state arrives,
	// with the bytes so far and in all. Its last call has them equal.
	Progress func(done, total int)

	// Limits are the most that the server is asked to send.
	Limits Limits
	// DSCP marks a native client's packets, such as 46 for expedited forwarding.
	DSCP uint8
	// NoWebTransport has a browser use WebSocket without trying WebTransport first.
	NoWebTransport bool
	// RelayOnly keeps the player's address from the others, in a match that players host.
	RelayOnly bool

	// Off are the techniques to do without.
	Off sametick.Techniques
	// Link adds a simulated link, such as "lte", to the real one. See docs/links.md.
	Link string
}

// Limits spare a metered link or a battery. Zero is no limit.
type Limits struct {
	// UpdateRate is the most snapshots in a second. They come a whole number of
	// ticks apart, so the rate may be lower. Under an input model it is for spectators only.
	UpdateRate int
	// Bitrate is the most bits in a second, headers included, and at least 8,000.
	Bitrate int

	_ [0]func() // no ==, so that a field of any type can be added
}

func (l Limits) core() session.Limits {
	return session.Limits{Updates: l.UpdateRate, Bits: l.Bitrate}
}

// Session is one machine's place in a match. It outlives its connections: after
// an outage or a change of address it takes the same seat back by itself.
//
// One goroutine at a time uses it and its View.
type Session[S, I any] struct {
	keeper
	inputs [sametick.MaxLocal]I
	refs   [sametick.MaxLocal]state.Ref
}

// Join connects to a server, and returns once there is a View, which holds all
// that the player may see, however large. ctx bounds only
// the joining. In a browser, call it from a goroutine and not from a callback.
//
// The invite is what the server printed, or a bare host:port, which is
// encrypted but does not prove who answers. docs/transport.md says how a browser connects.
func Join[S, I any](ctx context.Context, game *sametick.Game[S, I], invite string, opts Options) (*Session[S, I], error) {
	s, cfg, err := newSession(ctx, game, opts)
	to, inviteErr := transport.ParseInvite(invite)
	if err := cmp.Or(err, inviteErr); err != nil {
		return nil, err
	}
	s.dialer, cfg.Dial = newDialer(to, opts, s.epoch, s.wake), s.dial
	live, err := engine.NewClient(cfg)
	if err != nil {
		return nil, err
	}
	if err := s.join(ctx, live, opts.Progress); err != nil {
		return nil, fmt.Errorf("joining %s: %w", to.Address, err)
	}
	return s, nil
}

// newSession returns one that has yet to join, and its config without a way to dial.
func newSession[S, I any](ctx context.Context, game *sametick.Game[S, I], opts Options) (*Session[S, I], session.ClientConfig, error) {
	rules, err := model.Bind(game)
	spec, specErr := netsim.Parse(opts.Link)
	return &Session[S, I]{keeper: keeper{epoch: time.Now(), spec: spec, wake: make(chan struct{}, 1)}}, session.ClientConfig{
		Rules: rules, Limits: opts.Limits.core(), Off: opts.Off, Thrift: model.ThriftOf(ctx), Behind: model.BehindOf(ctx), InputDelay: opts.InputDelay,
		Hello: model.Hello{Name: opts.Name, Key: cmp.Or(opts.Key, rand.Text()), Credential: opts.Credential, Pass: opts.Pass, Companions: opts.Companions, Spectator: opts.Spectator},
	}, cmp.Or(err, specErr)
}

// Update takes an input for each of Players, exchanges packets and rebuilds the
// View. Inputs that are left out are zero, and extra ones are ignored. Call
// it once for each frame, at any rate, with time.Now. While it is not called,
// the session keeps its seat, and keeps reliable events and messages for the
// next call.
//
// An error is final. The View then has the last State that is known, and this
// one time, the last events.
func (s *Session[S, I]) Update(now time.Time, inputs ...I) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.inputs[copy(s.inputs[:], inputs):])
	refs := s.refs[:len(s.core.Players())]
	for i := range refs {
		refs[i] = state.RefTo(&s.inputs[i])
	}
	s.updated = now.Sub(s.epoch)
	return s.core.Update(s.updated, refs...)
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

// View is the State to draw. Under Snapshots it has the player's own rows
// predicted, the others interpolated, and the global fields as the host last
// sent them. Under an input model it is the whole State at one moment. The
// pointer never changes. Only read through it, and send commands.
func (s *Session[S, I]) View() *S { return state.As[S](s.core.View().Root()) }

// Player is the first of Players, or zero for a spectator.
func (s *Session[S, I]) Player() sametick.Player {
	if players := s.core.Players(); len(players) > 0 {
		return sametick.Player(players[0])
	}
	return 0
}

// Players are the seats of Options.Name and then of Options.Companions. Do not change the slice.
func (s *Session[S, I]) Players() []sametick.Player {
	return state.Retype[sametick.Player](s.core.Players())
}

// Model is the one that the host chose.
func (s *Session[S, I]) Model() sametick.Model { return s.core.Model() }

// Desync returns the last time that the State here differed from the host's, if
// it ever did. Stats.Desyncs counts them. Unless the host drops it, the session
// takes the host's State and plays on.
func (s *Session[S, I]) Desync() (d sametick.Desync[S], ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := s.core.LastDesync(); last != nil {
		return model.TypedDesync[S](last), true
	}
	return d, false
}

// SetInputDelay replaces Options.InputDelay.
func (s *Session[S, I]) SetInputDelay(d time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.core.SetInputDelay(d)
}

// Tick is the View's, as Tick.Number counts, so that a game can draw the time left until a
// deadline. The View's global fields are of that tick, or under Owners a little older.
func (s *Session[S, I]) Tick() uint64 { return s.core.View().Tick }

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
//
// A session that hosts hands the match over, or ends it if nobody can take it. In a match that
// players host, Close waits up to 3 s for the others to hear, except in a browser.
func (s *Session[S, I]) Close() { s.close() }
