package client

import (
	"cmp"
	"context"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

// LocalMatch is a match on the local network. Anyone there can claim to have one.
type LocalMatch struct {
	// Name has only ASCII letters, digits, hyphens and underscores.
	Name string
	// Invite is for Join.
	Invite string
	// Players counts the seats that are taken, of MaxPlayers.
	Players, MaxPlayers int
	Sync                sametick.Model
}

// Discover spends a second on asking the local network for matches of this very
// game and version, on servers with Config.Discoverable, and lists them by
// invite. If ctx ends first, it returns what it has with ctx's error.
//
// A browser cannot broadcast, and gets errors.ErrUnsupported.
func Discover[S, I any](ctx context.Context, game *sametick.Game[S, I]) ([]LocalMatch, error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	matches, err := discover(ctx, rules)
	slices.SortFunc(matches, func(a, b LocalMatch) int { return cmp.Compare(a.Invite, b.Invite) })
	return matches, err
}
