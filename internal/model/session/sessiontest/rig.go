package sessiontest

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim"
)

// Rules binds a game, or fails the test.
func Rules[S, I any](t testing.TB, game *sametick.Game[S, I]) *model.Rules {
	t.Helper()
	rules, err := model.Bind(game)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

// HostConfig is for a silent, seeded host of 8 players, with no hooks, which runs its jobs at once. It lacks an Endpoint.
func HostConfig[S, I any](t testing.TB, game *sametick.Game[S, I], seed uint64) session.HostConfig {
	t.Helper()
	return session.HostConfig{
		Rules: Rules(t, game), Hooks: model.BindHooks(sametick.Hooks[S]{}), MaxPlayers: 8, Random: rand.NewChaCha8([32]byte{byte(seed)}),
		Go: func(job func(context.Context)) { job(t.Context()) }, Log: slog.New(slog.DiscardHandler),
	}
}

// Link parses the spec of one, or fails the test.
func Link(t testing.TB, spec string) netsim.Spec {
	t.Helper()
	parsed, err := netsim.Parse(spec)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}
