//go:build !js

package demo

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/bot"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/demo/web/scores"
	"github.com/sametick/sametick/internal/display/screens"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/server"
	"github.com/sametick/sametick/video"
)

// game is one on the menu, with its types erased.
type game struct {
	// setting is the key of --set that is this game's, if any.
	setting  string
	mostBots int
	// rivals is the number of seats in a match that the lobby makes.
	rivals int

	check func(settings map[string]string) error
	// host needs a gateway under video alone.
	host  func(s *server.Server, gateway *video.Gateway, choice menu.Choice, settings map[string]string, c *company) (*server.Match, error)
	build func() (api.Build, error)
	// enlist runs the matches that a lobby places, until ctx ends.
	enlist func(ctx context.Context, s *server.Server, fleet server.Fleet, settings map[string]string) error
	// play has a bot play until it drops out or ctx ends.
	play func(ctx context.Context, invite string, opts client.Options) error
}

// games are by name.
type games map[string]game

func newGames(ghosts *ghosts) games {
	return games{
		arena.Game.Name:    erase(&arena.Game, screens.Arena, scores.Arena, "harmless", maxBots, 8, ghosts.publish),
		duel.Game.Name:     erase(&duel.Game, screens.Duel, scores.Duel, "", 1, 2, nil),       // with more, a person would wait in line
		crates.Game.Name:   erase(&crates.Game, screens.Crates, scores.Crates, "", 3, 8, nil), // with more, a round is over before a person has joined in
		skirmish.Game.Name: erase(&skirmish.Game, nil, nil, "units", skirmish.MaxArmies/2, 4, nil),
	}
}

// erase gives afterTick to the game's match under the snapshots model alone. A game that cannot be streamed has no screen or score.
func erase[S, I any](g *sametick.Game[S, I], screen func(sametick.Player, int) video.Screen[S, I],
	score func([]scores.Line, *S) []scores.Line, setting string, mostBots, rivals int, afterTick func(*S, uint64),
) game {
	return game{
		setting: setting, mostBots: mostBots, rivals: rivals,
		check: func(settings map[string]string) error {
			_, err := sametick.NewSim(g, sametick.SimOptions{Settings: settings})
			return err
		},
		host: func(s *server.Server, gateway *video.Gateway, choice menu.Choice, settings map[string]string, c *company) (*server.Match, error) {
			opts := server.Options[S]{
				Name: choice.String(), MaxPlayers: seats, Settings: settings, Hooks: companyHooks[S](c), Debug: true,
				Sync: choice.Model, Turns: sametick.Turns{WaiveSecrets: true},
			}
			if choice.Model == sametick.Video {
				opts.Hooks = audienceHooks(&c.audience, opts.Hooks, score)
				return video.Host(gateway, s, g, screen, opts)
			}
			if choice.Model == sametick.Snapshots {
				opts.Hooks.AfterTick = afterTick
			}
			return server.Host(s, g, opts)
		},
		build: func() (api.Build, error) {
			rules, err := model.Bind(g)
			if err != nil {
				return api.Build{}, err
			}
			return api.Build{Game: g.Name, Version: g.Version, Schema: fmt.Sprintf("%016x", rules.Plan.Schema)}, nil
		},
		enlist: func(ctx context.Context, s *server.Server, fleet server.Fleet, settings map[string]string) error {
			return server.Enlist(ctx, s, g, fleet, func(server.Order) (server.Options[S], error) {
				return server.Options[S]{MaxPlayers: rivals, Settings: settings, Debug: true, Turns: sametick.Turns{WaiveSecrets: true}}, nil
			})
		},
		play: func(ctx context.Context, invite string, opts client.Options) error {
			return bot.Play(ctx, g, invite, []client.Options{opts}, math.MaxInt64)[0].Err
		},
	}
}

// own picks the game's settings from those of all.
func (g game) own(settings map[string]string) map[string]string {
	if value, ok := settings[g.setting]; ok {
		return map[string]string{g.setting: value}
	}
	return nil
}

// check refuses now what would keep a match from starting later.
func (all games) check(settings map[string]string) error {
	var known []string
	for _, listed := range menu.Games {
		g := all[listed.Name]
		if err := g.check(g.own(settings)); err != nil {
			return err
		}
		if g.setting != "" {
			known = append(known, g.setting)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(known, key) {
			return fmt.Errorf("--set: no game in the demo has the setting %q; use %s", key, strings.Join(known, " or "))
		}
	}
	return nil
}
