//go:build !js

// Package lobby finds players for each other, and a server or a host among them.
//
// All that it knows is in the database, and each request is one transaction, so
// any number of replicas can serve it and any can be killed. The bus only spares
// waiting: whoever misses a nudge finds the news a second later. Only the signals
// between players, which last for moments, rest on the bus alone.
package lobby

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/sametick/sametick/internal/lobby/bus"
	"github.com/sametick/sametick/internal/lobby/relay"
	"github.com/sametick/sametick/internal/lobby/store"
	"github.com/sametick/sametick/internal/ration"
)

// Lobby is one replica, and an http.Handler.
type Lobby struct {
	cfg     Config
	id      string
	db      *store.DB
	bus     *bus.Bus
	mux     *http.ServeMux
	metrics *metrics
	backend *backend      // or nil
	relay   *relay.Server // or nil
	mail    mail

	requests, guests *ration.Limiter
	hashing          chan struct{} // holds one element for each password being hashed

	closing context.Context
	close   context.CancelFunc
	running sync.WaitGroup
	present presence
	playing presence // those who listen for news of a hosted match
	keeper  keeper
}

// New opens the database and the bus, and starts making matches. Close must follow.
func New(ctx context.Context, cfg Config) (_ *Lobby, err error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	l := &Lobby{
		cfg: cfg, id: rand.Text(), hashing: make(chan struct{}, runtime.GOMAXPROCS(0)), present: presence{counts: map[string]int{}},
		playing: presence{counts: map[string]int{}}, mail: mail{boxes: map[string][]letter{}, senders: map[string]*rate.Limiter{}},
		requests: ration.NewLimiter(ration.Rate{PerSecond: cfg.Rate, Burst: 10 * cfg.Rate}, loopbackRate),
		guests:   ration.NewLimiter(ration.Rate{PerSecond: cfg.Rate / 50, Burst: 2 * cfg.Rate}, loopbackRate),
	}
	if l.backend, err = newBackend(cfg.BackendKey); err != nil {
		return nil, err
	}
	if l.db, err = store.Open(ctx, cfg.DB); err != nil {
		return nil, err
	}
	if l.bus, err = bus.Open(cfg.Bus); err != nil {
		l.db.Close()
		return nil, err
	}
	l.closing, l.close = context.WithCancel(context.Background())
	l.metrics = newMetrics()
	if err = l.bus.Receive(l.deliver); err == nil && cfg.Relay.Addr != "" {
		cfg.Relay.Plays, cfg.Relay.Metrics, cfg.Relay.Now = l.stillPlays, l.metrics.registry, cfg.now
		if l.relay, err = relay.Listen(cfg.Relay); err != nil {
			err = fmt.Errorf("the TURN server: %w", err)
		}
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	l.route()
	if !cfg.manual {
		l.running.Go(l.keep)
	}
	return l, nil
}

// Interrupt ends every request that waits for news, and the making of matches.
func (l *Lobby) Interrupt() { l.close() }

// Close frees all that the Lobby holds.
func (l *Lobby) Close() {
	l.close()
	l.running.Wait()
	if l.relay != nil {
		l.relay.Close()
	}
	l.bus.Close()
	l.db.Close()
}

// Metrics serves Prometheus.
func (l *Lobby) Metrics() http.Handler { return l.metrics.handler }

// txn is a transaction, and who is to hear of it.
type txn struct {
	*store.Tx
	cfg     *Config
	now     int64
	nudges  []string
	metrics *metrics
	counted []prometheus.Counter
}

// count adds one to a metric, once the transaction has committed.
func (t *txn) count(c prometheus.Counter) { t.counted = append(t.counted, c) }

func (l *Lobby) now() int64 { return l.cfg.now().UnixMilli() }

func (l *Lobby) write(ctx context.Context, do func(*txn) error) error {
	var t *txn
	err := l.db.Write(ctx, func(tx *store.Tx) error {
		t = &txn{Tx: tx, cfg: &l.cfg, now: l.now(), metrics: l.metrics}
		return do(t)
	})
	if err == nil {
		l.bus.Nudge(t.nudges)
		for _, c := range t.counted {
			c.Inc()
		}
	}
	return err
}

// read returns what do makes of one moment of the database.
func read[T any](ctx context.Context, l *Lobby, do func(*txn) (T, error)) (result T, err error) {
	err = l.db.Read(ctx, func(tx *store.Tx) (err error) {
		result, err = do(&txn{Tx: tx, cfg: &l.cfg, now: l.now()})
		return err
	})
	return result, err
}

// ago is the time so long before the transaction's.
func (t *txn) ago(d time.Duration) int64 { return t.now - d.Milliseconds() }

// The columns by which accounts are picked.
const (
	byID     = "id"
	byParty  = "party"
	byRoom   = "room"
	byTicket = "ticket"
	byMatch  = "playing"
)

// change updates the accounts whose column has a value, and tells them. The
// assignments, each followed by a comma, are constant text whose arguments start at $3.
func (t *txn) change(column, value, assignments string, args ...any) {
	query := `UPDATE accounts SET ` + assignments + ` revision = revision + 1, changed = $2 WHERE ` + column + ` = $1 RETURNING id`
	t.nudges = append(t.nudges, store.Column[string](t.Tx, query, append([]any{value, t.now}, args...)...)...)
}

// flag is a boolean as the database has it, and as a count.
func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

func (l *Lobby) log() *slog.Logger { return cmp.Or(l.cfg.Log, slog.Default()) }
