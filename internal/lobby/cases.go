//go:build !js

package lobby

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

func (l *Lobby) routeReview() {
	handle(l, api.PostCharges, l.postCharges)
	handle(l, api.PostReplay, l.postReplay)
	handle(l, api.ListCases, l.listCases)
	handle(l, api.GetCase, l.getCase)
	handle(l, api.CastVote, l.castVote)
	l.mux.HandleFunc(api.GetReplay, l.getReplay)
}

// casesWhere takes the rest of a query, in constant text. The cases are whole, as only an operator may see them.
// A lost match counts as playing while its server is back, as that runs it to its end.
func (t *txn) casesWhere(rest string, args ...any) []api.Case {
	type row struct {
		api.Case
		build, violations string
		playing           bool
	}
	all := []api.Case{}
	for _, r := range store.All(t.Tx, func(r *row) []any {
		return []any{
			&r.ID, &r.Match, &r.build, &r.Mode, &r.Account, &r.Name, &r.Player, &r.Opened, &r.Expires, &r.violations, &r.Verdict, &r.Closed,
			&r.Replay.State, &r.Replay.Bytes, &r.Replay.SHA256, &r.Replay.Notice, &r.playing,
		}
	}, `SELECT c.id, c.match_id, build, mode, account, name, player, opened, expires, violations, verdict, closed, state, bytes, sha256, notice,
		EXISTS (SELECT 1 FROM matches m WHERE m.id = c.match_id AND (m.state IN ('placed', 'running') OR m.state = 'lost' AND m.server IN (SELECT id FROM servers)))
		FROM cases c JOIN replays r ON r.match_id = c.match_id WHERE `+rest, args...) {
		c := r.Case
		c.Build, c.Quorum, c.Violations, c.Votes = splitBuild(r.build), t.cfg.Review.Quorum, fromJSON[[]api.Violation](t, r.violations), map[string]string{}
		if r.playing {
			c.Replay = api.Replay{State: api.ReplayPlaying}
		} else if c.Replay.State != api.ReplayReady {
			c.Replay.Bytes, c.Replay.SHA256 = 0, ""
		}
		for _, v := range c.Violations {
			if !slices.Contains(c.Kinds, v.Kind) {
				c.Kinds = append(c.Kinds, v.Kind)
			}
		}
		for _, v := range store.All(t.Tx, func(v *[2]string) []any { return []any{&v[0], &v[1]} }, `SELECT account, vote FROM votes WHERE case_id = $1`, c.ID) {
			c.Votes[v[0]] = v[1]
			c.Guilty, c.Innocent = c.Guilty+flag(v[1] == api.Guilty), c.Innocent+flag(v[1] == api.Innocent)
		}
		all = append(all, c)
	}
	return all
}

// shownTo leaves out what a reviewer may not see. Evidence can give away the secrets of a match that runs.
func shownTo(reviewer string, c api.Case) api.Case {
	if c.Vote, c.Votes = c.Votes[reviewer], nil; c.Verdict == "" {
		c.Guilty, c.Innocent = 0, 0
	}
	if c.Replay.State == api.ReplayPlaying {
		c.Violations = nil
	}
	return c
}

func (t *txn) checkReviewer(id, game string) error {
	if !t.Exists(`SELECT account FROM reviewers WHERE game = $1 AND account = $2`, game, id) {
		return refuse(api.Forbidden, "the account %s is no reviewer of this game; an operator can make it one", id)
	}
	return t.checkBanned(id, game)
}

// caseFor returns a whole case, if the session's account may judge it.
func (t *txn) caseFor(token, id string) (c api.Case, reviewer string, err error) {
	me, err := t.authenticate(token)
	if err = cmp.Or(err, checkText("the case", id, api.MaxLabel)); err != nil {
		return c, "", err
	}
	found := t.casesWhere(`c.id = $1`, id)
	if len(found) == 0 {
		return c, "", refuse(api.NotFound, "there is no case %q; it may have expired", id)
	}
	if err := t.checkReviewer(me.id, found[0].Build.Game); err != nil {
		return c, "", err
	}
	if t.Exists(`SELECT account FROM places WHERE match_id = $1 AND account = $2`, found[0].Match, me.id) {
		return c, "", refuse(api.Forbidden, "nobody may review a match in which they played")
	}
	return found[0], me.id, nil
}

func caseID(c api.Case) string { return c.ID }

