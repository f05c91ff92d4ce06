package hosting

import (
	"errors"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// joinTimeout is how long a host keeps a place for a player who does not come.
const joinTimeout = 30 * time.Second

var (
	errLeft    = errors.New("the player's place in this match has been given up")
	errNoPlace = errors.New("the lobby has given the player no place in this match")
)

// places are the match's, as the lobby lists them and as this machine has found them while it hosted.
type places struct {
	all []*place
	// vacated says that there is news for the lobby.
	vacated bool
}

// place implements session.Place.
type place struct {
	of *places
	api.Place
	due         time.Duration // when it is given up, unless taken
	taken, gone bool          // in the present reign
}

// follow takes in what the lobby now says.
func (ps *places) follow(listed []api.Place, now time.Duration) {
	for _, l := range listed {
		i := slices.IndexFunc(ps.all, func(p *place) bool { return p.Number == l.Number })
		if i >= 0 {
			ps.all[i].Left, ps.all[i].Place.Banned = l.Left, l.Banned
		} else if len(l.Account) <= sametick.MaxAccount && len(l.Name) <= sametick.MaxName && l.Team >= 0 && l.Team <= state.MaxTeam {
			ps.all = append(ps.all, &place{of: ps, Place: l, due: now + joinTimeout})
		}
	}
}

// forget is for a new reign. What a host found while it was cut off is not so.
func (ps *places) forget(now time.Duration) {
	for _, p := range ps.all {
		p.due, p.taken, p.gone = now+joinTimeout, false, false
	}
}

func (ps *places) usher(account string) (session.Place, error) {
	for _, p := range slices.Backward(ps.all) {
		if p.Account == account && p.Held() {
			return p, nil
		} else if p.Account == account {
			return nil, errLeft
		}
	}
	return nil, errNoPlace
}

// expire gives up the places of those who have not come. Nobody can while the match is paused.
func (ps *places) expire(now time.Duration, paused bool) {
	for _, p := range ps.all {
		if paused {
			p.due = now + joinTimeout
		} else if !p.taken && now >= p.due {
			p.Vacate()
		}
	}
}

// departures are those that the lobby does not yet list.
func (ps *places) departures() (numbers []int) {
	for _, p := range ps.all {
		if p.gone && !p.Left {
			numbers = append(numbers, p.Number)
		}
	}
	return numbers
}

func (p *place) Identity() sametick.Identity {
	return sametick.Identity{Account: p.Account, Name: p.Name, Team: p.Team}
}

func (p *place) Held() bool { return !p.Left && !p.gone }

func (p *place) Banned() bool { return p.Place.Banned }

func (p *place) Take(state.Player) { p.taken = true }

func (p *place) Vacate() {
	if p.Held() {
		p.gone, p.of.vacated = true, true
	}
}
