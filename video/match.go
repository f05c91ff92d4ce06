//go:build !js

package video

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/video/stream"
	"github.com/sametick/sametick/server"
)

// match is a room with its types erased.
type match interface {
	name() string
	// resume returns nil unless the key has a seat.
	resume(key string, behind func() time.Duration) stream.Source
	join(ctx context.Context, opts client.Options, behind func() time.Duration) (stream.Source, error)
	// expireSeats gives up those that wait for their players.
	expireSeats()
}

// room is a streamed match, and its players' seats.
type room[S, I any] struct {
	game         *sametick.Game[S, I]
	newScreen    func(sametick.Player, int) Screen[S, I]
	hosted       *server.Match
	invite       string
	resumeWindow time.Duration

	mu    sync.Mutex             // never held while a seat's is taken
	seats map[string]*seat[S, I] // by key
}

func (r *room[S, I]) name() string { return r.hosted.Name() }

func (r *room[S, I]) resume(key string, behind func() time.Duration) stream.Source {
	r.mu.Lock()
	kept := r.seats[key]
	r.mu.Unlock()
	if s := (&source[S, I]{behind: behind, newScreen: r.newScreen}); kept != nil && kept.take(s) {
		return s
	}
	return nil
}

func (r *room[S, I]) join(ctx context.Context, opts client.Options, behind func() time.Duration) (_ stream.Source, err error) {
	opts.Key = cmp.Or(opts.Key, rand.Text())
	fresh, s := &seat[S, I]{room: r, key: opts.Key}, &source[S, I]{behind: behind, newScreen: r.newScreen}
	if fresh.session, err = client.Join(model.WithBehind(ctx, fresh.behind), r.game, r.invite, opts); err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // the player did not dial that address
	}
	fresh.take(s)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seats[fresh.key] = fresh
	return s, nil
}

func (r *room[S, I]) forget(s *seat[S, I]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seats[s.key] == s {
		delete(r.seats, s.key)
	}
}

func (r *room[S, I]) expireSeats() {
	r.mu.Lock()
	seats := slices.Collect(maps.Values(r.seats))
	r.mu.Unlock()
	for _, s := range seats {
		s.expire()
	}
}
