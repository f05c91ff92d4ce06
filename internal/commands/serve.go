//go:build !js

package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/server"
)

type serveFlags struct {
	matchFlags
	fleetFlags
	video               VideoFlags
	config              server.Config
	matches, maxPlayers int
	drain, resumeWindow time.Duration
	cert, key           string
	logFormat           string
	keepFlagged         string
	web                 string
	// playing is set by the command play, which adds bots.
	playing bool
	bots    int
}

func serveCommand(program string, games []Game) *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use: "serve", Short: "Host matches", Args: cobra.NoArgs,
		Example: examples(program, "serve --max-players 16", "# Let other machines in, and keep a replay", "serve --addr :7777 --record match.replay"),
	}
	game := gameFlag(cmd, games)
	f.add(cmd)
	f.addFleet(cmd)
	if streaming(games) {
		f.video.add(cmd)
	}
	flags, cfg := cmd.Flags(), &f.config
	flags.StringVar(&cfg.Addr, "addr", "127.0.0.1:7777", "the `HOST:PORT` to listen on, for TCP and UDP")
	flags.StringVar(&cfg.PublicAddr, "public-addr", "", "the `HOST[:PORT]` that invites name, if not that of --addr")
	flags.BoolVar(&cfg.Discoverable, "discoverable", false, "list the matches to players on the local network; needs an --addr such as :7777")
	flags.IntVar(&f.matches, "matches", 1, "the number of matches, named 1, 2 and so on; with --lobby, the most at once")
	flags.IntVar(&f.maxPlayers, "max-players", 64, "the number of seats in each match")
	flags.IntVar(&f.turns.MaxSpectators, "max-spectators", 0, "how many may watch each match, under an input model")
	flags.DurationVar(&f.resumeWindow, "resume-window", 30*time.Second, "how long a seat waits for a player whose connection is lost")
	flags.DurationVar(&f.drain, "drain", 20*time.Second, "how long matches may play on after SIGTERM")
	flags.StringVar(&f.keepFlagged, "keep-flagged", "", "the `DIR` that gets the replays of the matches in which a player is flagged for review")
	flags.Uint8Var(&cfg.DSCP, "dscp", 0, "the code point, up to 63, that marks datagrams to native clients")
	flags.StringVar(&f.web, "web", "", "also serve the files in this `DIR`, such as the game's page")
	flags.StringArrayVar(&cfg.Origins, "origin", nil, "the `HOST` of another site whose pages may join; may be repeated")
	flags.StringVar(&cfg.WebTransportAddr, "webtransport-addr", "", "the UDP `HOST:PORT` for WebTransport, or off (default a free port)")
	flags.Uint16Var(&cfg.PublicWebTransportPort, "public-webtransport-port", 0, "the `PORT` that browsers are told, if not that of --webtransport-addr")
	flags.StringVar(&f.cert, "cert", "", "the PEM `FILE` of WebTransport's certificate chain (default one made and rotated)")
	flags.StringVar(&f.key, "key", "", "the PEM `FILE` of that certificate's key")
	flags.StringVar(&cfg.MetricsAddr, "metrics-addr", "", "the `HOST:PORT` that serves /metrics, or off (default that of --addr)")
	flags.StringVar(&f.logFormat, "log-format", "text", "the log's `FORMAT`: text or json")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		g, err := game()
		if err = cmp.Or(err, f.parse(cmd), positive("max-players", f.maxPlayers), positive("matches", f.matches)); err != nil {
			return err
		}
		if err := cmp.Or(f.parseWeb(), f.parseServer(cmd.ErrOrStderr()), f.parseFleet(cmd)); err != nil {
			return err
		}
		if err := f.suit(cmd, g); err != nil {
			return err
		}
		return g.serve(cmd, &f)
	}
	return cmd
}

