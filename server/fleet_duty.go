//go:build !js

package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/transport"
)

// maxRefusal is the most bytes of a reason that the lobby is given.
const maxRefusal = 256

// duty is an order that the server has seen. It is kept until the lobby no
// longer lists it, so that no match starts twice.
type duty struct {
	places *places
	stop   context.CancelFunc

	// The enlistment's lock guards the rest.
	running api.Running // zero until it has started or been refused, and once the lobby has its result
	done    bool
	// dropped says that the lobby has stopped listing it. It may still place it here anew.
	dropped bool
}

// perform runs an order until stop ends, and delivers its result, charges and replay until ctx does.
func (e *enlistment) perform(ctx, stop context.Context, d *duty, order api.Order) {
	defer e.change(func() { d.done = true })
	m, release, err := e.start(order, d.places)
	defer func() {
		if err := release(); err != nil {
			e.log.Error("the recording could not be closed", "match", order.ID, "error", err)
		}
	}()
	if errors.Is(err, ErrClosed) {
		d.places.end(false, nil)
		return // the lobby finds another server, once it hears that this one drains
	}
	if err != nil {
		e.log.Warn("refused the lobby's match", "match", order.ID, "error", err)
		d.places.end(false, nil)
		if errors.Is(err, ErrPanicked) {
			err = errFailed
		}
		text := cmp.Or(err.Error(), errFailed.Error())
		e.change(func() {
			d.running = api.Running{ID: order.ID, Refusal: strings.ToValidUTF8(text[:min(len(text), maxRefusal)], "")}
		})
		return
	}
	var pressing sync.WaitGroup
	pressing.Go(func() { e.press(ctx, m) })
	d.places.follow(order.Places)
	webInvite := m.Invite()
	if e.fleet.WebURL != "" {
		webInvite = e.fleet.WebURL + "/" + m.name
	}
	e.change(func() { d.running = api.Running{ID: order.ID, Invite: m.Invite(), WebInvite: webInvite} })
	select {
	case <-d.places.over:
	case <-stop.Done():
	case <-m.done:
	}
	d.places.end(false, nil)
	result := d.places.result
	if len(result.Ranks) == 0 { // or else Step has ended it, and the goodbyes may take their time
		m.Stop()
	}
	result.Server, result.Match = e.id, order.ID
	e.deliver(ctx, d, result)
	e.change(func() { d.running = api.Running{} })
	pressing.Wait() // which outlasts the match
	if <-m.done; len(m.hookErrs) > 0 {
		e.change(func() { e.unsaved++ })
	}
	e.upload(ctx, m)
}

// start checks an order, and hosts it. release is to be called once the match is over, or refused.
func (e *enlistment) start(o api.Order, places *places) (m *Match, release func() error, err error) {
	order := Order{ID: o.ID, Mode: o.Mode, Room: o.Room, Settings: o.Settings, Teams: o.Teams, TeamSize: o.TeamSize}
	release = func() error { return nil }
	if err := transport.CheckMatchName(o.ID); err != nil {
		return nil, release, err
	}
	if min(o.Teams, o.TeamSize, len(o.Places), len(o.Key)) < 1 || max(o.Teams, o.TeamSize) > api.MaxSeats {
		return nil, release, errors.New("the order lacks a key, a player or a sound number of seats")
	}
	if o.Sync != "" {
		if err := order.Sync.UnmarshalText([]byte(o.Sync)); err != nil {
			return nil, release, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.Settings)) {
		if o.Room && !slices.Contains(e.fleet.RoomSettings, key) {
			return nil, release, fmt.Errorf("the server does not let a room choose the setting %q", key)
		}
	}
	defer func() {
		if value := recover(); value != nil {
			e.log.Error("the match's options panicked", "match", o.ID, "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
			err = ErrPanicked
		}
	}()
	m, record, err := e.host(order, places)
	if closer, ok := record.(io.Closer); ok {
		release = closer.Close
	}
	return m, release, err
}

// hostOrder also returns the Record of the options.
func hostOrder[S, I any](s *Server, game *sametick.Game[S, I], options func(Order) (Options[S], error), order Order, places *places) (*Match, io.Writer, error) {
	opts, err := options(order)
	if err != nil {
		return nil, nil, err
	}
	seats, settings := order.Teams*order.TeamSize, map[string]string{}
	if opts.MaxPlayers != 0 && seats > opts.MaxPlayers {
		return nil, opts.Record, fmt.Errorf("the match has %d seats, and the server's limit is %d", seats, opts.MaxPlayers)
	}
	maps.Copy(settings, opts.Settings)
	maps.Copy(settings, order.Settings)
	opts.Name, opts.Sync, opts.Settings, opts.MaxPlayers = order.ID, cmp.Or(order.Sync, opts.Sync), settings, seats
	m, err := hostPlaced(s, game, opts, places)
	return m, opts.Record, err
}

// deliver posts a result until the lobby takes it or turns it down for good, or ctx ends.
func (e *enlistment) deliver(ctx context.Context, d *duty, result api.Result) {
	log := e.log.With("match", result.Match, "void", result.Void, "ranks", result.Ranks, "left", result.Left)
	for failures := 1; e.wanted(d); failures++ {
		_, err := call[struct{}](ctx, e.lobby, api.PostResult, result, 0)
		switch {
		case err == nil:
			log.Info("the lobby has the result")
			return
		case refusedAs(err, api.Malformed, api.Forbidden, api.NotFound, api.TooLarge):
			log.Error("the lobby refused the result", "error", err)
			return
		case ctx.Err() != nil:
			log.Error("the result did not reach the lobby", "error", err)
			e.change(func() { e.lost++ })
			return
		case failures == 1:
			log.Warn("the result waits for the lobby", "error", err)
		}
		retry.Pause(ctx, failures)
	}
	log.Warn("the lobby no longer lists the match, and is owed no result")
}

func (e *enlistment) wanted(d *duty) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !d.dropped
}
