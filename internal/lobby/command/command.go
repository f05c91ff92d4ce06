//go:build !js

// Package command is the lobby's command. It stands apart from the others, so
// that a game's own binary links no database.
package command

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/agones"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/api"
)

type flags struct {
	cfg                      lobby.Config
	addr, metrics, cert, key string
	secretFile, backendFile  string
	logFormat                string
	queues, regions, proxies []string
	relay                    relayFlags
	review                   reviewFlags
	agones                   struct{ url, cert, key, ca, namespace string }
}

// New makes the command.
func New() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use: "lobby", Short: "Run accounts, rooms, matchmaking, relays for player hosts and a fleet of servers", Args: cobra.NoArgs,
		Example: "  sametick lobby --db lobby.db\n  # For other machines, with the secret that the game servers have\n" +
			"  sametick lobby --addr :7700 --secret-file secret.txt --queue name=5v5,teams=2,team-size=5",
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	set := cmd.Flags()
	set.StringVar(&f.addr, "addr", "127.0.0.1:7700", "the `HOST:PORT` to listen on")
	set.StringVar(&f.cfg.DB, "db", "", "an SQLite `FILE` or a postgres:// URL (default $SAMETICK_DB, or sametick-lobby.db)")
	set.StringVar(&f.cfg.Bus, "bus", "", "the nats:// `URL` that replicas share (default $SAMETICK_BUS, or none)")
	set.StringVar(&f.secretFile, "secret-file", "", "the `FILE` of the secret that game servers register with (default $"+commands.FleetSecretVariable+")")
	set.StringVar(&f.backendFile, "backend-key", "", "the `FILE` of the public key or the secret that checks the tokens of the game's backend")
	set.StringArrayVar(&f.queues, "queue", nil, "a queue, as a `SPEC` of "+queueKeys+"; may be repeated (default 1v1, 2v2, ffa and hosted)")
	set.StringArrayVar(&f.regions, "region", nil, "a region to offer while it has no server, as `NAME=PROBE_URL`; may be repeated")
	set.StringVar(&f.cert, "cert", "", "the PEM `FILE` of a certificate chain, to serve HTTPS")
	set.StringVar(&f.key, "key", "", "the PEM `FILE` of that certificate's key")
	set.Float64Var(&f.cfg.Rate, "rate", 50, "requests a second from one address")
	set.StringArrayVar(&f.proxies, "trust-proxy", nil, "the `CIDR` of proxies whose X-Forwarded-For is believed; may be repeated")
	set.StringVar(&f.metrics, "metrics-addr", "", "the `HOST:PORT` that serves /metrics, or off (default that of --addr)")
	set.StringVar(&f.agones.url, "agones-allocator", "", "the `URL` of Agones' allocator, to ask for servers")
	set.StringVar(&f.agones.cert, "agones-cert", "", "the PEM `FILE` of the client certificate for the allocator")
	set.StringVar(&f.agones.key, "agones-key", "", "the PEM `FILE` of that certificate's key")
	set.StringVar(&f.agones.ca, "agones-ca", "", "the PEM `FILE` of the authority that signed the allocator's certificate")
	set.StringVar(&f.agones.namespace, "agones-namespace", "default", "the `NAME` of the game servers' namespace")
	set.StringVar(&f.logFormat, "log-format", "text", "the log's `FORMAT`: text or json")
	f.relay.add(cmd, &f.cfg)
	f.review.add(cmd, &f.cfg)
	return cmd
}

