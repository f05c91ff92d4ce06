package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// HostConfig describes a match. Only the fields with a default may be zero.
type HostConfig struct {
	Rules      *model.Rules
	Hooks      model.Hooks
	Settings   map[string]string
	Sync       sametick.Model // default: the game's first
	MaxPlayers int
	TickRate   int // default: the game's
	// ResumeWindow is how long a silent player keeps their seat. Default: DefaultResumeWindow.
	ResumeWindow time.Duration
	// MaxMessage is the most bytes in a reliable message. Default: sametick.MaxReliable.
	MaxMessage int
	Recorder   model.Recorder // default: none
	// Usher, if set, returns the place that a pass is for, and only those who hold one
	// may join. The player is shown the text of an error.
	// An inherited seat comes from peer zero, with its account as the pass.
	Usher func(from transport.Peer, pass string) (Place, error)

	// HookFailed, if set, hears on any goroutine of an error from Stop, or from what Leave returned.
	HookFailed func(err error)
	// Sanctioned, if set, hears of each violation, with what is done about it.
	Sanctioned func(v sametick.Violation)
	// Measured, if set, hears of each mean that a statistic's limits are held to.
	Measured func(p state.Player, s state.Statistic, mean float64)

	// Migration needs an Usher. Estate, if set, is the match to carry on in place of a new one.
	Migration Migration
	Estate    *Estate

	// These three are for snapshots.
	MaxRewind time.Duration // default: the model's; negative for none
	// TimeDelay is the most that a player's inputs are delayed, to match the slowest player's.
	TimeDelay time.Duration
	// Debug lets clients switch off deltas and pacing, which costs the host bandwidth.
	Debug bool

	// These three are for the input models. Owners also reads Mesh and Turns.WaiveSecrets.
	Turns sametick.Turns
	// Mesh says that players also send their inputs straight to each other, or under owners their rows.
	Mesh bool
	// Took, if set, hears as a player's input for a tick is decided, and is given the last tick for which theirs had come.
	Took func(p state.Player, tick, given uint64)

	// Discarded, if set, hears under owners of each thing that Step did to a field, and that did not count.
	Discarded func(field string)

	// Meter, if set, hears of all that is sent, but to the host's own player.
	Meter meter.Meter

	Endpoint transport.Endpoint
	Random   io.Reader
	// Go runs a job off the tick. It may also run it before it returns.
	Go  func(job func(ctx context.Context))
	Log Logger
}

// Logger is the part of slog's that a host uses. Importing slog would link it into every browser's client.
type Logger interface {
	Info(msg string, args ...any)
	Warn(msg string, args ...any)
	Error(msg string, args ...any)
}

// Check reports a field that no model would take.
func (cfg HostConfig) Check() error { return cfg.complete() }

// complete fills in the defaults that every model shares, and checks those fields.
func (cfg *HostConfig) complete() error {
	if cfg.Estate != nil {
		cfg.TickRate = cfg.Estate.World.TickRate
	}
	cfg.TickRate = cmp.Or(cfg.TickRate, cfg.Rules.TickRate)
	cfg.ResumeWindow = cmp.Or(cfg.ResumeWindow, DefaultResumeWindow)
	cfg.MaxMessage = cmp.Or(cfg.MaxMessage, sametick.MaxReliable)
	if cfg.Recorder == nil {
		cfg.Recorder = model.NoRecorder{}
	}
	switch {
	case cfg.ResumeWindow < shortestResumeWindow || cfg.ResumeWindow > longestResumeWindow:
		return fmt.Errorf("a resume window of %v is out of range; use %v to %v", cfg.ResumeWindow, shortestResumeWindow, longestResumeWindow)
	case cfg.MaxMessage < 0 || cfg.MaxMessage > sametick.MaxReliable:
		return fmt.Errorf("a largest message of %d bytes is out of range; use 1 to %d", cfg.MaxMessage, sametick.MaxReliable)
	case cfg.Turns.MaxSpectators < 0 || cfg.Turns.MaxSpectators > MaxPlayers:
		return fmt.Errorf("%d spectators is out of range; use 0 to %d", cfg.Turns.MaxSpectators, MaxPlayers)
	}
	return cmp.Or(state.CheckTickRate(cfg.TickRate), CheckPlayers(cfg.MaxPlayers), cfg.Migration.Complete(cfg.ResumeWindow))
}

// CheckPlayers reports a number of players that a match cannot be sized for.
func CheckPlayers(n int) error {
	if n < 1 || n > MaxPlayers {
		return fmt.Errorf("%d players is out of range; a match holds 1 to %d", n, MaxPlayers)
	}
	return nil
}

// ClientConfig describes a session.
type ClientConfig struct {
	Rules *model.Rules
	Hello model.Hello
	// Dial starts an attempt to connect, without blocking. The session closes what it
	// returns, which may be nil if it is Persistent.
	Dial func() transport.Link
	// Persistent has a join go on dialling until its time is up, as a player may not be hosting yet.
	Persistent bool
	Limits     Limits
	Off        sametick.Techniques
	Thrift     model.Thrift
	// InputDelay is the one under rollback. Zero means automatic, and a negative one none.
	InputDelay time.Duration

	Lies Lies

	// The rest may be nil.

	// DialPeer is Dial for the session of another player in a mesh, who does the
	// same. It returns nil if the way to them is through the host.
	DialPeer func(account string) transport.Link
	// Behind is taken off the view time that goes with each input.
	Behind model.Behind
	// Random gives the salts of commitments. Nil means crypto/rand.
	Random io.Reader
	// Shown hears of each row that a View shows late, and the match time at
	// which the row stands.
	Shown func(m state.Meta, row state.Ref, at time.Duration)
	// Discarded is as in a HostConfig.
	Discarded func(field string)
	// Meter hears of all that is sent, but to a host on the same machine.
	Meter meter.Meter
	// Tamper is given the World after each Step under an input model, to plant a desync.
	Tamper func(w *state.World)
}

// Limits are the most that a client wants to be sent in a second. Zero is no limit.
type Limits struct{ Updates, Bits int }

// Check reports limits that cannot be asked for.
func (l Limits) Check() error {
	switch {
	case l.Updates < 0:
		return fmt.Errorf("an update rate of %d is negative", l.Updates)
	case l.Bits < 0 || l.Bits > 0 && l.Bits < 8*conn.MinRate:
		return fmt.Errorf("a bitrate of %d is too low; a session needs %d bits a second", l.Bits, 8*conn.MinRate)
	}
	return nil
}

// MaxInputDelay is the longest that an input model holds an input back.
const MaxInputDelay = 1500 * time.Millisecond

// checkInputDelay reports one that cannot be asked for.
func checkInputDelay(d time.Duration) error {
	if d > MaxInputDelay {
		return fmt.Errorf("an input delay of %v is past the limit of %v", d, MaxInputDelay)
	}
	return nil
}
