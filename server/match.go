//go:build !js

package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/discovery"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/web"
)

// spareConnections let a newcomer be told why there is no seat. They are in
// addition to two for each seat, since a resume overlaps what it replaces.
const spareConnections = 32

// Match is one game in progress. Its methods are safe for concurrent use.
type Match struct {
	server    *Server
	name      string
	listing   discovery.Listing
	log       *slog.Logger
	host      engine.Host
	recording recording
	native    *netcode.Server
	browsers  *web.Room
	places    *places // nil unless a lobby has placed the match

	stopping   context.Context
	stop       context.CancelFunc
	admitting  context.Context
	stopAdmits context.CancelFunc
	jobs       sync.WaitGroup
	panicked   atomic.Bool
	done       chan struct{}

	mu          sync.Mutex
	latest      status
	connections []session.Connection
	err         error
	hookErrs    []error // the first and the latest
}

// Host sets up a match, runs its Start hook, and leaves it ticking on a
// goroutine of its own. Matches of different games may share a Server.
func Host[S, I any](s *Server, game *sametick.Game[S, I], opts Options[S]) (*Match, error) {
	return hostPlaced(s, game, opts, nil)
}

func hostPlaced[S, I any](s *Server, game *sametick.Game[S, I], opts Options[S], places *places) (*Match, error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	return s.host(opts.Name, opts.Record, opts.KeepFlagged, places, session.HostConfig{
		Rules: rules, Hooks: model.BindHooks(opts.Hooks), Settings: opts.Settings, MaxPlayers: cmp.Or(opts.MaxPlayers, 64),
		TickRate: opts.TickRate, MaxRewind: opts.MaxRewind, ResumeWindow: opts.ResumeWindow, MaxMessage: opts.MaxMessage,
		TimeDelay: opts.TimeDelay, Sync: opts.Sync, Turns: opts.Turns, Debug: opts.Debug,
	})
}

func (s *Server) host(name string, record io.Writer, keepFlagged string, places *places, cfg session.HostConfig) (*Match, error) {
	if err := session.CheckPlayers(cfg.MaxPlayers); err != nil {
		return nil, err
	}
	if err := transport.CheckMatchName(name); name != "" && err != nil {
		return nil, err
	}
	m := &Match{server: s, name: name, places: places, done: make(chan struct{})}
	m.stopping, m.stop = context.WithCancel(context.Background())
	m.admitting, m.stopAdmits = context.WithCancel(context.Background())
	if err := s.add(m); err != nil {
		return nil, err
	}
	m.log = s.log.With("match", m.name)
	err := m.record(&cfg, record, keepFlagged)
	if err == nil {
		err = m.open(cfg)
	}
	if err != nil {
		m.retire()
		return nil, err
	}
	m.describe(cfg)
	m.publish()
	m.log.Info("match began", "invite", m.Invite())
	go m.run()
	return m, nil
}

func (m *Match) open(cfg session.HostConfig) (err error) {
	p, connections := m.server.ports, 2*(cfg.MaxPlayers+min(max(cfg.Turns.MaxSpectators, 0), session.MaxPlayers))+spareConnections
	m.native, err = p.native.NewServer(p.udp.NewWriter((connections+spareConnections)/2), netcode.ServerConfig{
		Random: rand.Reader, MaxClients: connections, Timeout: model.Timeout,
	})
	if err != nil {
		return err
	}
	m.browsers = p.browsers.Open(m.name, connections)
	cfg.Endpoint, cfg.Random, cfg.Go, cfg.Log = transport.Merge(m.native, m.browsers), rand.Reader, m.runJob, m.log
	if m.places != nil {
		cfg.Usher = m.places.usher
	}
	cfg.Hooks.Admit, cfg.HookFailed = m.guardAdmit(cfg.Hooks), m.hookFailed
	if panicked := m.guard(func() { m.host, err = engine.NewHost(cfg) }); panicked != nil {
		return panicked
	}
	return err
}

// retire frees what the match holds, and its name last.
func (m *Match) retire() {
	m.stop()
	m.stopAdmits()
	m.mu.Lock()
	m.latest.open, m.latest.players, m.connections = false, 0, nil
	m.mu.Unlock()
	if m.native != nil {
		m.native.Close(m.server.now())
		m.browsers.Close()
	}
	m.jobs.Wait()
	m.closeRecording()
	m.server.remove(m)
	close(m.done)
}

// Name is Options.Name, or the number that the match was given.
func (m *Match) Name() string { return m.name }

// Invite is what a client needs to join, as in 127.0.0.1:7777/1#k3v…. The
// fingerprint after the # lets a native client be sure of the server, and is
// new at each Listen.
func (m *Match) Invite() string {
	p := m.server.ports
	return p.public + "/" + m.name + "#" + p.issuer.Fingerprint()
}

// Send queues a copy of a message from the host, which leaves on the next tick.
// It needs a Message hook, and returns ErrEnded once the match is over.
func (m *Match) Send(message sametick.Message) error {
	if status := m.status(); status.ended || !status.open {
		return ErrEnded
	}
	return m.host.Post(message)
}

// Report adds a Violation to the match's stream on its next tick, as Tick.Report does
// in Step. Hooks may call it. The player may be one of the last 1,024 to leave.
func (m *Match) Report(p sametick.Player, kind, evidence string) { m.host.Tip(p, kind, evidence) }

// Stop ends the match early, without waiting for it. Hooks may call it.
func (m *Match) Stop() { m.stop() }

// Wait returns once the match is over, its players have been told and its hooks
// have finished. The error is nil unless the game panicked, or the State, a hook or the recording failed.
func (m *Match) Wait() error {
	<-m.done
	m.mu.Lock()
	defer m.mu.Unlock()
	return errors.Join(append([]error{m.err}, m.hookErrs...)...)
}

// hookFailed keeps the latest error too, which is Stop's if that fails.
func (m *Match) hookFailed(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hookErrs = append(m.hookErrs[:min(len(m.hookErrs), 1)], err)
}

// fail keeps the first error for Wait.
func (m *Match) fail(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err == nil {
		m.err = err
	}
}
