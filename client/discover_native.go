//go:build !js

package client

import (
	"context"
	"fmt"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/discovery"
	"github.com/sametick/sametick/internal/model"
)

func discover(ctx context.Context, rules *model.Rules) (matches []LocalMatch, err error) {
	found, err := discovery.Search(ctx, discovery.Broadcasts(), rules.Name, time.Second)
	if err != nil {
		err = fmt.Errorf("searching the local network: %w", err)
	}
	for _, f := range found {
		if f.Game == rules.Name && f.Version == rules.Version && f.Schema == rules.Plan.Schema {
			matches = append(matches, LocalMatch{
				Name: f.Name, Invite: f.Invite, Players: int(f.Players), MaxPlayers: int(f.MaxPlayers), Sync: sametick.Model(f.Sync),
			})
		}
	}
	return matches, err
}
