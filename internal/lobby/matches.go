//go:build !js

package lobby

import (
	"crypto/rand"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

// The states of a match.
const (
	waiting = "waiting" // for a server
	placed  = "placed"  // on one, which has yet to say that it runs
	running = "running"
	lost    = "lost" // its server fell silent; its players are free, and its result would still count
	over    = "over"
)

// maxPlaces bounds the comings and goings of one match.
const maxPlaces = 4 * api.MaxSeats

type match struct {
	id, state, build, mode, region string
	server, invite, webInvite      string
	rated, backfill                bool
	created                        int64
	terms                          terms
	encoded                        string // the terms
}

// terms are what a match's server is told, and do not change.
type terms struct {
	Key      []byte            `json:"key"`
	Room     bool              `json:"room"`
	Sync     string            `json:"sync"`
	Settings map[string]string `json:"settings"`
	Teams    int               `json:"teams"`
	TeamSize int               `json:"team_size"`
	// Hosted says that a player hosts. Owner, if set, is the account that is to be the first.
	Hosted    bool   `json:"hosted,omitempty"`
	Owner     string `json:"owner,omitempty"`
	RelayOnly bool   `json:"relay_only,omitempty"`
	Mesh      bool   `json:"mesh,omitempty"`
}

// matchesWhere takes a condition that is constant text.
func (t *txn) matchesWhere(condition string, args ...any) []match {
	all := store.All(t.Tx, func(m *match) []any {
		return []any{&m.id, &m.state, &m.build, &m.mode, &m.region, &m.server, &m.invite, &m.webInvite, &m.rated, &m.backfill, &m.created, &m.encoded}
	}, `SELECT id, state, build, mode, region, server, invite, web_invite, rated, backfill, created, terms FROM matches WHERE `+condition+` ORDER BY created, id`, args...)
	for i := range all {
		all[i].terms = fromJSON[terms](t, all[i].encoded)
	}
	return all
}

func (t *txn) match(id string) (match, bool) {
	if id != "" {
		for _, m := range t.matchesWhere(`id = $1`, id) {
			return m, true
		}
	}
	return match{}, false
}

func (t *txn) createMatch(m match) match {
	m.id, m.state, m.terms.Key = strings.ToLower(rand.Text()), waiting, make([]byte, 32)
	_, _ = rand.Read(m.terms.Key) // which never fails
	if m.terms.Hosted {
		m.state = running
		t.Exec(`INSERT INTO reigns (match_id) VALUES ($1)`, m.id)
	}
	t.Exec(`INSERT INTO matches (id, state, build, mode, region, terms, rated, backfill, created) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		m.id, m.state, m.build, m.mode, m.region, toJSON(m.terms), flag(m.rated), flag(m.backfill), t.now)
	t.count(t.metrics.matches)
	return m
}

func (t *txn) places(id string) []api.Place {
	return store.All(t.Tx, func(p *api.Place) []any { return []any{&p.Number, &p.Account, &p.Name, &p.Team, &p.Left, &p.Banned} },
		`SELECT number, account, name, team, gone, banned FROM places WHERE match_id = $1 ORDER BY number`, id)
}

func (t *txn) placeOf(who *account) api.Place {
	p := api.Place{Account: who.id}
	t.Row(`SELECT number, name, team FROM places WHERE match_id = $1 AND account = $2 AND gone = 0`, who.playing, who.id).Into(&p.Number, &p.Name, &p.Team)
	return p
}

// begunFor reports that a player's match is past its start. One that players host runs
// as soon as it is made, so there it goes by whether the player has come.
func (t *txn) begunFor(m match, who *account) bool {
	if m.terms.Hosted {
		a, _ := latest(t.attendees(m.id), who.id)
		return a.visit != 0
	}
	return m.state == running
}

// openSeats gives the free ones of each team, or nothing if the match takes nobody.
func (t *txn) openSeats(m match) []int {
	places, free := t.places(m.id), make([]int, m.terms.Teams)
	if len(places) >= maxPlaces || m.state == lost || m.state == over ||
		m.state == running && t.Exists(`SELECT id FROM servers WHERE id = $1 AND draining = 1`, m.server) {
		return nil
	}
	for i := range free {
		free[i] = m.terms.TeamSize
	}
	for _, p := range places {
		free[p.Team-1] -= flag(!p.Left)
	}
	return free
}

// seat gives a player who is in no match a place in one.
func (t *txn) seat(m match, who *account, team int, rating float64) {
	var last int
	t.Row(`SELECT COALESCE(MAX(number), 0) FROM places WHERE match_id = $1`, m.id).Into(&last)
	t.Exec(`INSERT INTO places (match_id, number, account, name, team, rating, seen) VALUES ($1, $2, $3, $4, $5, $6, $7)`, m.id, last+1, who.id, who.name, team, rating, t.now)
	if m.terms.Hosted {
		t.change(byMatch, m.id, ``)
	}
	t.change(byID, who.id, `playing = $3, ticket = NULL, ready = 0, notice = '',`, m.id)
	t.tellServer(m.server)
}

func serverTopic(id string) string { return "server:" + digest(id) }

func (t *txn) tellServer(id string) {
	if id != "" {
		t.nudges = append(t.nudges, serverTopic(id))
	}
}

// vacate gives up a place, if that has not been done.
func (t *txn) vacate(m match, number int) {
	var id string
	if t.Row(`UPDATE places SET gone = 1 WHERE match_id = $1 AND number = $2 AND gone = 0 RETURNING account`, m.id, number).Into(&id) {
		if t.tellServer(m.server); t.account(id).playing == m.id {
			t.appear(id)
			t.change(byID, id, `playing = NULL, notice = '',`)
		}
		if m.terms.Hosted {
			t.change(byMatch, m.id, ``)
			t.reconsider(m.id, t.now)
		}
	}
}

func (t *txn) leaveMatch(me *account) {
	m, ok := t.match(me.playing)
	if !ok {
		return
	}
	if t.vacate(m, t.placeOf(me).Number); m.state == waiting && len(t.accounts(byMatch, m.id)) == 0 {
		t.release(m, over, "")
	}
}

// release frees a match's players and its room.
func (t *txn) release(m match, state, notice string) {
	t.Exec(`UPDATE matches SET state = $2, ended = $3 WHERE id = $1`, m.id, state, t.now)
	if m.terms.Hosted {
		t.Exec(`UPDATE reigns SET notice = $2 WHERE match_id = $1`, m.id, notice)
	}
	for _, who := range t.accounts(byMatch, m.id) {
		t.appear(who.id) // they had no need to stay connected while they played
	}
	t.change(byMatch, m.id, `playing = NULL, notice = $3,`, notice)
	t.tellServer(m.server)
	var code string
	if m.terms.Room && t.Row(`UPDATE rooms SET playing = NULL WHERE playing = $1 RETURNING code`, m.id).Into(&code) {
		t.change(byRoom, code, ``)
	}
}
