//go:build !js

package server

import (
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
)

// maxPrelude is how many of an account's latest violations are held, in case it is flagged later.
const maxPrelude = 20

// docket is what the lobby is to hear of one match's violations.
type docket struct {
	maxReplay int64  // as in api.Order
	dir       string // for the spool
	news      chan struct{}

	mu       sync.Mutex
	suspects map[string]*suspect
	unheard  []api.Charge
	heard    int
	flagged  bool
}

type suspect struct {
	prelude []api.Violation
	filed   int // in the case, which there is from 1
}

func newDocket(maxReplay int64, dir string) *docket {
	return &docket{maxReplay: maxReplay, dir: dir, news: make(chan struct{}, 1), suspects: map[string]*suspect{}}
}

// add queues every ban, and as much as a case holds. Those that are only logged may take half of that.
func (d *docket) add(v sametick.Violation) {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := api.Charge{Account: v.Who.Account, Violation: api.Violation{
		Player: int64(v.Player), Tick: v.Tick, Kind: v.Kind, Evidence: v.Evidence, Count: v.Count,
		Review: v.Sanction.Review, Kick: v.Sanction.Kick, Ban: v.Sanction.Ban.Milliseconds(),
	}}
	if v.Sanction.Ban%time.Millisecond > 0 {
		c.Ban++
	}
	s := d.suspects[c.Account]
	if s == nil {
		s = new(suspect)
		d.suspects[c.Account] = s
	}
	switch {
	case s.filed == 0 && !c.Review:
		s.prelude = append(s.prelude[max(0, len(s.prelude)+1-maxPrelude):], c.Violation)
	case s.filed == 0:
		for _, earlier := range s.prelude {
			d.unheard = append(d.unheard, api.Charge{Violation: earlier, Account: c.Account, Case: true, Earlier: true})
		}
		s.filed, s.prelude, c.Case, d.flagged = len(s.prelude)+1, nil, true, true
	case s.filed < api.MaxViolations/2 || s.filed < api.MaxViolations && (c.Review || c.Kick):
		s.filed, c.Case = s.filed+1, true
	}
	if c.Case || c.Ban > 0 {
		d.unheard = append(d.unheard, c)
		select {
		case d.news <- struct{}{}:
		default:
		}
	}
}

// next gives the first of those that the lobby has yet to acknowledge.
func (d *docket) next() api.Charges {
	d.mu.Lock()
	defer d.mu.Unlock()
	return api.Charges{First: d.heard, Charges: slices.Clone(d.unheard[:min(len(d.unheard), api.MaxCharges)])}
}

func (d *docket) acknowledge(n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.heard, d.unheard = d.heard+n, d.unheard[n:]
}
