//go:build !js

// Package server hosts games on real sockets.
//
// A Server holds any number of matches, each on a goroutine of its own, behind
// one port. On UDP the port carries native clients' encrypted packets. On TCP it
// gives those clients their connect tokens over TLS, and serves plain HTTP:
// browsers at /sametick, /healthz and /metrics. WebTransport has a second UDP port.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

// Errors to test with errors.Is.
var (
	// ErrClosed says that Host came after Drain or Close.
	ErrClosed = errors.New("the server takes no new matches")
	// ErrNameTaken says that a match of that name is still running.
	ErrNameTaken = errors.New("the name is taken")
	// ErrEnded says that Send came after the end of its match.
	ErrEnded = model.ErrEnded
	// ErrOverloaded says that Send was given too much for one tick. Try again after the next.
	ErrOverloaded = conn.ErrOverloaded
	// ErrPanicked says that the game or a hook panicked. The log has the stack.
	ErrPanicked = errors.New("the game panicked")
)

// Server listens on behalf of its matches. Its methods are safe for concurrent use.
type Server struct {
	log      *slog.Logger
	epoch    time.Time
	ports    *ports
	metrics  *metrics
	draining chan struct{} // closed by Drain or Close
	stopping chan struct{} // closed by Close, at its start
	closed   chan struct{}
	sweeper  sync.WaitGroup
	closing  sync.Once

	mu       sync.Mutex
	matches  []*Match        // oldest first, from the start of Host until the last hook returns
	numbered uint64          // the last number that was tried as a name
	enlisted []chan struct{} // each is closed when its Enlist returns
	retired  totals          // of the matches that are over
}

// Run hosts one match until Step ends it or ctx does, and returns what
// Match.Wait does. The invite goes to the log.
func Run[S, I any](ctx context.Context, game *sametick.Game[S, I], cfg Config, opts Options[S]) error {
	s, err := Listen(cfg)
	if err != nil {
		return err
	}
	defer s.Close()
	m, err := Host(s, game, opts)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, m.Stop)()
	return m.Wait()
}

// Listen opens the ports and starts answering on them. Host adds the matches,
// and Close must follow.
func Listen(cfg Config) (*Server, error) {
	s := &Server{
		log: cmp.Or(cfg.Logger, slog.Default()), epoch: time.Now(),
		draining: make(chan struct{}), stopping: make(chan struct{}), closed: make(chan struct{}),
	}
	s.metrics = newMetrics(s)
	s.ports = &ports{}
	if err := s.ports.open(s, cfg); err != nil {
		s.ports.close()
		return nil, err
	}
	s.sweeper.Go(s.sweep)
	return s, nil
}

// Addr is the host and port that the server listens on.
func (s *Server) Addr() string { return s.ports.addr.String() }

// Drain lets the matches play on, but takes no new player and no new match.
// Players who have a seat may still resume, and /healthz answers 503. Each match
// stops once it is empty.
//
// A lobby is told, and those whom it has already placed may still come.
//
// Drain returns nil when no match is left, and the lobby has their results. If ctx
// ends first, it stops the rest and returns ctx's error. Close must still follow.
func (s *Server) Drain(ctx context.Context) error {
	matches, first := s.refuseMatches()
	if first {
		s.log.Info("draining", "matches", len(matches))
	}
	for _, done := range s.awaited(matches) {
		select {
		case <-done:
		case <-ctx.Done():
			for _, m := range matches {
				m.Stop()
			}
			return ctx.Err()
		}
	}
	return nil
}

// Close stops every match, waits for their goodbyes and hooks, and closes the
// ports. So a hook must not call it. Further calls only wait for the first.
func (s *Server) Close() {
	s.closing.Do(func() {
		matches, _ := s.refuseMatches()
		close(s.stopping)
		for _, m := range matches {
			m.Stop()
		}
		for _, done := range s.awaited(matches) {
			<-done
		}
		close(s.closed)
		s.sweeper.Wait()
		s.ports.close()
	})
}

// refuseMatches returns the last matches that the server will have.
func (s *Server) refuseMatches() (matches []*Match, first bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first = !isClosed(s.draining); first {
		close(s.draining)
	}
	return slices.Clone(s.matches), first
}

// awaited lists what must finish before a server that takes no more matches is idle.
func (s *Server) awaited(matches []*Match) []chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := slices.Clone(s.enlisted)
	for _, m := range matches {
		all = append(all, m.done)
	}
	return all
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (s *Server) now() time.Duration { return time.Since(s.epoch) }

// add lists m, under the next free number if it has no name.
func (s *Server) add(m *Match) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := func() bool {
		return slices.ContainsFunc(s.matches, func(other *Match) bool { return other.name == m.name })
	}
	switch {
	case isClosed(s.draining):
		return ErrClosed
	case taken():
		return fmt.Errorf("%w: a match called %q is still running", ErrNameTaken, m.name)
	}
	for m.name == "" || taken() {
		s.numbered++
		m.name = strconv.FormatUint(s.numbered, 10)
	}
	s.matches = append(s.matches, m)
	return nil
}

// remove keeps m's counts, so that the server's never fall.
func (s *Server) remove(m *Match) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.matches = slices.DeleteFunc(s.matches, func(other *Match) bool { return other == m })
	s.retired.add(m.status().totals)
}

// find returns the match of that name, or with no name the oldest in play, or nil.
// One that has ended is still found by name, so that who resumes hears the result.
func (s *Server) find(name string) *Match {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.matches {
		if name != "" && name != m.name {
			continue
		}
		if status := m.status(); status.open && (name != "" || !status.ended) {
			return m
		}
	}
	return nil
}

func (s *Server) resolve(name string) (string, bool) {
	if m := s.find(name); m != nil {
		return m.name, true
	}
	return "", false
}

func (s *Server) mint(dialled netip.AddrPort, name string) ([]byte, string, error) {
	m := s.find(name)
	if m == nil {
		return nil, "", transport.ErrNoMatch
	}
	token, err := m.native.Mint(s.now(), dialled)
	return token, m.name, err
}

// health tolerates a stalled match among others that tick, since restarting the
// process would end them all.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	switch c := s.census(); {
	case isClosed(s.draining):
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case c.stalled > 0 && c.stalled == c.matches:
		http.Error(w, "every match has stopped ticking", http.StatusServiceUnavailable)
	default:
		_, _ = w.Write([]byte("ok\n"))
	}
}