// parseServer checks the flags that only serve has, and completes the config.
func (f *serveFlags) parseServer(stderr io.Writer) (err error) {
	switch {
	case f.drain < 0:
		return fmt.Errorf("--drain cannot be negative, and is %v", f.drain)
	case f.resumeWindow <= 0:
		return positive("resume-window", f.resumeWindow)
	case (f.cert == "") != (f.key == ""):
		return errors.New("--cert and --key go together; give both or neither")
	}
	if f.keepFlagged != "" {
		if err := os.MkdirAll(f.keepFlagged, 0o700); err != nil {
			return fmt.Errorf("--keep-flagged: %w", err)
		}
	}
	if f.config.Logger, err = NewLogger(f.logFormat, stderr); err != nil {
		return err
	}
	if f.cert != "" {
		f.config.Certificate, err = FollowCertificate(f.cert, f.key, f.config.Logger)
	}
	return err
}

func serve[S, I any](cmd *cobra.Command, f *serveFlags, game *sametick.Game[S, I], hooks sametick.Hooks[S], open OpenStream[S]) (err error) {
	hooks.Violation = f.policy.over(hooks.Violation)
	if hooks, err = keepDesyncs(game, hooks, f.desyncs, cmd.ErrOrStderr()); err != nil {
		return err
	}
	host := func(s *server.Server, opts server.Options[S]) (*server.Match, error) {
		return server.Host(s, game, opts)
	}
	if f.sync == sametick.Video {
		stream, err := openStream(f, game.Name, open)
		if err != nil {
			return err
		}
		defer stream.Close()
		f.config.Handler, host = stream, stream.Host
	}
	if len(f.fleet.Lobby) > 0 {
		return serveLobby(cmd, f, game, hooks)
	}
	files, err := createRecordings(f.record, f.matches)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, files.close()) }()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	s, err := server.Listen(f.config)
	if err != nil {
		return err
	}
	defer s.Close()
	var matches []*server.Match
	for i := range f.matches {
		m, err := host(s, matchOptions(f, hooks, files.of(i)))
		if err != nil {
			return err
		}
		matches = append(matches, m)
	}
	switch {
	case f.playing:
		announcePlay(cmd, s.Addr())
	case f.sync == sametick.Video:
		public, _, _ := strings.Cut(matches[0].Invite(), "/")
		fmt.Fprintf(cmd.OutOrStdout(), "serving %s on %s as video, at http://%s/\n", game.Name, s.Addr(), public)
	default:
		fmt.Fprintf(cmd.OutOrStdout(), "serving %s on %s with the invite %s\n", game.Name, s.Addr(), matches[0].Invite())
	}

	ctx, stop := context.WithCancel(cmd.Context())
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() { shutDown(ctx, s, signals, f.drain) })
	if f.playing {
		watcher.Go(func() { keepCompany(ctx, game, matches[0], f) })
	}
	var failures error
	for _, m := range matches {
		failures = errors.Join(failures, m.Wait())
	}
	return failures
}

func matchOptions[S any](f *serveFlags, hooks sametick.Hooks[S], record io.Writer) server.Options[S] {
	return server.Options[S]{
		MaxPlayers: f.maxPlayers, TickRate: f.tickRate, MaxRewind: f.maxRewind, ResumeWindow: f.resumeWindow,
		Sync: f.sync, Turns: f.turns, TimeDelay: f.timeDelay, Settings: f.settings, Hooks: hooks, Record: record, KeepFlagged: f.keepFlagged,
	}
}

// shutDown closes s when ctx ends or at a signal, and drains it first if that
// is SIGTERM. Another signal cuts the draining short. One that comes while s is
// closing ends the process.
func shutDown(ctx context.Context, s *server.Server, signals chan os.Signal, drain time.Duration) {
	defer s.Close()
	defer signal.Stop(signals)
	select {
	case <-ctx.Done():
		return
	case received := <-signals:
		if received != syscall.SIGTERM {
			return
		}
	}
	ctx, cancel := context.WithTimeout(ctx, drain)
	defer cancel()
	go func() {
		select {
		case <-signals:
			cancel()
		case <-ctx.Done():
		}
	}()
	_ = s.Drain(ctx) // reaching the deadline is an orderly end too
}
