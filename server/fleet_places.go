//go:build !js

package server

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/pass"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

var (
	errLeft     = errors.New("the player's place in this match has been given up")
	errBadPlace = errors.New("the pass has an account, a name or a team that is out of range")
)

// places are those of one match that a lobby has placed. The match's tick and
// the goroutines that talk to the lobby share them.
type places struct {
	key         []byte
	joinTimeout time.Duration
	tell        func()        // says that there is news for the lobby
	over        chan struct{} // closed once there is a result
	docket      *docket

	mu       sync.Mutex
	byNumber map[int]*place
	left     []int
	played   bool // someone has had a seat
	result   api.Result
}

// place implements session.Place.
type place struct {
	of     *places
	number int
	who    sametick.Identity
	gone   atomic.Bool
	banned atomic.Bool  // set before gone
	player state.Player // zero until they come
	wait   *time.Timer  // for them to come
}

// usher implements session.HostConfig.Usher. A pass may come before the order that has its place.
func (ps *places) usher(_ transport.Peer, token string) (session.Place, error) {
	claims, err := pass.Check(ps.key, token)
	if err != nil {
		return nil, err
	}
	if len(claims.Account) > sametick.MaxAccount || len(claims.Name) > sametick.MaxName || claims.Team < 0 || claims.Team > state.MaxTeam {
		return nil, errBadPlace
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if isClosed(ps.over) {
		return nil, ErrEnded
	}
	if p := ps.note(claims); p.Held() {
		return p, nil
	}
	return nil, errLeft
}

// follow takes in what the lobby now says of the places.
func (ps *places) follow(listed []api.Place) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if isClosed(ps.over) {
		return
	}
	// All are noted first, or a match would run empty with its newcomers on the way.
	for _, l := range listed {
		ps.note(l)
	}
	for _, l := range listed {
		if l.Left {
			ps.byNumber[l.Number].banned.Store(l.Banned)
			ps.byNumber[l.Number].leave()
		}
	}
}

// note returns a place, and starts the wait for its player if it is new.
func (ps *places) note(l api.Place) *place {
	p := ps.byNumber[l.Number]
	if p == nil {
		p = &place{of: ps, number: l.Number, who: sametick.Identity{Account: l.Account, Name: l.Name, Team: l.Team}}
		p.wait, ps.byNumber[l.Number] = time.AfterFunc(ps.joinTimeout, p.expire), p
	}
	return p
}

func (ps *places) departures() []int {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return slices.Clone(ps.left)
}

// end gives the match the results of its Step, or makes it void. Only the first result counts.
func (ps *places) end(finished bool, results []state.Result) {
	if isClosed(ps.over) {
		return
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if finished {
		ps.settle(api.Result{Ranks: ps.rank(results)})
	} else {
		ps.settle(api.Result{Void: true})
	}
}

// rank has all who are in their seats. Those whom the game gave no rank share the one after its last.
func (ps *places) rank(results []state.Result) (ranks []api.Rank) {
	given, worst := map[state.Player]int{}, 0
	for _, r := range results {
		given[r.Player], worst = r.Rank, max(worst, r.Rank)
	}
	for _, number := range slices.Sorted(maps.Keys(ps.byNumber)) {
		if p := ps.byNumber[number]; p.Held() && p.player != 0 {
			rank := given[p.player]
			if rank < 1 {
				rank = worst + 1
			}
			ranks = append(ranks, api.Rank{Place: number, Rank: rank})
		}
	}
	return ranks
}

func (ps *places) settle(result api.Result) {
	if isClosed(ps.over) {
		return
	}
	ps.result, ps.result.Left = result, ps.left
	for _, p := range ps.byNumber {
		p.wait.Stop()
	}
	close(ps.over)
}

func (p *place) Identity() sametick.Identity { return p.who }

func (p *place) Held() bool { return !p.gone.Load() }

func (p *place) Banned() bool { return p.banned.Load() }

func (p *place) Take(player state.Player) {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	p.player, p.of.played = player, true
}

func (p *place) Vacate() {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	p.leave()
}

func (p *place) expire() {
	p.of.mu.Lock()
	defer p.of.mu.Unlock()
	if p.player == 0 {
		p.leave()
	}
}

func (p *place) leave() {
	ps := p.of
	if isClosed(ps.over) || p.gone.Swap(true) {
		return
	}
	p.wait.Stop()
	// One who never came must not count as having outlasted one who did.
	at := len(ps.left)
	if p.player == 0 {
		at = 0
	}
	if ps.left = slices.Insert(ps.left, at, p.number); len(ps.left) == len(ps.byNumber) {
		// If nobody could come, the fault is more likely the server's than theirs.
		ps.settle(api.Result{Void: !ps.played})
	}
	ps.tell()
}
