//go:build !js

package lobby

import (
	"cmp"
	"math"
	"net/http"
	"slices"

	"github.com/sametick/sametick/internal/lobby/api"
)

const maxKind = 32

// postCharges is a server's only way to ban or to flag, and is for the players of its own matches.
// No match that a player hosts has a server.
func (l *Lobby) postCharges(r *http.Request, in api.Charges) (none, error) {
	if len(in.Charges) > api.MaxCharges || in.First < 0 || in.First > math.MaxInt32-api.MaxCharges {
		return none{}, refuse(api.Malformed, "a request has up to %d charges, which count from 0", api.MaxCharges)
	}
	return none{}, l.write(r.Context(), func(t *txn) error {
		m, err := t.matchOf(in.Server, in.Match)
		if err != nil {
			return err
		}
		var heard int
		t.Row(`SELECT charges FROM matches WHERE id = $1`, m.id).Into(&heard)
		places := t.places(m.id)
		for i, c := range in.Charges {
			at := slices.IndexFunc(places, func(p api.Place) bool { return p.Account == c.Account })
			if in.First+i >= heard && at >= 0 {
				t.press(m, places[at], c)
			}
		}
		t.Exec(`UPDATE matches SET charges = $2 WHERE id = $1`, m.id, max(heard, in.First+len(in.Charges)))
		return nil
	})
}

func (t *txn) press(m match, p api.Place, c api.Charge) {
	c.Kind, c.Evidence = clip(c.Kind, maxKind), clip(c.Evidence, api.MaxReason)
	b := api.BanRecord{
		Ban:     api.Ban{Game: splitBuild(m.build).Game, Reason: "for a violation of the kind " + c.Kind},
		Account: p.Account, By: byServer + " " + m.server, Match: m.id, Evidence: c.Evidence,
	}
	if c.Case {
		b.Case = t.file(m, p, c.Violation)
	}
	// Several violations of one moment make one ban.
	if c.Ban > 0 && !c.Earlier && !slices.ContainsFunc(t.bansOn(p.Account), func(o api.BanRecord) bool {
		return o.By == b.By && o.Match == m.id && (o.Until == 0 || o.Until-o.Since >= c.Ban && o.Since >= t.ago(quietServer))
	}) {
		t.ban(b, c.Ban)
	}
}

// file adds a violation to a player's case, which it opens if need be, and returns the case's id.
func (t *txn) file(m match, p api.Place, v api.Violation) (id string) {
	var text string
	if t.Row(`SELECT id, violations FROM cases WHERE match_id = $1 AND account = $2`, m.id, p.Account).Into(&id, &text) {
		if all := fromJSON[[]api.Violation](t, text); len(all) < api.MaxViolations {
			all = append(all, v)
			flagged := all[max(0, slices.IndexFunc(all, func(v api.Violation) bool { return v.Review }))]
			t.Exec(`UPDATE cases SET violations = $2, player = $3 WHERE id = $1`, id, toJSON(all), flagged.Player)
		}
		return id
	}
	id = t.datedID()
	t.Exec(`INSERT INTO cases (id, match_id, account, name, player, game, build, mode, opened, violations) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		id, m.id, p.Account, p.Name, v.Player, splitBuild(m.build).Game, m.build, m.mode, t.now, toJSON([]api.Violation{v}))
	state, notice := api.ReplayAwaited, ""
	if t.cfg.Review.NoReplays {
		state, notice = api.ReplayMissing, "the lobby keeps no replays"
	}
	t.Exec(`INSERT INTO replays (match_id, server, state, expires, notice) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		m.id, m.server, state, t.now+t.cfg.Review.Keep.Milliseconds(), notice)
	t.count(t.metrics.cases)
	return id
}

// matchOf returns a match that was placed on a server.
func (t *txn) matchOf(server, id string) (match, error) {
	if err := cmp.Or(checkText("the match", id, api.MaxLabel), checkText("the server", server, api.MaxLabel)); err != nil {
		return match{}, err
	}
	m, ok := t.match(id)
	if !ok || m.server == "" || m.server != server {
		return m, refuse(api.NotFound, "this server has no match %q", id)
	}
	return m, nil
}
