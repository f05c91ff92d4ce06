// Package engine starts the host or the client of whichever model a match has.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/inputs"
	"github.com/sametick/sametick/internal/model/owners"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/snapshots"
	"github.com/sametick/sametick/internal/state"
)

// What every driver of a Host keeps to.
const (
	// MaxLag is how far behind a driver still runs every Tick. Further behind,
	// it lets the time go, and the match runs that much later.
	MaxLag = 250 * time.Millisecond
	// GoodbyeTime is how long players get to hear that a match was cut short.
	GoodbyeTime = 2 * time.Second
)

// Host runs one match. session.Host describes most of these.
type Host interface {
	// Tick takes in what has arrived, steps the game as is due, and sends. An
	// error is a fault in the game's State, and has ended the match.
	Tick(now time.Duration) error
	// Interval is how long to leave until the next Tick.
	Interval() time.Duration
	// Stop ends the match early. The driver then calls Tick until Done.
	Stop()
	// Shows reports whether a player is to know of a row, and in which form.
	Shows(p state.Player, store *state.Store, index int) (state.Form, bool)

	Abort()
	Drain()
	Ended() bool
	Stopped() bool
	Done() bool
	Post(m sametick.Message) error
	Tip(p sametick.Player, kind, evidence string)

	Heirs(dst []string) []string
	Bind(accounts []string)
	Yield(leaving bool)
	Stranded() bool

	World() *state.World
	TickLength() time.Duration
	Players() int
	Stats() session.HostStats
	Connections(dst []session.Connection) []session.Connection
}

// Choose returns the model for a game that lists these, given the one asked for, which may be zero.
func Choose(game string, models []sametick.Model, asked sametick.Model) (sametick.Model, error) {
	switch {
	case len(models) == 0 && asked == sametick.Owners:
		return 0, fmt.Errorf("the game %q lists no Models, and owners needs a Step that is written for it; "+
			"add sametick.Owners to Game.Models", game)
	case len(models) == 0:
		return cmp.Or(asked, sametick.Snapshots), nil
	case asked == 0 || slices.Contains(models, asked) || asked == sametick.Video && slices.Contains(models, sametick.Snapshots):
		return cmp.Or(asked, models[0]), nil
	}
	var names []string
	for _, m := range models {
		names = append(names, m.String())
	}
	return 0, fmt.Errorf("the game %q does not run under %v; use %s", game, asked, strings.Join(names, " or "))
}

// NewHost sets up a match, and runs its Start hook.
func NewHost(cfg session.HostConfig) (_ Host, err error) {
	if cfg.Sync, err = Choose(cfg.Rules.Name, cfg.Rules.Models, cfg.Sync); err != nil {
		return nil, err
	}
	if cfg.Turns.CommitReveal && cfg.Sync != sametick.Lockstep {
		return nil, fmt.Errorf("commit and reveal is for lockstep, and does nothing under %v; leave it out", cfg.Sync)
	}
	switch cfg.Sync {
	case sametick.Snapshots:
		if cfg.Mesh {
			return nil, errors.New("under snapshots players talk only to the host; a mesh needs lockstep, bucket, rollback or owners")
		}
		return orNil(snapshots.NewHost(cfg))
	case sametick.Lockstep, sametick.Bucket, sametick.Rollback:
		return orNil(inputs.NewHost(cfg))
	case sametick.Owners:
		return orNil(owners.NewHost(cfg))
	case sametick.Video:
		return nil, errors.New("only video.Host and serve run a match under video; use one of them, or another model")
	}
	return nil, fmt.Errorf("there is no %v", cfg.Sync)
}

func orNil[H Host](h H, err error) (Host, error) {
	if err != nil {
		return nil, err
	}
	return h, nil
}

// NewClient starts a session, which takes on its host's model.
func NewClient(cfg session.ClientConfig) (*session.Client, error) {
	return session.NewClient(cfg, func(c *session.Client) (session.Side, error) {
		switch c.Model() {
		case sametick.Snapshots:
			if len(c.Players()) == 1 {
				return snapshots.NewClient(c), nil
			}
		case sametick.Lockstep, sametick.Bucket, sametick.Rollback:
			return inputs.NewClient(c), nil
		case sametick.Owners:
			if len(c.Players()) == 1 {
				return owners.NewClient(c), nil
			}
		}
		return nil, model.Because(model.ErrWrongProtocol, "this client cannot join under %v", c.Model())
	})
}
