//go:build !js

package lobby

import (
	"net/http"
	"slices"

	"github.com/sametick/sametick/internal/lobby/api"
)

// maxVisits keeps a Signal's Number within what JavaScript counts exactly.
const maxVisits = 1 << 20

// visitor is the sender of a request about a hosted match, in their latest place there.
type visitor struct {
	attendee
	match match
	all   []attendee
}

func (t *txn) visitor(token, id string) (v visitor, err error) {
	me, err := t.authenticate(token)
	if err != nil {
		return v, err
	}
	if err := checkText("the match", id, api.MaxLabel); err != nil {
		return v, err
	}
	v.match, _ = t.match(id)
	v.all = t.attendees(id)
	var found bool
	if v.attendee, found = latest(v.all, me.id); !found || !v.match.terms.Hosted {
		return v, refuse(api.NotFound, "the player has no place in a match %q that players host", id)
	}
	return v, nil
}

// playing reports that the match runs, and that the place is still the visitor's.
func (v visitor) playing() bool { return v.match.state == running && !v.Left }

// attends reports that a visit is the present one.
func (v visitor) attends(visit int64) bool { return v.playing() && visit != 0 && visit == v.visit }

// hosts reports that a visit has the match's State, even if it is on its way out.
func (v visitor) hosts(r reign, visit int64) bool {
	return v.match.state == running && r.Host == v.Account && r.Visit == visit
}

func (l *Lobby) briefing(t *txn, v visitor) api.Briefing {
	m, r := v.match, t.reign(v.match.id)
	b := api.Briefing{
		Revision: t.account(v.Account).revision, Place: v.Number, Visit: v.visit, Reign: r.Reign, Order: t.order(m),
		RelayOnly: m.terms.RelayOnly, Mesh: m.terms.Mesh, Exposed: l.cfg.Exposed, Over: m.state != running, Notice: r.notice,
	}
	if b.Order.Key = nil; v.playing() {
		b.Servers = l.iceServers(v.Account)
	}
	return b
}

// visiting serves a change to a hosted match, and answers with the Briefing.
func visiting[In any](l *Lobby, matchOf func(In) string, do func(*txn, visitor, In) error) func(*http.Request, In) (api.Briefing, error) {
	return func(r *http.Request, in In) (b api.Briefing, err error) {
		err = l.write(r.Context(), func(t *txn) error {
			v, err := t.visitor(bearer(r), matchOf(in))
			// One who is banned still gets the news, from which their client learns to go.
			if err == nil && v.Left {
				err = t.checkBanned(v.Account, splitBuild(v.match.build).Game)
			}
			if err == nil {
				err = do(t, v, in)
			}
			if err == nil {
				v, err = t.visitor(bearer(r), matchOf(in))
				b = l.briefing(t, v)
			}
			return err
		})
		return b, err
	}
}

func (l *Lobby) routeHosted() {
	handle(l, api.Attend, visiting(l, func(in api.Arrival) string { return in.Match }, (*txn).attend))
	handle(l, api.Petition, visiting(l, func(in api.Plea) string { return in.Match }, (*txn).petition))
	handle(l, api.Tell, visiting(l, func(in api.Report) string { return in.Match }, (*txn).report))
	handle(l, api.SendSignals, l.sendSignals)
	handle(l, api.Listen, l.listen)
	l.mux.HandleFunc(api.WatchMatch, l.socket(api.WatchMatch, l.watchMatch))
}

func (t *txn) attend(v visitor, in api.Arrival) error {
	if err := checkText("the nonce", in.Nonce, api.MaxLabel); err != nil || !v.playing() || in.Nonce != "" && in.Nonce == v.nonce {
		return err
	}
	visit := t.reign(v.match.id).visits + 1
	if visit >= maxVisits {
		return refuse(api.Full, "the match has had %d visits", maxVisits)
	}
	t.Exec(`UPDATE reigns SET visits = $2 WHERE match_id = $1`, v.match.id, visit)
	t.setVisit(v, visit, in.Nonce)
	return nil
}

func (t *txn) setVisit(v visitor, visit int64, nonce string) {
	t.Exec(`UPDATE places SET visit = $3, nonce = $4, handicap = $5, seen = $6 WHERE match_id = $1 AND number = $2`, v.match.id, v.Number, visit, nonce, notOffered, t.now)
	t.change(byID, v.Account, ``)
	t.reconsider(v.match.id, t.now)
}

func (t *txn) appearInMatch(id string) {
	t.Exec(`UPDATE places SET seen = $2 WHERE match_id = (SELECT playing FROM accounts WHERE id = $1) AND account = $1`, id, t.now)
}

func (t *txn) report(v visitor, in api.Report) error {
	if f := in.Fitness; f != nil && (min(f.Trip, f.Jitter) < 0 || max(f.Trip, f.Jitter) > longestTrip) {
		return refuse(api.Malformed, "a round trip and its jitter must be 0 to %d ms", longestTrip)
	}
	if v.hosts(t.reign(v.match.id), in.Visit) {
		if in.Ended {
			notice := ""
			if in.Failure != "" {
				notice = "the host ended the match: " + clip(in.Failure, api.MaxReason)
			}
			t.release(v.match, over, notice)
			return nil
		}
		for _, a := range v.all {
			if slices.Contains(in.Left, a.Number) {
				t.vacate(v.match, a.Number)
			}
		}
	}
	switch {
	case !v.attends(in.Visit):
	case in.Leave:
		t.vacate(v.match, v.Number)
	case in.Withdraw:
		t.setVisit(v, 0, v.nonce)
	case in.Fitness != nil:
		t.Exec(`UPDATE places SET handicap = $3 WHERE match_id = $1 AND number = $2`, v.match.id, v.Number, handicap(*in.Fitness))
		t.reconsider(v.match.id, t.now)
	}
	return nil
}

// checkHosted refuses the terms of a room or a queue that cannot be played as they say.
func (cfg *Config) checkHosted(hosted, relayOnly, mesh bool, sync string, seats int) error {
	switch {
	case !hosted && (relayOnly || mesh):
		return refuse(api.Malformed, "relay-only and a mesh are for matches that players host")
	case hosted && seats > api.MaxHostedSeats:
		return refuse(api.Malformed, "a match that players host has at most %d seats, and this has %d", api.MaxHostedSeats, seats)
	case mesh && sync == "snapshots":
		return refuse(api.Malformed, "under snapshots players talk only to the host, so there can be no mesh")
	case relayOnly && cfg.Relay.Addr == "" && !slices.ContainsFunc(cfg.ICEServers, isTURN):
		return refuse(api.Malformed, "relay-only needs a TURN server, and this lobby has none")
	}
	return nil
}

// checkHosting keeps a client that cannot play in a hosted match from holding a seat in one.
func checkHosting(hosted, noHosting bool) error {
	if hosted && noHosting {
		return refuse(api.WrongVersion, "players host this match, and this client was built without player hosts")
	}
	return nil
}
