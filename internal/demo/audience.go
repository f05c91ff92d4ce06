//go:build !js

package demo

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/demo/web/scores"
)

// maxViewers is more than a gateway seats, so that one who joins again need not wait for their old place.
const maxViewers = 32

// audience is the pages that a match is streamed to, and the scoreboard that they are served.
type audience struct {
	mu      sync.Mutex
	viewers map[string]*viewer // by id
	seats   map[string]sametick.Player
	lines   []scores.Line
}

// scoreboard is what a viewer is sent, again and again.
type scoreboard struct {
	// Viewer is the page's own id, which it gives as its credential.
	Viewer string
	Me     sametick.Player
	Lines  []scores.Line
}

// admit returns nil if there is no room.
func (a *audience) admit() *viewer {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.viewers) == maxViewers {
		return nil
	}
	v := &viewer{id: rand.Text()}
	a.viewers[v.id] = v
	return v
}

func (a *audience) dismiss(v *viewer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.viewers, v.id)
}

func (a *audience) find(id string) *viewer {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.viewers[id]
}

func (a *audience) scoreboard(v *viewer) scoreboard {
	a.mu.Lock()
	defer a.mu.Unlock()
	return scoreboard{v.id, a.seats[v.account], slices.Clone(a.lines)}
}

// audienceHooks readies a for a match, and adds to the Admit and Leave of inner.
func audienceHooks[S any](a *audience, inner sametick.Hooks[S], score func([]scores.Line, *S) []scores.Line) sametick.Hooks[S] {
	a.viewers, a.seats = map[string]*viewer{}, map[string]sametick.Player{}
	return sametick.Hooks[S]{
		Admit: func(ctx context.Context, who sametick.Identity, credential string) (func(*S, sametick.Player), error) {
			_, err := inner.Admit(ctx, who, credential)
			a.mu.Lock()
			defer a.mu.Unlock()
			if v := a.viewers[credential]; v != nil {
				v.account = who.Account
			}
			return func(_ *S, p sametick.Player) {
				a.mu.Lock()
				defer a.mu.Unlock()
				a.seats[who.Account] = p
			}, err
		},
		Leave: func(s *S, p sametick.Player, who sametick.Identity, why sametick.LeaveReason) func(context.Context) error {
			a.mu.Lock()
			defer a.mu.Unlock()
			if a.seats[who.Account] == p {
				delete(a.seats, who.Account)
			}
			return inner.Leave(s, p, who, why)
		},
		AfterTick: func(s *S, _ uint64) {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.lines = score(a.lines[:0], s)
		},
	}
}
