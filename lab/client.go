package lab

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// Client is who plays at one of a run's machines. The zero value is a guest
// called "Bot N", who stays for the whole run.
type Client struct {
	// These are as in client.Options. Each companion has a Bot of their own, and
	// spectators need Turns.MaxSpectators. A spectator counts in no figure but their own.
	Name, Credential string
	Companions       []string
	Spectator        bool

	// Account and Team are what a lobby would say of the player, in their Identity. As
	// under a lobby, a run in which anyone has them has no companions or spectators.
	Account string
	Team    int

	// Visits are when the client is in the match, in order. Each is a new session of
	// the same account. They need the topology Dedicated. Empty means the whole run.
	Visits []Visit
}

// Visit is from when a client starts to join until it quits, as times into the
// run. A zero Leave means that it stays.
type Visit struct{ Join, Leave time.Duration }

func (c Client) placed() bool { return c.Account != "" || c.Team != 0 }

// checkClients returns how many seats the run needs, and whether a lobby has placed it.
func checkClients[S any](opts *Options[S]) (seats int, placed bool, err error) {
	seats, placed = opts.Players, slices.ContainsFunc(slices.Collect(maps.Values(opts.Clients)), Client.placed)
	dedicated, accounts := opts.Topology == "" || opts.Topology == Dedicated, map[string]bool{}
	for _, number := range slices.Sorted(maps.Keys(opts.Clients)) {
		c := opts.Clients[number]
		shared := c.Spectator || len(c.Companions) > 0
		switch {
		case number < 1 || number > opts.Players:
			err = fmt.Errorf("there is no such player; they are numbered 1 to %d", opts.Players)
		case len(c.Account) > sametick.MaxAccount || c.Account != "" && accounts[c.Account]:
			err = fmt.Errorf("its Account must be its own, and have at most %d bytes", sametick.MaxAccount)
		case c.Team < 0 || c.Team > state.MaxTeam:
			err = fmt.Errorf("its Team must be from 1 to %d", state.MaxTeam)
		case shared && (placed || !dedicated):
			err = errors.New("a lobby's match has no companions or spectators; use the topology dedicated, and give nobody an Account or a Team")
		case shared && !slices.Contains([]sametick.Model{sametick.Lockstep, sametick.Bucket, sametick.Rollback}, opts.Sync):
			err = fmt.Errorf("there are no companions or spectators under %v; use lockstep, bucket or rollback", opts.Sync)
		case len(c.Visits) > 0 && (!dedicated || opts.Sync == sametick.Video):
			err = errors.New("its Visits need the topology dedicated, and a model other than video")
		case len(c.Visits) > 0 && (opts.Fault == Desync || opts.Fault == Suspend) && number == opts.Players:
			err = fmt.Errorf("the fault %s strikes the last player, who must stay for the whole run", opts.Fault)
		case (shared || len(c.Visits) > 0) && opts.Cheat != "" && number == opts.Players:
			err = errors.New("the cheater plays alone, for the whole run")
		default:
			err = checkVisits(c.Visits)
		}
		if err != nil {
			return 0, false, fmt.Errorf("client %d: %w", number, err)
		}
		seats, accounts[c.Account] = seats+len(c.Companions), true
	}
	return seats, placed, nil
}

func checkVisits(visits []Visit) error {
	var free time.Duration
	for i, v := range visits {
		if stays := v.Leave == 0 && i == len(visits)-1; v.Join < free || !stays && v.Leave <= v.Join {
			return fmt.Errorf("its visit from %v to %v must end after it starts, and before the next", v.Join, v.Leave)
		}
		free = v.Leave
	}
	return nil
}

// usher gives a dedicated host's places, whose passes are the players' accounts.
func (m *match) usher(_ transport.Peer, pass string) (session.Place, error) {
	if i := slices.IndexFunc(m.players, func(p *player) bool { return p.account == pass }); i >= 0 {
		return &place{m.players[i]}, nil
	}
	return nil, errNoPlace
}

// visitCues are the comings and goings in a run of this length.
func (m *match) visitCues(length time.Duration) (cues []cue, err error) {
	for _, p := range m.players {
		for _, v := range p.who.Visits {
			if max(v.Join, v.Leave) >= length {
				return nil, fmt.Errorf("client %d: its visit from %v to %v is outside the run, which lasts %v", p.number, v.Join, v.Leave, length)
			}
			if cues = append(cues, cue{at: v.Join, do: func(*match) { p.arrive() }}); v.Leave != 0 {
				cues = append(cues, cue{at: v.Leave, do: func(*match) { p.leave() }})
			}
		}
	}
	return cues, nil
}

// arrive starts a visit, unless the match is over.
func (p *player) arrive() {
	if m := p.match; !m.host.Ended() {
		p.away, p.dialled, p.absence = false, m.now, p.absence+m.now-p.leftAt
		p.bot, p.played, p.handed, p.told, p.sighted = nil, false, nil, 0, 0
		p.client.Close() // the first has never dialled
		p.err = p.connect()
	}
}

// leave ends a visit. If that had already failed, the report says so.
func (p *player) leave() {
	if p.away || errors.Is(p.err, model.ErrEnded) {
		return
	}
	p.lapse = cmp.Or(p.lapse, p.err)
	p.countSession()
	p.desyncs += p.client.Stats().Desyncs
	p.client.Close()
	p.dropPredictions()
	p.away, p.leftAt, p.err = true, p.match.now, nil
}

// presence is how long the player was in a run that the bots played for so long.
func (p *player) presence(played time.Duration) time.Duration {
	switch {
	case p.goneAt != 0:
		return p.goneAt
	case p.away:
		return p.leftAt - p.absence
	}
	return played - p.absence
}
