//go:build !js

package demo

import (
	"context"
	"sync"
	"time"

	"github.com/sametick/sametick"
)

// botCredential keeps a player from counting as company.
const botCredential = "the demo's bot"

// company knows how long a match has had no person in it.
type company struct {
	// audience is used under video alone.
	audience audience

	mu sync.Mutex
	// people counts the seats of each account, since a new one may be admitted before the old has left.
	people map[string]int
	wanted time.Time
}

// want notes that someone is on their way in.
func (c *company) want() { c.count("", 0) }

func (c *company) count(account string, change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	seats := c.people[account] + change
	if seats < 0 { // a bot has left
		return
	}
	if c.people[account], c.wanted = seats, time.Now(); seats == 0 {
		delete(c.people, account)
	}
}

func (c *company) emptyFor() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.people) > 0 {
		return 0
	}
	return time.Since(c.wanted)
}

func companyHooks[S any](c *company) sametick.Hooks[S] {
	return sametick.Hooks[S]{
		Admit: func(_ context.Context, who sametick.Identity, credential string) (func(*S, sametick.Player), error) {
			if credential != botCredential {
				c.count(who.Account, 1)
			}
			return nil, nil
		},
		Leave: func(_ *S, _ sametick.Player, who sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
			c.count(who.Account, -1)
			return nil
		},
	}
}
