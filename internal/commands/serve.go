//go:build !js

package commands

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/server"
)

type serveFlags struct {
	matchFlags
	addr       string
	maxPlayers int
	origins    []string
}

func serveCommand(program string, games []Game) *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use: "serve", Short: "Host a match", Args: cobra.NoArgs,
		Example: "  " + program + " serve --addr :7777 --max-players 16",
	}
	game := gameFlag(cmd, games)
	f.add(cmd)
	cmd.Flags().StringVar(&f.addr, "addr", "127.0.0.1:7777", "the `HOST:PORT` to listen on, for TCP and UDP")
	cmd.Flags().IntVar(&f.maxPlayers, "max-players", 64, "the number of seats")
	cmd.Flags().StringArrayVar(&f.origins, "origin", nil, "the `HOST` of another site whose pages may join; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		g, err := game()
		if err = cmp.Or(err, f.parse(cmd), positive("max-players", f.maxPlayers)); err != nil {
			return err
		}
		return g.serve(cmd, &f)
	}
	return cmd
}

func serve[S, I any](cmd *cobra.Command, f *serveFlags, game *sametick.Game[S, I], hooks sametick.Hooks[S]) error {
	ctx, stop := UntilSignal(cmd)
	defer stop()
	s, err := server.Listen(game, server.Options[S]{
		Addr: f.addr, MaxPlayers: f.maxPlayers, TickRate: f.tickRate, MaxRewind: f.maxRewind, Settings: f.settings,
		Hooks: hooks, Origins: f.origins, Logger: slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "serving %s on %s with the invite %s\n", game.Name, s.Addr(), s.Invite())
	return s.Serve(ctx)
}
