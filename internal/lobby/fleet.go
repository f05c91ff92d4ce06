//go:build !js

package lobby

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

const (
	// A server that has been silent for quietServer gets no new match, and loses
	// those that it has not started. After silentServer its players are freed.
	quietServer  = 10 * time.Second
	silentServer = 45 * time.Second

	maxURL      = 512
	maxCapacity = 100_000
)

type server struct {
	id, build, region, probe string
	capacity, load           int
}

// liveServers are those that take new matches, under a condition of constant text with arguments from $2.
func (t *txn) liveServers(condition string, args ...any) []server {
	return store.All(t.Tx, func(s *server) []any { return []any{&s.id, &s.build, &s.region, &s.probe, &s.capacity} },
		`SELECT id, build, region, probe, capacity FROM servers WHERE draining = 0 AND seen > $1 AND `+condition+` ORDER BY id`,
		append([]any{t.ago(quietServer)}, args...)...)
}

// checkServed refuses a build if the game's servers all have another. A version
// that none has may yet be allocated.
func (t *txn) checkServed(build string) error {
	servers := t.liveServers(`game = $2`, splitBuild(build).Game)
	if slices.ContainsFunc(servers, func(s server) bool { return s.build == build }) {
		return nil
	}
	if i := slices.IndexFunc(servers, func(s server) bool { return withoutSchema(s.build) == withoutSchema(build) }); i >= 0 {
		return sameBuild("the fleet", servers[i].build, build)
	}
	if len(servers) == 0 || t.cfg.Allocate != nil {
		return nil
	}
	return sameBuild("the fleet", servers[0].build, build)
}

func (t *txn) regions(game string) []api.Region {
	regions := append([]api.Region{}, t.cfg.Regions...)
	for _, s := range t.liveServers(`game = $2`, game) {
		regions = append(regions, api.Region{Name: s.region, Probe: s.probe})
	}
	slices.SortStableFunc(regions, func(a, b api.Region) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(regions, func(a, b api.Region) bool { return a.Name == b.Name })
}

func (t *txn) checkRegion(game, region string) error {
	if known := t.regions(game); region != "" && len(known) > 0 && !slices.ContainsFunc(known, func(r api.Region) bool { return r.Name == region }) {
		return refuse(api.NotFound, "the game has no servers in the region %q", region)
	}
	return nil
}

func (l *Lobby) listRegions(r *http.Request, _ none) (api.Regions, error) {
	q := query{r: r}
	game := q.needed("game")
	if q.err != nil {
		return api.Regions{}, q.err
	}
	return read(r.Context(), l, func(t *txn) (api.Regions, error) { return api.Regions{Regions: t.regions(game)}, nil })
}

func (l *Lobby) fromFleet(r *http.Request) bool {
	return l.cfg.Secret != "" && strings.HasPrefix(r.URL.Path, "/v1/fleet/") &&
		subtle.ConstantTimeCompare([]byte(digest(bearer(r))), []byte(digest(l.cfg.Secret))) == 1
}

func checkServer(s api.Server) (build string, err error) {
	build, err = joinBuild(s.Build)
	if s.ID == "" || s.Capacity < 0 || s.Capacity > maxCapacity {
		err = refuse(api.Malformed, "a server has an id, and a capacity of 0 to %d", maxCapacity)
	}
	err = cmp.Or(err, checkText("the id", s.ID, api.MaxLabel), checkText("the region", s.Region, api.MaxLabel), checkText("the probe", s.Probe, maxURL))
	for _, m := range s.Matches {
		err = cmp.Or(err, checkText("an invite", m.Invite, maxURL), checkText("a web invite", m.WebInvite, maxURL))
	}
	return build, err
}

func (l *Lobby) syncServer(r *http.Request, in api.Server) (api.Orders, error) {
	build, err := checkServer(in)
	if err != nil {
		return api.Orders{}, err
	}
	nudged, stop := l.bus.Wait(serverTopic(in.ID), maxWatches)
	defer stop()
	if err := l.write(r.Context(), func(t *txn) error { t.hear(in, build); return nil }); err != nil {
		return api.Orders{}, err
	}
	for deadline, last := time.After(api.SyncSeconds*time.Second), false; ; {
		orders, err := read(r.Context(), l, func(t *txn) (api.Orders, error) { return t.orders(in.ID), nil })
		if err != nil || orders.Revision != in.Known || last {
			return orders, err
		}
		select {
		case <-nudged:
		case <-deadline:
			last = true
		case <-l.closing.Done():
			last = true
		case <-r.Context().Done():
			return orders, r.Context().Err()
		}
	}
}

// hear takes all that a server has to say.
func (t *txn) hear(s api.Server, build string) {
	if t.Exec(`INSERT INTO servers VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (id) DO UPDATE SET region = $4, probe = $5, capacity = $6, draining = $7, sequence = $8, seen = $9 WHERE servers.sequence <= $8`,
		s.ID, s.Build.Game, build, s.Region, s.Probe, s.Capacity, flag(s.Draining), s.Sequence, t.now) == 0 {
		return
	}
	reports := map[string]api.Running{}
	for _, report := range s.Matches {
		reports[report.ID] = report
	}
	for _, m := range t.matchesOn(s.ID) {
		report, reported := reports[m.id]
		switch {
		case !reported && m.state == placed && s.Draining:
			t.unplace(m)
		case m.state == placed && report.Invite == "" && m.created <= t.ago(longestWait+quietServer):
			t.release(m, over, "the server did not start the match")
		case !reported && m.state != placed:
			t.release(m, over, "the server lost the match")
		case report.Refusal != "":
			t.release(m, over, "the server refused the match: "+clip(report.Refusal, api.MaxReason))
		case m.state == placed && report.Invite != "":
			t.Exec(`UPDATE matches SET state = 'running', region = $2, invite = $3, web_invite = $4 WHERE id = $1`, m.id, s.Region, report.Invite, report.WebInvite)
			t.change(byMatch, m.id, ``)
		}
		if len(report.Left) == 0 {
			continue
		}
		for _, p := range t.places(m.id) {
			if !p.Left && slices.Contains(report.Left, p.Number) {
				t.vacate(m, p.Number)
			}
		}
	}
}

func (t *txn) matchesOn(server string) []match {
	return t.matchesWhere(`server = $1 AND state IN ('placed', 'running', 'lost')`, server)
}

func (t *txn) order(m match) api.Order {
	return api.Order{
		ID: m.id, Key: m.terms.Key, Mode: m.mode, Room: m.terms.Room, Sync: m.terms.Sync, Settings: m.terms.Settings,
		Teams: m.terms.Teams, TeamSize: m.terms.TeamSize, Places: t.places(m.id),
	}
}

func (t *txn) orders(server string) api.Orders {
	orders := api.Orders{Matches: []api.Order{}}
	for _, m := range t.matchesOn(server) {
		o := t.order(m)
		if !t.cfg.Review.NoReplays {
			o.MaxReplay = t.cfg.Review.MaxReplay
		}
		orders.Matches = append(orders.Matches, o)
	}
	orders.Revision = digest(toJSON(orders))[:16]
	return orders
}
