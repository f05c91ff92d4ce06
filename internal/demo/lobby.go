//go:build !js

package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/relay"
	"github.com/sametick/sametick/server"
)

// placedMatches is how many the lobby may run at once, of each game.
const placedMatches = 8

// offer is what lobby.js must know of a choice on the menu. Its name is also that of a queue.
type offer struct {
	Name  string    `json:"name"`
	Build api.Build `json:"build"`
	Sync  string    `json:"sync"`
	Seats int       `json:"seats"`
}

func listOffers(games games) (offers []offer, err error) {
	for _, listed := range menu.Games {
		g := games[listed.Name]
		build, err := g.build()
		if err != nil {
			return nil, err
		}
		for _, model := range listed.Models {
			offers = append(offers, offer{menu.Choice{Game: listed.Name, Model: model}.String(), build, model.String(), g.rivals})
		}
	}
	return offers, nil
}

// queue starts a match as soon as two wait, and lets others into it later.
func (o offer) queue() lobby.Queue {
	return lobby.Queue{Sync: o.Sync, Queue: api.Queue{Name: o.Name, Game: o.Build.Game, Teams: o.Seats, TeamSize: 1, MinTeams: 2, Backfill: true}}
}

// openLobby serves a lobby on mux, with s as its whole fleet. Its accounts last
// until stop, which must come before s is closed.
func openLobby(ctx context.Context, s *server.Server, mux *http.ServeMux, games games, opts options, log *slog.Logger) (stop func(), err error) {
	offers, err := listOffers(games)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "sametick-demo-")
	if err != nil {
		return nil, fmt.Errorf("the lobby needs a temporary directory: %w", err)
	}
	// Exposed stays false wherever the demo listens, so that rooms with no server keep to this machine, as their relay does.
	cfg := lobby.Config{DB: filepath.Join(dir, "lobby.db"), Secret: rand.Text(), Log: log, Relay: relay.Config{Addr: "127.0.0.1:0"}}
	cfg.Operators = opts.operators
	for _, o := range offers {
		cfg.Queues = append(cfg.Queues, o.queue())
	}
	l, err := lobby.New(context.WithoutCancel(ctx), cfg)
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	for _, method := range []string{"GET", "POST", "PUT", "DELETE"} {
		mux.Handle(method+" /v1/", l)
	}
	mux.HandleFunc("GET /offers", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(offers)
	})

	ctx, discharge := context.WithCancel(ctx)
	fleet := server.Fleet{Lobby: []string{browserURL(s.Addr())}, Secret: cfg.Secret, Capacity: placedMatches}
	var enlisted sync.WaitGroup
	for name, g := range games {
		enlisted.Go(func() {
			if err := g.enlist(ctx, s, fleet, g.own(opts.settings)); err != nil && ctx.Err() == nil {
				log.Error("the lobby can place no matches", "game", name, "error", err)
			}
		})
	}
	return func() {
		discharge()
		enlisted.Wait()
		l.Close()
		_ = os.RemoveAll(dir)
	}, nil
}
