//go:build !js

package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/demo/web/page"
)

const reviewClient = "review"

type watchOptions struct{ addr, source, lobby, game string }

// WatchCommand is the subcommand of review that serves its page. It takes that command's --lobby and --game.
func WatchCommand() *cobra.Command {
	var opts watchOptions
	cmd := &cobra.Command{
		Use: "watch", Short: "Watch an example's cases in a browser, and vote", Args: cobra.NoArgs,
		Example: "  sametick review watch --lobby http://127.0.0.1:7700 --game arena",
	}
	cmd.Flags().StringVar(&opts.addr, "addr", "127.0.0.1:7780", "the `HOST:PORT` to serve the page on")
	cmd.Flags().StringVar(&opts.source, "source", "", "the `DIR` of Sametick's source, if it cannot be found to build the browser client")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		opts.lobby, opts.game = cmd.Flag("lobby").Value.String(), cmd.Flag("game").Value.String()
		ctx, stop := commands.UntilSignal(cmd)
		defer stop()
		return serveReview(ctx, opts, cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}

// serveReview serves only files. The page logs in to the lobby itself, so no secret passes through here.
func serveReview(ctx context.Context, opts watchOptions, stdout, stderr io.Writer) error {
	lobby, err := commands.LobbyURL(opts.lobby)
	if err != nil {
		return err
	}
	var names []string
	for _, g := range menu.Games {
		names = append(names, g.Name)
	}
	if !slices.Contains(names, opts.game) {
		return fmt.Errorf("--game: the page has no scene for %q, only for %s; use review fetch, and play the file in the game", opts.game, strings.Join(names, ", "))
	}
	listener, err := net.Listen("tcp", opts.addr)
	if err != nil {
		return fmt.Errorf("cannot listen on %q: %w", opts.addr, err)
	}
	defer listener.Close()
	c := &clients{ctx: ctx, source: opts.source, progress: stderr, byName: map[string]*program{reviewClient: {name: reviewClient}}}
	p, err := c.get(reviewClient)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	files, err := reviewSite(p, lobby, opts.game)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: files, ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	fmt.Fprintf(stdout, "review at %s\n", browserURL(listener.Addr().String()))
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func reviewSite(p *program, lobby *url.URL, game string) (site, error) {
	s, err := newSite(p.loader)
	if err != nil {
		return nil, err
	}
	setup, err := json.Marshal(map[string]string{"lobby": lobby.String(), "game": game})
	s[clientPath], s["/setup.js"] = p.binary, newFile(".js", fmt.Appendf(nil, "window.setup = %s;\n", setup))
	err = cmp.Or(err, s.add(page.Review, "review"))

	// A policy cannot name an IPv6 address.
	host := "*:*"
	if plainHost.MatchString(lobby.Hostname()) {
		host = lobby.Host
	}
	index := s["/"]
	index.peers = fmt.Sprintf("%s://%s ws%s://%[2]s", lobby.Scheme, host, strings.TrimPrefix(lobby.Scheme, "http"))
	s["/"], s["/index.html"] = index, index
	return s, err
}
