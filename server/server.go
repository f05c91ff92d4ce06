//go:build !js

// Package server hosts a game on real sockets.
//
// A Server has one port. On UDP it carries native clients' encrypted packets.
// On TCP it gives those clients their connect tokens over TLS, and serves plain
// HTTP: browsers' WebSockets at /sametick, and /healthz.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/snapshots"
)

// Options describe a match and where to host it. The zero value works.
type Options[S any] struct {
	// Addr is the host and port to listen on. Empty means 127.0.0.1:7777, an
	// empty host means every interface, and port 0 picks a free one.
	Addr string
	// MaxPlayers is the number of seats, up to 4,096. Zero means 64.
	MaxPlayers int
	// TickRate replaces the Game's, unless it is zero. Clients learn it when they join.
	TickRate int
	// MaxRewind is how far into the past Table.SeenBy may look, up to 1.5 s.
	// Zero means 800 ms, and a negative value means not at all.
	MaxRewind time.Duration
	// Settings go to Game.Setup.
	Settings map[string]string
	Hooks    sametick.Hooks[S]

	// Handler, if set, serves every other HTTP path, such as the game's page.
	Handler http.Handler
	// Origins are the hosts of other sites whose pages may join, as patterns of
	// path.Match. Pages from this server always may.
	Origins []string
	// Debug lets clients switch off SendDeltas and AdaptRate, at the server's cost.
	Debug bool
	// Logger hears of joins, leaves and dropped datagrams. Nil means slog.Default.
	Logger *slog.Logger
}

// Stats describe a running Server.
type Stats struct {
	Tick    uint64
	Players int
	// Dropped counts datagrams that were malformed, forged, replayed or from strangers.
	Dropped uint64
}

// Server hosts one match. Its methods are safe for concurrent use.
type Server struct {
	host     *snapshots.Host
	ports    *ports
	log      *slog.Logger
	epoch    time.Time
	started  atomic.Bool
	jobs     sync.WaitGroup
	jobsCtx  context.Context
	stopJobs context.CancelFunc

	mu       sync.Mutex
	stats    Stats
	lastTick time.Time
}

// jobTimeout is how long a hook that runs off the tick has before its context ends.
const jobTimeout = 30 * time.Second

// Run is Listen and then Serve.
func Run[S, I any](ctx context.Context, game *sametick.Game[S, I], opts Options[S]) error {
	s, err := Listen(game, opts)
	if err != nil {
		return err
	}
	return s.Serve(ctx)
}

// Listen opens the port and sets up the match. Serve must follow, as that is
// what closes the port again.
func Listen[S, I any](game *sametick.Game[S, I], opts Options[S]) (*Server, error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	seats := cmp.Or(opts.MaxPlayers, 64)
	if err := snapshots.CheckPlayers(seats); err != nil {
		return nil, err
	}
	s := &Server{log: cmp.Or(opts.Logger, slog.Default()), epoch: time.Now()}
	// Spare connections let a newcomer be told why there is no seat, or take back its own.
	if s.ports, err = openPorts(cmp.Or(opts.Addr, "127.0.0.1:7777"), seats+32, opts.Origins, s.now); err != nil {
		return nil, err
	}
	s.ports.route(opts.Handler, s.health, s.log)
	s.host, err = snapshots.NewHost(snapshots.HostConfig{
		Rules: rules, Hooks: s.cancelAdmissions(model.BindHooks(opts.Hooks)), Settings: opts.Settings, MaxPlayers: seats,
		TickRate: opts.TickRate, MaxRewind: opts.MaxRewind, Debug: opts.Debug,
		Endpoint: s.ports.endpoint, Random: rand.Reader, Go: s.runJob, Log: s.log,
	})
	if err != nil {
		s.ports.close()
		return nil, err
	}
	return s, nil
}

// cancelAdmissions ends Admit's context with the match. What Leave saves is
// still given its time.
func (s *Server) cancelAdmissions(hooks model.Hooks) model.Hooks {
	s.jobsCtx, s.stopJobs = context.WithCancel(context.Background())
	admit := hooks.Admit
	hooks.Admit = func(ctx context.Context, who sametick.Identity, credential string) (model.Seated, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.jobsCtx, cancel)()
		return admit(ctx, who, credential)
	}
	return hooks
}

func (s *Server) runJob(job func(context.Context)) {
	s.jobs.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), jobTimeout)
		defer cancel()
		job(ctx)
	})
}

func (s *Server) now() time.Duration { return time.Since(s.epoch) }

// Addr is the host and port that the server listens on.
func (s *Server) Addr() string { return s.ports.addr }

// Invite is Addr with the fingerprint that lets a native client be sure of the
// server, as in 127.0.0.1:7777#k3v…. Its host and port may be replaced by
// others that reach the server. The fingerprint is new at each start.
func (s *Server) Invite() string { return s.ports.addr + "#" + s.ports.issuer.Fingerprint() }

// Stats returns the figures of the last tick.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

// Serve runs the match until Step ends it or ctx does. It then tells the
// players, waits for the hooks, and closes the port. It returns nil unless the
// State or the port failed.
func (s *Server) Serve(ctx context.Context) error {
	if s.started.Swap(true) {
		return errors.New("a Server serves one match; call Listen again for another")
	}
	failed := s.ports.serve()
	defer s.jobs.Wait()
	defer s.stopJobs()
	defer s.ports.close()
	return s.loop(ctx, failed)
}

// health fails once the match has stopped ticking.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	stuck := !s.lastTick.IsZero() && time.Since(s.lastTick) > 5*time.Second
	s.mu.Unlock()
	if stuck {
		http.Error(w, "the match has stopped ticking", http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}
