// Hosting is the demo's browser client for rooms with no server. It links the
// hosts and the lobby's client, so the page loads it only on entering such a room.
package main

import (
	"context"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/hosting"
	"github.com/sametick/sametick/internal/demo/web"
)

func main() { web.Run(web.Arena(join), web.Duel(join), web.Skirmish(join), web.Crates(join)) }

func join[S, I any](ctx context.Context, game *sametick.Game[S, I], account client.LobbyOptions, opts client.Options) (*client.Session[S, I], error) {
	lobby, err := hosting.OpenLobby(ctx, game, account, hosting.Options[S]{Migration: hosting.MigrationOn, Turns: sametick.Turns{WaiveSecrets: true}})
	if err != nil {
		return nil, err
	}
	defer lobby.Close()
	return lobby.Join(ctx, opts)
}