func (l *Lobby) listCases(r *http.Request, _ none) (api.Cases, error) {
	q := query{r: r}
	game, all, after, limit := q.needed("game"), q.yes("all"), q.text("after"), q.number("limit", api.MaxPage, 1, api.MaxPage)
	return read(r.Context(), l, func(t *txn) (page api.Cases, err error) {
		me, err := t.authenticate(bearer(r))
		if err = cmp.Or(err, q.err); err != nil {
			return page, err
		}
		if err := t.checkReviewer(me.id, game); err != nil {
			return page, err
		}
		page.Cases, page.Next = pageOf(t.casesWhere(`game = $1 AND c.id > $2
			AND NOT EXISTS (SELECT 1 FROM places p WHERE p.match_id = c.match_id AND p.account = $3)
			AND ($4 = 1 OR verdict = '' AND NOT EXISTS (SELECT 1 FROM votes v WHERE case_id = c.id AND v.account = $3))
			ORDER BY c.id LIMIT $5`, game, after, me.id, flag(all), limit+1), limit, caseID)
		for i, c := range page.Cases {
			c.Violations = nil
			page.Cases[i] = shownTo(me.id, c)
		}
		return page, nil
	})
}

func (l *Lobby) getCase(r *http.Request, _ none) (api.Case, error) {
	return read(r.Context(), l, func(t *txn) (api.Case, error) {
		c, reviewer, err := t.caseFor(bearer(r), r.URL.Query().Get("id"))
		return shownTo(reviewer, c), err
	})
}

func (l *Lobby) gaugeCases(ctx context.Context) error {
	counts, err := read(ctx, l, func(t *txn) (counts [2]int64, _ error) {
		t.Row(`SELECT COUNT(*) FROM cases WHERE verdict = ''`).Into(&counts[0])
		counts[1] = t.storedBytes()
		return counts, nil
	})
	if err == nil {
		l.metrics.openCases.Set(float64(counts[0]))
		l.metrics.stored.Set(float64(counts[1]))
	}
	return err
}

var (
	errStillPlaying  = refuse(api.Busy, "the case's match is not over yet")
	errReplayAwaited = refuse(api.Busy, "the match's server has yet to send all of the replay")
)

func (l *Lobby) castVote(r *http.Request, in api.Vote) (shown api.Case, err error) {
	err = l.write(r.Context(), func(t *txn) error {
		c, reviewer, err := t.caseFor(bearer(r), in.Case)
		switch own := c.Votes[reviewer]; {
		case err != nil:
			return err
		case in.Vote != api.Guilty && in.Vote != api.Innocent:
			return refuse(api.Malformed, "a vote is %s or %s", api.Guilty, api.Innocent)
		case own == in.Vote:
		case own != "":
			return refuse(api.Taken, "this account has voted %s, and a vote is final", own)
		case c.Verdict != "":
			return refuse(api.Taken, "the case is closed, with the verdict %s", c.Verdict)
		case c.Replay.State == api.ReplayPlaying:
			return errStillPlaying
		case c.Replay.State == api.ReplayAwaited: // a vote is final, so it waits for all the evidence that there will be
			return errReplayAwaited
		default:
			t.Exec(`INSERT INTO votes VALUES ($1, $2, $3)`, c.ID, reviewer, in.Vote)
			t.count(t.metrics.votes)
			c.Votes[reviewer], c.Guilty = in.Vote, c.Guilty+flag(in.Vote == api.Guilty)
		}
		// Even a repeated vote closes it, as the quorum may have been lowered since all voted.
		if c.Verdict == "" && len(c.Votes) >= c.Quorum {
			t.decide(c, 2*c.Guilty > len(c.Votes))
		}
		for _, c := range t.casesWhere(`c.id = $1`, c.ID) {
			shown = shownTo(reviewer, c)
		}
		return nil
	})
	return shown, err
}

func (t *txn) decide(c api.Case, guilty bool) {
	verdict := api.Innocent
	if guilty {
		verdict = api.Guilty
		maps.DeleteFunc(c.Votes, func(_, vote string) bool { return vote != api.Guilty })
		t.ban(api.BanRecord{
			Ban:     api.Ban{Game: c.Build.Game, Reason: "reviewers found that it cheated"},
			Account: c.Account, By: byReviewers + " " + strings.Join(slices.Sorted(maps.Keys(c.Votes)), " "),
			Match: c.Match, Case: c.ID, Evidence: clip(strings.Join(c.Kinds, ", "), api.MaxReason),
		}, t.cfg.Review.Ban.Milliseconds())
	}
	t.Exec(`UPDATE cases SET verdict = $2, closed = $3 WHERE id = $1`, c.ID, verdict, t.now)
	t.count(t.metrics.verdicts.WithLabelValues(verdict))
}
