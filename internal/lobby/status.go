//go:build !js

package lobby

import (
	"context"
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/pass"
)

// maxWatches is how many requests may wait for one account's news, on one replica.
const maxWatches = 8

var errManyWatches = &api.Error{Code: api.RateLimited, Message: "too many requests wait for this account's news", RetryAfter: api.PollSeconds}

const (
	pollTime = api.PollSeconds * time.Second
	// memberPause comes to 2 ms for a room of 8, and 2 s for one of 256.
	memberPause = 30 * time.Microsecond
)

func (t *txn) status(id string) api.Status {
	me := t.account(id)
	s := api.Status{Revision: me.revision, Account: me.id, Name: me.name, Username: me.username, Notice: me.notice}
	for _, b := range t.bansOn(id) {
		s.Bans = append(s.Bans, b.Ban)
	}
	if me.party != "" {
		s.Party = &api.Party{Code: me.party, Leader: t.party(me.party).leader}
		for _, m := range t.accounts(byParty, me.party) {
			s.Party.Members = append(s.Party.Members, api.Member{Account: m.id, Name: m.name})
		}
	}
	if r, ok := t.room(me.room); ok {
		s.Room = &api.Room{Code: r.code, Build: splitBuild(r.build), Rules: r.rules, Playing: r.playing != "", Owner: r.owner}
		for _, m := range t.accounts(byRoom, me.room) {
			s.Room.Members = append(s.Room.Members, api.Member{Account: m.id, Name: m.name, Team: m.team, Ready: m.ready})
		}
		s.Room.Players = len(s.Room.Members)
	}
	if me.ticket != "" {
		s.Ticket = &api.Ticket{ID: me.ticket}
		t.Row(`SELECT queue, created FROM tickets WHERE id = $1`, me.ticket).Into(&s.Ticket.Queue, &s.Ticket.Since)
	}
	if m, ok := t.match(me.playing); ok {
		place := t.placeOf(me)
		if s.Match = (&api.Match{ID: m.id, Build: splitBuild(m.build), Mode: m.mode, Region: m.region, Team: place.Team}); m.terms.Hosted {
			s.Match.Hosted, s.Match.Host = true, t.reign(m.id).Host
		} else if m.state == running {
			s.Match.Invite, s.Match.WebInvite, s.Match.Pass = m.invite, m.webInvite, pass.Sign(m.terms.Key, place)
		}
	}
	return s
}

// presence counts the requests under way of those whose party, room or ticket rests on their being there.
type presence struct {
	mu     sync.Mutex
	counts map[string]int
}

func (p *presence) add(id string, n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.counts[id] += n
}

// take lists those who have been there since the last call.
func (p *presence) take() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	ids := slices.Sorted(maps.Keys(p.counts))
	maps.DeleteFunc(p.counts, func(_ string, n int) bool { return n == 0 })
	return ids
}

// follow hands a session's Status to show, at once and after each nudge or
// pollTime, for as long as show returns true.
func (l *Lobby) follow(ctx context.Context, token string, show func(s api.Status, timedOut bool) bool) error {
	me, err := read(ctx, l, func(t *txn) (*account, error) { return t.authenticate(token) })
	if err != nil {
		return err
	}
	nudged, stop := l.bus.Wait(me.id, maxWatches)
	defer stop()
	if nudged == nil {
		return errManyWatches
	}
	counted := false
	count := func(needed bool) {
		if needed != counted {
			l.present.add(me.id, flag(needed)-flag(counted))
			counted = needed
		}
	}
	defer count(false)
	poll := time.NewTicker(pollTime)
	defer poll.Stop()
	for timedOut := false; ; {
		s, err := read(ctx, l, func(t *txn) (s api.Status, err error) {
			if t.holder("session", token) == "" {
				return s, refuse(api.Unauthorized, "the session has ended; log in again")
			}
			return t.status(me.id), nil
		})
		if count(s.Party != nil || s.Room != nil || s.Ticket != nil); err != nil || !show(s, timedOut) {
			return err
		}
		if s.Room != nil { // each member reads all the others, so a large room's changes come in batches
			select {
			case <-time.After(time.Duration(s.Room.Players*s.Room.Players) * memberPause):
			case <-l.closing.Done():
			}
		}
		select {
		case <-nudged:
			timedOut = false
		case <-poll.C:
			timedOut = true
		case <-ctx.Done():
			return ctx.Err()
		case <-l.closing.Done():
			return l.closing.Err()
		}
	}
}

func (l *Lobby) getStatus(r *http.Request, _ none) (status api.Status, err error) {
	q := query{r: r}
	after := q.number("after", 0, 0, math.MaxInt64)
	if q.err != nil {
		return status, q.err
	}
	err = l.follow(r.Context(), bearer(r), func(s api.Status, timedOut bool) bool {
		status = s
		return s.Revision <= after && !timedOut
	})
	return status, err
}

func (l *Lobby) watch(ctx context.Context, conn *websocket.Conn, first []byte) error {
	var greeting api.Greeting
	if err := parse(first, &greeting, false); err != nil {
		return err
	}
	sent := int64(0)
	return l.follow(ctx, greeting.Token, func(s api.Status, timedOut bool) bool {
		if s.Revision > sent {
			sent = s.Revision
			return push(ctx, conn, api.Push{Status: &s}, timedOut)
		}
		return !timedOut || push(ctx, conn, api.Push{}, true)
	})
}
