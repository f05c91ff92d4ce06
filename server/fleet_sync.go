//go:build !js

package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/backoff"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// partingTime is how long results still get once the server must stop.
	partingTime = 3 * time.Second
	// syncGap is the least time from one sync to the next.
	syncGap = 20 * time.Millisecond
)

// enlistment is one call of Enlist.
type enlistment struct {
	id     string
	server *Server
	fleet  Fleet
	log    *slog.Logger
	lobby  *lobbyClient
	host   func(Order, *places) (*Match, io.Writer, error)
	news   chan struct{} // holds a token while the lobby is owed a sync
	jobs   sync.WaitGroup

	// Only the goroutine of Enlist uses these.
	report    api.Server
	idleSince time.Time // zero while there is a match

	mu        sync.Mutex
	duties    map[string]*duty
	lost      int // results that were given up
	unpressed int // and charges
	unsent    int // and replays
	unsaved   int // matches in which a hook failed
}

func (e *enlistment) tell() {
	select {
	case e.news <- struct{}{}:
	default:
	}
}

// change makes one under the lock, and has the lobby told.
func (e *enlistment) change(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
	e.tell()
}

func (e *enlistment) run(ctx context.Context) error {
	// Matches end with stop, and talk with the lobby a little later.
	stop, stopNow := context.WithCancel(ctx)
	talk, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	e.jobs.Go(func() {
		defer hangUp()
		defer stopNow()
		for draining := e.server.draining; stop.Err() == nil; e.tell() {
			select {
			case <-draining:
				draining = nil
			case <-e.server.stopping:
				stopNow()
			case <-stop.Done():
			}
		}
		backoff.Sleep(talk, partingTime)
	})
	err := e.follow(talk, stop)
	stopNow()
	hangUp()
	e.jobs.Wait()
	e.lobby.http.CloseIdleConnections()
	if e.lost > 0 {
		return fmt.Errorf("the lobby could not be reached, and lacks the results of %d of its matches; the log has them", e.lost)
	}
	if e.unpressed > 0 {
		return fmt.Errorf("the lobby could not be reached, and lacks %d bans or flags; the log has them", e.unpressed)
	}
	if e.unsent > 0 {
		return fmt.Errorf("the server had to stop before the lobby had the replays of %d of its flagged matches; the log names them", e.unsent)
	}
	if e.unsaved > 0 {
		return fmt.Errorf("a Leave or Stop hook failed in %d of the server's matches; the log has the errors", e.unsaved)
	}
	return err
}

// follow syncs until the server has nothing left to do.
func (e *enlistment) follow(talk, stop context.Context) error {
	accepted, failures := false, 0
	for talk.Err() == nil {
		began := time.Now()
		idle := e.compose(stop.Err() != nil)
		parting := idle && e.report.Draining
		orders, err := e.sync(talk, parting)
		switch {
		case err == nil:
			if !accepted || failures > 0 {
				e.log.Info("working for the lobby", "server", e.id, "region", e.fleet.Region)
			}
			accepted, failures, e.report.Known = true, 0, orders.Revision
			if fresh := e.obey(talk, stop, orders.Matches); parting && !fresh {
				return nil
			}
			backoff.Sleep(talk, syncGap-time.Since(began))
		case errors.Is(err, context.Canceled):
			e.report.Known = ""
		case !accepted && refusedAs(err, api.Unauthorized, api.Forbidden, api.Malformed, api.NotFound):
			return fmt.Errorf("the lobby turned this server down: %w", err)
		default:
			if failures++; failures == 1 {
				e.log.Warn("lost the lobby, and will keep trying", "error", err)
			}
			if parting && failures >= len(e.fleet.Lobby) {
				return nil
			}
			e.report.Known = ""
			retry.Pause(talk, failures)
		}
	}
	return nil
}

// compose brings the report up to date, and says whether every match is over and delivered.
func (e *enlistment) compose(stopping bool) (idle bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := &e.report
	select {
	case <-e.news:
		r.Known = ""
	default:
	}
	r.ID, r.Matches, idle = e.id, []api.Running{}, true
	for _, id := range slices.Sorted(maps.Keys(e.duties)) {
		d := e.duties[id]
		if running := d.running; running.ID != "" && !d.dropped {
			running.Left = d.places.departures()
			r.Matches = append(r.Matches, running)
		}
		idle = idle && d.done
	}
	if !idle {
		e.idleSince = time.Time{}
	} else if e.idleSince.IsZero() {
		e.idleSince = time.Now()
	}
	r.Sequence++
	r.Draining = r.Draining || stopping || isClosed(e.server.draining) || idle && e.fleet.MaxIdle > 0 && time.Since(e.idleSince) >= e.fleet.MaxIdle
	return idle
}

// sync sends the report. One with news asks for an answer at once and is never cut
// short, so that a stream of news cannot keep the server from hearing its orders.
func (e *enlistment) sync(ctx context.Context, urgent bool) (api.Orders, error) {
	report := e.report
	if urgent {
		report.Known = ""
	}
	ctx, cancel := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel()
	if report.Known == "" {
		return call[api.Orders](ctx, e.lobby, api.SyncServer, report, 0)
	}
	var idleEnds <-chan time.Time
	if e.fleet.MaxIdle > 0 && !e.idleSince.IsZero() {
		idleEnds = time.After(e.fleet.MaxIdle - time.Since(e.idleSince))
	}
	watcher.Go(func() {
		defer cancel()
		select {
		case <-e.news:
			e.tell() // the answer may have come at the same moment
		case <-idleEnds:
		case <-ctx.Done():
		}
	})
	return call[api.Orders](ctx, e.lobby, api.SyncServer, report, api.SyncSeconds*time.Second)
}

// obey starts the orders that are new, and reports whether there were any. It stops
// the matches that the lobby has given up, since their players may be in others by now.
func (e *enlistment) obey(talk, stop context.Context, orders []api.Order) (fresh bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.duties, func(_ string, d *duty) bool { return d.dropped && d.done })
	listed := map[string]bool{}
	for _, order := range orders {
		listed[order.ID] = true
		if d := e.duties[order.ID]; d != nil {
			d.places.follow(order.Places)
			continue
		}
		if stop.Err() != nil {
			continue
		}
		stop, cancel := context.WithCancel(stop)
		d := &duty{stop: cancel, places: &places{
			key: order.Key, joinTimeout: e.fleet.JoinTimeout, tell: e.tell, over: make(chan struct{}), byNumber: map[int]*place{},
			docket: newDocket(order.MaxReplay, e.fleet.TempDir),
		}}
		e.duties[order.ID], e.idleSince, fresh = d, time.Time{}, true
		e.jobs.Go(func() { e.perform(talk, stop, d, order) })
	}
	for id, d := range e.duties {
		if !listed[id] {
			d.dropped = true
			d.stop()
		}
	}
	return fresh
}
