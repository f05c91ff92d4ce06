//go:build !js

package rtc

import (
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pion/ice/v4"
)

const (
	watchInterval = 10 * time.Millisecond
	// settling is how long the chosen pair stands before the other relays are freed.
	settling = 3 * time.Second
)

// routes remembers how each side's candidates are reached, which pion does not
// know of the other's relays. One that was never noted is direct.
type routes struct {
	mu        sync.Mutex
	byID      map[string]route
	byAddress map[netip.AddrPort]route
	known     []netip.AddrPort // signalled, and taken in by the agent
}

func (r *routes) note(c ice.Candidate, via route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil {
		r.byID, r.byAddress = map[string]route{}, map[netip.AddrPort]route{}
	}
	r.byID[c.ID()], r.byAddress[addressOf(c)] = via, via
}

func (r *routes) know(addr netip.AddrPort) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.known = append(r.known, addr)
}

// premature reports a datagram from a relay's port that is not yet known. pion
// would rank that port as direct, and keep the rank after learning better.
func (r *routes) premature(from netip.AddrPort) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Contains(r.known, from) {
		return false
	}
	for addr, via := range r.byAddress {
		if via.relayed() && addr.Addr() == from.Addr() {
			return true
		}
	}
	return false
}

func (r *routes) of(local, remote ice.Candidate) route {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(r.byAddress[addressOf(local)], r.byAddress[addressOf(remote)])
}

func (r *routes) best(pairs []ice.CandidatePairStats) (best route, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	best = viaRelayTCP
	for _, p := range pairs {
		if p.State == ice.CandidatePairStateSucceeded {
			best, ok = min(best, max(r.byID[p.LocalCandidateID], r.byID[p.RemoteCandidateID])), true
		}
	}
	return best, ok
}

// watch closes works as soon as any pair does, and keeps the link's route true
// until the choice has settled. pion reports only the choice, hence the polling.
func (a *agent) watch(works chan<- struct{}) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var chosen netip.AddrPort
	var chosenAt time.Time
	for chosenAt.IsZero() || time.Since(chosenAt) < settling {
		select {
		case <-ticker.C:
		case <-a.link.ctx.Done():
			return
		}
		var via route
		ok := true
		if pair, _ := a.ice.GetSelectedCandidatePair(); pair == nil {
			via, ok = a.routes.best(a.ice.GetCandidatePairsStats())
		} else if via = a.routes.of(pair.Local, pair.Remote); addressOf(pair.Local) != chosen {
			chosen, chosenAt = addressOf(pair.Local), time.Now()
		}
		if a.link.route.Store(uint32(via)); ok && works != nil {
			close(works)
			works = nil
			ticker.Reset(checkInterval)
		}
	}
	a.relays.release(chosen)
	// A browser that controls may still change its mind.
	_ = a.ice.OnSelectedCandidatePairChange(func(local, remote ice.Candidate) {
		a.link.route.Store(uint32(a.routes.of(local, remote)))
	})
}