// parse completes the config.
func (f *flags) parse(cmd *cobra.Command) (err error) {
	cfg := &f.cfg
	cfg.DB, cfg.Bus = cmp.Or(cfg.DB, os.Getenv("SAMETICK_DB"), "sametick-lobby.db"), cmp.Or(cfg.Bus, os.Getenv("SAMETICK_BUS"))
	cfg.NoMetrics = f.metrics != ""
	switch {
	case cfg.Rate <= 0:
		return fmt.Errorf("--rate must be above zero, and is %v", cfg.Rate)
	case (f.cert == "") != (f.key == ""):
		return errors.New("--cert and --key go together; give both or neither")
	}
	if cfg.Log, err = commands.NewLogger(f.logFormat, cmd.ErrOrStderr()); err != nil {
		return err
	}
	if cfg.Secret, err = commands.Secret("--secret-file", f.secretFile, commands.FleetSecretVariable); err != nil {
		return err
	}
	if f.backendFile != "" {
		key, err := commands.Secret("--backend-key", f.backendFile, "")
		if cfg.BackendKey = []byte(key); err != nil {
			return err
		}
	}
	if a := f.agones; a.url != "" {
		allocator, err := agones.NewAllocator(a.url, a.cert, a.key, a.ca, a.namespace)
		if err != nil {
			return fmt.Errorf("--agones-allocator: %w", err)
		}
		cfg.Allocate = allocator.Allocate
	}
	for _, spec := range f.queues {
		q, err := parseQueue(spec)
		if cfg.Queues = append(cfg.Queues, q); err != nil {
			return fmt.Errorf("--queue %q: %w", spec, err)
		}
	}
	for _, spec := range f.regions {
		name, probe, _ := strings.Cut(spec, "=")
		if cfg.Regions = append(cfg.Regions, api.Region{Name: name, Probe: probe}); name == "" || !strings.HasPrefix(probe, "http") {
			return fmt.Errorf("--region %q: write it as NAME=PROBE_URL", spec)
		}
	}
	cfg.Proxies, err = parsePrefixes("--trust-proxy", f.proxies)
	return cmp.Or(err, f.relay.parse(cfg), f.review.parse(cfg))
}

func (f *flags) run(cmd *cobra.Command) error {
	if err := f.parse(cmd); err != nil {
		return err
	}
	ctx, stop := commands.UntilSignal(cmd)
	defer stop()
	listener, scheme, err := f.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	at, _ := listener.Addr().(*net.TCPAddr)
	f.cfg.Exposed = !at.IP.IsLoopback()
	l, err := lobby.New(ctx, f.cfg)
	if err != nil {
		return err
	}
	defer l.Close()
	if f.cfg.Secret == "" {
		f.cfg.Log.Warn("no game server can register, since there is no secret; set " + commands.FleetSecretVariable + " or --secret-file")
	}
	if f.cfg.Exposed && f.cfg.Relay.Addr == "" && len(f.cfg.ICEServers) == 0 {
		f.cfg.Log.Warn("players who host can be reached only from their own networks, since there is no STUN or TURN; set --turn-addr or --ice-server")
	}
	failed := make(chan error, 2)
	if f.metrics != "" && f.metrics != "off" {
		private, err := net.Listen("tcp", f.metrics)
		if err != nil {
			return fmt.Errorf("--metrics-addr: %w", err)
		}
		defer f.serve(private, l.Metrics(), failed)()
	}
	defer f.serve(listener, l, failed)()
	defer l.Interrupt()
	fmt.Fprintf(cmd.OutOrStdout(), "the lobby is at %s://%s\n", scheme, listener.Addr())
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

func (f *flags) listen() (_ net.Listener, scheme string, err error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.cert != "" {
		if secure.GetCertificate, err = commands.FollowCertificate(f.cert, f.key, f.cfg.Log); err != nil {
			return nil, "", err
		}
	}
	listener, err := net.Listen("tcp", f.addr)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("cannot listen on %q: %w", f.addr, err)
	case f.cert != "":
		return tls.NewListener(listener, secure), "https", nil
	}
	return listener, "http", nil
}

// serve returns what lets the requests under way finish, and stops.
func (f *flags) serve(listener net.Listener, handler http.Handler, failed chan<- error) (stop func()) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(f.cfg.Log.Handler(), slog.LevelDebug),
	}
	go func() { failed <- server.Serve(listener) }()
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
}
