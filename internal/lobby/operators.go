//go:build !js

package lobby

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

func (l *Lobby) routeOperators() {
	operate(l, api.ListBans, (*txn).listBans)
	operate(l, api.AddBan, (*txn).addBan)
	operate(l, api.LiftBan, (*txn).liftBan)
	operate(l, api.ListReviewers, (*txn).listReviewers)
	operate(l, api.GrantReviewer, (*txn).grantReviewer)
	operate(l, api.RevokeReviewer, (*txn).revokeReviewer)
	operate(l, api.AuditCases, (*txn).auditCases)
}

// operation is an operator's request.
type operation struct {
	query
	by string // as a record names them
}

// operate serves a route for operators, and logs what they change.
func operate[In, Out any](l *Lobby, route string, do func(*txn, *operation, In) (Out, error)) {
	handle(l, route, func(r *http.Request, in In) (out Out, err error) {
		op, given := &operation{query: query{r: r}}, digest(bearer(r))
		for name, secret := range l.cfg.Operators {
			if subtle.ConstantTimeCompare([]byte(given), []byte(digest(secret))) == 1 {
				op.by = byOperator + " " + name
			}
		}
		if op.by == "" {
			return out, refuse(api.Unauthorized, "this needs an operator's secret as a bearer token")
		}
		if strings.HasPrefix(route, http.MethodGet) {
			return read(r.Context(), l, func(t *txn) (Out, error) { return do(t, op, in) })
		}
		if err = l.write(r.Context(), func(t *txn) (err error) { out, err = do(t, op, in); return err }); err == nil {
			l.log().Info("an operator acted", "by", op.by, "route", route, "request", toJSON(in))
		}
		return out, err
	})
}

// filter is what the lists of bans and of cases take.
type filter struct {
	game, account, after string
	all                  bool
	limit                int64
}

func (op *operation) filter() filter {
	return filter{op.text("game"), op.text("account"), op.text("after"), op.yes("all"), op.number("limit", api.MaxPage, 1, api.MaxPage)}
}

func (t *txn) listBans(op *operation, _ none) (page api.Bans, err error) {
	f := op.filter()
	if op.err == nil {
		page.Bans, page.Next = pageOf(t.bansWhere(`($1 = '' OR game IN ('', $1)) AND $2 IN ('', account) AND id > $3 AND ($4 = 1 OR lifted = 0 AND ends > $5) ORDER BY id LIMIT $6`,
			f.game, f.account, f.after, flag(f.all), t.now, f.limit+1), f.limit, func(b api.BanRecord) string { return b.ID })
	}
	return page, op.err
}

func (t *txn) auditCases(op *operation, _ none) (page api.Cases, err error) {
	f := op.filter()
	if op.err == nil {
		page.Cases, page.Next = pageOf(t.casesWhere(`$1 IN ('', game) AND $2 IN ('', account) AND c.id > $3 AND ($4 = 1 OR verdict = '') ORDER BY c.id LIMIT $5`,
			f.game, f.account, f.after, flag(f.all), f.limit+1), f.limit, caseID)
	}
	return page, op.err
}

func checkReason(reason string) error {
	if strings.TrimSpace(reason) == "" {
		return refuse(api.Malformed, "the reason is missing")
	}
	return checkText("the reason", reason, api.MaxReason)
}

func (t *txn) checkAccount(id string) error {
	if err := checkText("the account", id, api.MaxLabel); err != nil || t.account(id).id != "" {
		return err
	}
	return refuse(api.NotFound, "there is no account %q; give its id, and not its name", id)
}

func (t *txn) addBan(op *operation, in api.NewBan) (api.BanRecord, error) {
	b := api.BanRecord{Ban: api.Ban{Game: in.Game, Reason: in.Reason}, Account: in.Account, By: op.by}
	switch {
	case (in.Game != "") == in.EveryGame:
		return b, refuse(api.Malformed, "a ban has a game, or else every_game")
	case in.Seconds < 0 || (in.Seconds > 0) == in.Forever:
		return b, refuse(api.Malformed, "a ban has seconds above zero, or else forever")
	}
	if err := cmp.Or(checkText("the game", in.Game, api.MaxLabel), checkReason(in.Reason), t.checkAccount(in.Account)); err != nil {
		return b, err
	}
	length := 1000 * min(cmp.Or(in.Seconds, api.Endless), api.Endless/1000)
	for _, o := range t.bansOn(in.Account) {
		if o.By == b.By && o.Game == b.Game && o.Reason == b.Reason && (o.Until-o.Since == length || o.Until == 0 && length == api.Endless) {
			return o, nil // the request has come before
		}
	}
	return t.ban(b, length), nil
}

func (t *txn) liftBan(op *operation, in api.Pardon) (api.BanRecord, error) {
	if err := cmp.Or(checkText("the id", in.ID, api.MaxLabel), checkReason(in.Reason)); err != nil {
		return api.BanRecord{}, err
	}
	fresh := t.Exec(`UPDATE bans SET lifted = $2, lifted_by = $3, lift_reason = $4 WHERE id = $1 AND lifted = 0`, in.ID, t.now, op.by, in.Reason) == 1
	found := t.bansWhere(`id = $1`, in.ID)
	if len(found) == 0 {
		return api.BanRecord{}, refuse(api.NotFound, "there is no ban %q", in.ID)
	}
	if fresh {
		t.retract(found[0])
		t.count(t.metrics.lifts)
	}
	return found[0], nil
}

func (t *txn) reviewers(game string) api.Reviewers {
	return api.Reviewers{Reviewers: store.All(t.Tx, func(r *api.Reviewer) []any { return []any{&r.Game, &r.Account, &r.Name, &r.By, &r.Since} },
		`SELECT game, account, name, author, since FROM reviewers JOIN accounts ON id = account WHERE game = $1 ORDER BY since, account`, game)}
}

func (t *txn) listReviewers(op *operation, _ none) (api.Reviewers, error) {
	game := op.needed("game")
	if op.err != nil {
		return api.Reviewers{}, op.err
	}
	return t.reviewers(game), nil
}

func (t *txn) checkNamed(in api.Reviewer) error {
	if in.Game == "" {
		return refuse(api.Malformed, "the game is missing")
	}
	return cmp.Or(checkText("the game", in.Game, api.MaxLabel), t.checkAccount(in.Account))
}

func (t *txn) grantReviewer(op *operation, in api.Reviewer) (api.Reviewers, error) {
	if err := t.checkNamed(in); err != nil {
		return api.Reviewers{}, err
	}
	t.Exec(`INSERT INTO reviewers VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, in.Game, in.Account, op.by, t.now)
	return t.reviewers(in.Game), nil
}

// revokeReviewer also takes back their votes on the cases that are open.
func (t *txn) revokeReviewer(_ *operation, in api.Reviewer) (api.Reviewers, error) {
	if err := t.checkNamed(in); err != nil {
		return api.Reviewers{}, err
	}
	t.Exec(`DELETE FROM reviewers WHERE game = $1 AND account = $2`, in.Game, in.Account)
	t.Exec(`DELETE FROM votes WHERE account = $2 AND case_id IN (SELECT id FROM cases WHERE game = $1 AND verdict = '')`, in.Game, in.Account)
	return t.reviewers(in.Game), nil
}
