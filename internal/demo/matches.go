//go:build !js

package demo

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/server"
	"github.com/sametick/sametick/video"
)

// defaultLinger is how long a match plays on with no person in it. It outlasts the page's longest join.
const defaultLinger = 20 * time.Second

// matches runs at most one for each choice on the menu: the first all the time,
// since a bare address joins it, and the others while somebody wants them.
type matches struct {
	ctx    context.Context
	server *server.Server
	games  games
	opts   options
	log    *slog.Logger
	// tenders has a goroutine for each match, bot and viewer.
	tenders sync.WaitGroup
	// gateway is nil until someone picks video. It is set with mu held.
	gateway atomic.Pointer[video.Gateway]

	mu      sync.Mutex
	running map[menu.Choice]*match
}

type match struct {
	*server.Match
	company company
	// over ends as the match is told to stop, or stops by itself.
	over context.Context
	end  context.CancelFunc
}

// newMatches runs matches until ctx ends.
func newMatches(ctx context.Context, s *server.Server, games games, opts options, log *slog.Logger) *matches {
	opts.linger = cmp.Or(opts.linger, defaultLinger)
	return &matches{ctx: ctx, server: s, games: games, opts: opts, log: log, running: map[menu.Choice]*match{}}
}

func (all *matches) route(mux *http.ServeMux) {
	mux.Handle("POST "+menu.StartPath+"{name}", http.NewCrossOriginProtection().Handler(all))
	all.routeVideo(mux)
}

// ServeHTTP starts the match that a request names.
func (all *matches) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	choice, ok := menu.Parse(r.PathValue("name"))
	if !ok {
		http.Error(w, "the demo has no such game and model", http.StatusNotFound)
	} else if _, err := all.start(choice); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	}
}

// start returns the match of a choice, and keeps it running for at least opts.linger.
func (all *matches) start(choice menu.Choice) (*match, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := all.ctx.Err(); err != nil {
		return nil, server.ErrClosed
	}
	if m := all.running[choice]; m != nil && m.over.Err() == nil {
		m.company.want()
		return m, nil
	} else if m != nil {
		_ = m.Wait() // for its name; its tender has logged any error
	}
	g, m := all.games[choice.Game], &match{company: company{people: map[string]int{}, wanted: time.Now()}}
	credential := botCredential
	if choice.Model == sametick.Video {
		if err := all.openGateway(); err != nil {
			return nil, err
		}
		credential = all.gateway.Load().Credential(credential)
	}
	var err error
	if m.Match, err = g.host(all.server, all.gateway.Load(), choice, g.own(all.opts.settings), &m.company); err != nil {
		return nil, err
	}
	m.over, m.end = context.WithCancel(all.ctx)
	context.AfterFunc(m.over, m.Stop)
	all.running[choice] = m
	all.tenders.Go(func() {
		defer m.end()
		if err := m.Wait(); err != nil {
			all.log.Error("a match failed", "match", m.Name(), "error", err)
		}
	})
	if choice != menu.Games[0].Best() {
		all.tenders.Go(func() { all.endOnceEmpty(m) })
	}
	for i := range min(all.opts.bots, g.mostBots) {
		all.tenders.Go(func() {
			keepBot(m.over, g, m.Invite(), client.Options{Name: callSign(i), Credential: credential}, all.log)
		})
	}
	return m, nil
}

func (all *matches) endOnceEmpty(m *match) {
	for {
		select {
		case <-m.over.Done():
			return
		case <-time.After(all.opts.linger - m.company.emptyFor()):
		}
		all.mu.Lock()
		if m.company.emptyFor() >= all.opts.linger {
			m.end()
		}
		all.mu.Unlock()
	}
}

// wait returns once ctx has ended, and every match, bot and stream with it.
func (all *matches) wait() {
	<-all.ctx.Done()
	all.mu.Lock()
	clear(all.running) // with the lock, so that a start that is under way has finished
	all.mu.Unlock()
	if gateway := all.gateway.Load(); gateway != nil {
		gateway.Close()
	}
	all.tenders.Wait()
}
