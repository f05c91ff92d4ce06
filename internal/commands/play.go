//go:build !js

package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/bot"
	"github.com/sametick/sametick/server"
)

// playBots is the most that leave seats for people in a match of the default size.
const playBots = 48

// WithClient gives a game's own program the commands play and web, unless the directory of its client is empty.
func WithClient(game Game, dir string) *cobra.Command {
	root := Own(game)
	if dir != "" {
		root.AddCommand(playCommand(game, dir), webCommand(game.name, dir))
		root.Example = examples(game.name, "# Play in a browser", "play") + "\n" + root.Example
	}
	return root
}

func playCommand(g Game, clientDir string) *cobra.Command {
	f := serveFlags{matches: 1, playing: true}
	cmd := &cobra.Command{
		Use: "play", Short: "Build the browser client, and host a match with bots", Args: cobra.NoArgs,
		Example: examples(g.name, "play", "# Under rollback, with no bots, for the whole local network", "play --sync rollback --bots 0 --addr :7777"),
	}
	f.add(cmd)
	cmd.Flags().StringVar(&f.config.Addr, "addr", "127.0.0.1:7777", "the `HOST:PORT` to listen on, for TCP and UDP")
	cmd.Flags().IntVar(&f.bots, "bots", 2, fmt.Sprintf("the number of bots, up to %d, if the game has a Bot", playBots))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case f.bots < 0 || f.bots > playBots:
			return fmt.Errorf("--bots must be from 0 to %d, and is %d", playBots, f.bots)
		case f.sync == sametick.Video:
			return errors.New("video needs no client of the game's; use serve --sync video, in a program built with videocli.Main")
		}
		if err := cmp.Or(f.parse(cmd), f.suit(cmd, g), checkFree(f.config.Addr)); err != nil {
			return err
		}
		site, err := os.MkdirTemp("", "sametick-play-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(site)
		if err := buildSite(cmd, clientDir, site); err != nil {
			return err
		}
		f.config.Handler = folder(site)
		f.config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		return g.serve(cmd, &f)
	}
	return cmd
}

// checkFree finds a bad address before the build, which can take a minute.
func checkFree(addr string) error {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; choose another --addr", err)
	}
	return l.Close()
}

// announcePlay prints the page's address, and for a server on every interface, those that other machines can try.
func announcePlay(cmd *cobra.Command, addr string) {
	host, port, _ := net.SplitHostPort(addr)
	var others []net.Addr
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
		others, _ = net.InterfaceAddrs()
	}
	fmt.Fprintf(cmd.OutOrStdout(), "play at http://%s\n", net.JoinHostPort(host, port))
	for _, other := range others {
		if n, ok := other.(*net.IPNet); ok && n.IP.To4() != nil && n.IP.IsGlobalUnicast() {
			fmt.Fprintf(cmd.ErrOrStderr(), "or from another machine, at http://%s:%s\n", n.IP, port)
		}
	}
}

// keepCompany plays bots in a match until ctx or the match ends.
func keepCompany[S, I any](ctx context.Context, game *sametick.Game[S, I], m *server.Match, f *serveFlags) {
	if game.Bot == nil {
		return
	}
	players := make([]client.Options, f.bots)
	for i := range players {
		players[i].Name = "Bot " + strconv.Itoa(i+1)
	}
	for i, o := range bot.Play(ctx, game, m.Invite(), players, math.MaxInt64) {
		if o.Err != nil && ctx.Err() == nil && !errors.Is(o.Err, client.ErrClosed) {
			f.config.Logger.Warn("a bot cannot play", "name", players[i].Name, "cause", o.Err)
		}
	}
}
