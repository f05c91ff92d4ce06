//go:build !js

package lobby

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/matching"
	"github.com/sametick/sametick/internal/lobby/store"
)

// matchesPerWrite bounds how long one transaction holds up the players' own.
const matchesPerWrite = 32

type ticket struct {
	id, queue, build, trips string
	players                 int
	rating                  float64
	created                 int64
}

// pool is the tickets of one queue and build, and where they could play.
type pool struct {
	build    string
	queue    *Queue // nil if it is no longer configured
	ids      []string
	tickets  []matching.Ticket
	regions  []string
	matches  []match
	openings []matching.Opening
}

// pools reads all that a pass needs.
func (t *txn) pools() ([]*pool, error) {
	var pools []*pool
	named := map[[2]string]*pool{}
	for _, row := range store.All(t.Tx, func(k *ticket) []any {
		return []any{&k.id, &k.queue, &k.build, &k.trips, &k.players, &k.rating, &k.created}
	},
		`SELECT id, queue, build, trips, players, rating, created FROM tickets ORDER BY created, id`) {
		p := named[[2]string{row.build, row.queue}]
		if p == nil {
			p = t.newPool(row.build, row.queue)
			pools, named[[2]string{row.build, row.queue}] = append(pools, p), p
		}
		p.ids, p.tickets = append(p.ids, row.id), append(p.tickets, matching.Ticket{
			Size: row.players, Rating: row.rating, Waited: time.Duration(max(t.now-row.created, 0)) * time.Millisecond, Trips: p.trips(fromJSON[map[string]int](t, row.trips)),
		})
	}
	return pools, nil
}

func (t *txn) newPool(build, queue string) *pool {
	p := &pool{build: build, queue: t.cfg.queue(splitBuild(build).Game, queue)}
	regions := map[string]bool{}
	for _, s := range t.liveServers(`build = $2`, build) {
		regions[s.region] = true
	}
	for _, r := range t.cfg.Regions {
		regions[r.Name] = true
	}
	if p.regions = slices.Sorted(maps.Keys(regions)); len(p.regions) == 0 {
		p.regions = []string{""} // wherever a server turns up
	}
	if p.queue == nil || !p.queue.Backfill {
		return p
	}
	for _, m := range t.matchesWhere(`state = 'running' AND backfill = 1 AND build = $1 AND mode = $2`, build, queue) {
		o := matching.Opening{Region: slices.Index(p.regions, m.region), Free: t.openSeats(m)}
		t.Row(`SELECT AVG(rating) FROM places WHERE match_id = $1 AND gone = 0 HAVING COUNT(*) > 0`, m.id).Into(&o.Rating)
		if fits := m.terms.Teams == p.queue.Teams && m.terms.TeamSize == p.queue.TeamSize; fits && o.Region >= 0 && len(o.Free) > 0 && slices.Max(o.Free) > 0 && slices.Min(o.Free) < m.terms.TeamSize {
			p.matches, p.openings = append(p.matches, m), append(p.openings, o)
		}
	}
	return p
}

// trips puts a ticket's in the pool's order. One that has measured none of them will take any.
func (p *pool) trips(measured map[string]int) []uint16 {
	if !slices.ContainsFunc(p.regions, func(r string) bool { _, ok := measured[r]; return ok }) {
		return nil
	}
	trips := make([]uint16, len(p.regions))
	for i, region := range p.regions {
		trips[i] = matching.Unreachable
		if ms, ok := measured[region]; ok {
			trips[i] = uint16(ms)
		}
	}
	return trips
}

// makeMatches runs a pass over every queue.
func (l *Lobby) makeMatches(ctx context.Context) error {
	pools, err := read(ctx, l, (*txn).pools)
	count := 0
	for i := 0; i < len(pools) && err == nil; i++ {
		count += len(pools[i].ids)
		err = l.matchPool(ctx, pools[i])
	}
	l.metrics.tickets.Set(float64(count))
	return err
}

func (l *Lobby) matchPool(ctx context.Context, p *pool) error {
	q := p.queue
	if q == nil {
		return l.write(ctx, func(t *txn) error {
			for _, id := range p.ids {
				t.dropTicket(id, "the queue has closed")
			}
			return nil
		})
	}
	rules := matching.Rules{
		Gap: q.Gap, Trip: q.Trip, Patience: q.Patience,
		Teams: q.Teams, TeamSize: q.TeamSize, MinTeams: q.MinTeams, Wait: time.Duration(q.WaitSeconds * float64(time.Second)),
	}
	for some := range slices.Chunk(l.keeper.matcher.Pass(rules, len(p.regions), p.tickets, p.openings), matchesPerWrite) {
		if err := l.write(ctx, func(t *txn) error {
			for _, found := range some {
				t.fill(p, found)
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// fill seats a match's tickets, unless one has gone since they were read. That
// is checked in the transaction, so two replicas can never both seat a ticket.
func (t *txn) fill(p *pool, found matching.Match) {
	members, split := map[int][]account{}, false
	for _, s := range found.Seats {
		if members[s.Ticket] = t.accounts(byTicket, p.ids[s.Ticket]); len(members[s.Ticket]) != p.tickets[s.Ticket].Size {
			return
		}
		split = split || s.Count < p.tickets[s.Ticket].Size
	}
	var m match
	if q := p.queue; found.Opening < 0 {
		// A party that plays against itself could choose who gains.
		m = t.createMatch(match{build: p.build, mode: q.Name, region: p.regions[found.Region], rated: q.Rated && !split, backfill: q.Backfill, terms: terms{
			Sync: q.Sync, Settings: q.Settings, Teams: q.Teams, TeamSize: q.TeamSize, Hosted: q.Hosted, RelayOnly: q.RelayOnly, Mesh: q.Mesh,
		}})
	} else if m, _ = t.match(p.matches[found.Opening].id); !fits(found.Seats, t.openSeats(m)) {
		return
	} else if split {
		t.Exec(`UPDATE matches SET rated = 0 WHERE id = $1`, m.id)
	}
	for _, s := range found.Seats {
		for _, who := range members[s.Ticket][:s.Count] {
			t.seat(m, &who, s.Team+1, p.tickets[s.Ticket].Rating)
		}
		members[s.Ticket] = members[s.Ticket][s.Count:]
		t.Exec(`DELETE FROM tickets WHERE id = $1`, p.ids[s.Ticket])
	}
}

func fits(seats []matching.Seat, free []int) bool {
	for _, s := range seats {
		if s.Team >= len(free) || free[s.Team] < s.Count {
			return false
		}
		free[s.Team] -= s.Count
	}
	return true
}
