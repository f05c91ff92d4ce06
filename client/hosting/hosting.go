// Package hosting plays matches that have no server: one of the players, on a
// desktop or in a browser, hosts inside their own game, and another takes over
// when they go. docs/player-hosts.md is the guide.
//
// It stands apart from package client, so that a game with servers of its own
// links neither the hosts nor WebRTC.
//
// The Lobby and its Sessions are package client's, with the same rules for goroutines.
package hosting

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/internal/seam"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
)

// ErrPanicked says that the game or a hook panicked while this session hosted,
// which has ended the match. The log has the stack.
var ErrPanicked = errors.New("the game panicked")

// Migration says whether a match outlives its host.
type Migration uint8

const (
	// MigrationDefault is on, except where the players who may take over would hold all that
	// the game hides from them: under Snapshots, and under Owners if it has secret fields.
	MigrationDefault Migration = 0
	// MigrationOn is on there too.
	MigrationOn Migration = 1
	// MigrationOff ends the match when its host goes.
	MigrationOff Migration = 2
)

// Options describe the matches that this player hosts. Any player may come to, so
// give all the same. The zero value works.
type Options[S any] struct {
	// Sync is the model, unless the room or the queue names one. Zero means the
	// first of Game.Models, or else Snapshots.
	Sync sametick.Model
	// Mesh has players also send straight to each other, under any model but
	// Snapshots, whether or not the room or the queue asks for it.
	Mesh      bool
	Migration Migration
	// HostTimeout is how long the host may be silent before another takes over,
	// from 500 ms to a minute or a third of ResumeWindow. Zero means 2 s.
	HostTimeout time.Duration

	// Settings go to Game.Setup, with those of the queue or the room added.
	Settings map[string]string
	// RoomSettings are the keys that a room's owner may set. A room with any
	// other is refused. Setup must distrust their values.
	RoomSettings []string
	// Hooks run on whichever machine hosts at the time, and not on the game's
	// goroutine. They must not call the Session. Errors from Leave and Stop are only logged.
	Hooks sametick.Hooks[S]

	// These are as in server.Options.
	Turns                              sametick.Turns
	TickRate, MaxMessage               int
	MaxRewind, TimeDelay, ResumeWindow time.Duration

	// Logger hears of joins, leaves and panics while this player hosts. Nil means slog.Default.
	Logger *slog.Logger
}

// OpenLobby is client.OpenLobby for a player who can also play in, and host,
// the matches of hosted rooms and queues.
func OpenLobby[S, I any](ctx context.Context, game *sametick.Game[S, I], lobby client.LobbyOptions, opts Options[S]) (*client.Lobby[S, I], error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	t := terms{log: cmp.Or(opts.Logger, slog.Default()), migration: opts.Migration, roomSettings: slices.Clone(opts.RoomSettings), base: session.HostConfig{
		Rules: rules, Hooks: model.BindHooks(opts.Hooks), Settings: maps.Clone(opts.Settings), Sync: opts.Sync, Mesh: opts.Mesh, Turns: opts.Turns,
		TickRate: opts.TickRate, MaxMessage: opts.MaxMessage, MaxRewind: opts.MaxRewind, TimeDelay: opts.TimeDelay, ResumeWindow: opts.ResumeWindow,
		Migration: session.Migration{Timeout: opts.HostTimeout},
		Random:    rand.Reader,
	}}
	if opts.Migration > MigrationOff {
		return nil, fmt.Errorf("%w: there is no Migration %d", client.ErrInvalid, opts.Migration)
	}
	usual, err := t.config(api.Briefing{Order: api.Order{Teams: 1, TeamSize: 1}})
	if usual.Migration.On = usual.Migration.On || opts.HostTimeout != 0; err == nil {
		err = usual.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", client.ErrInvalid, err)
	}
	return client.OpenLobby(seam.With(ctx, t.attend), game, lobby)
}

// terms are Options with their types erased.
type terms struct {
	base         session.HostConfig
	log          *slog.Logger
	migration    Migration
	roomSettings []string
}

// config adds what the lobby says of a match.
func (t terms) config(b api.Briefing) (session.HostConfig, error) {
	cfg, order := t.base, b.Order
	var asked sametick.Model
	err := asked.UnmarshalText([]byte(order.Sync))
	if err == nil {
		cfg.Sync, err = engine.Choose(cfg.Rules.Name, cfg.Rules.Models, cmp.Or(asked, cfg.Sync))
	}
	cfg.Settings = map[string]string{}
	maps.Copy(cfg.Settings, t.base.Settings)
	for key, value := range order.Settings {
		if cfg.Settings[key] = value; order.Room && !slices.Contains(t.roomSettings, key) {
			err = fmt.Errorf("the game does not let a room set %q", key)
		}
	}
	secretive := cfg.Sync == sametick.Snapshots || cfg.Sync == sametick.Owners && len(cfg.Rules.Plan.Secrets()) > 0 && !cfg.Turns.WaiveSecrets
	cfg.MaxPlayers, cfg.Mesh = order.Teams*order.TeamSize, b.Mesh || cfg.Mesh && cfg.Sync != sametick.Snapshots
	cfg.Migration.On = t.migration == MigrationOn || t.migration == MigrationDefault && !secretive
	return cfg, err
}
