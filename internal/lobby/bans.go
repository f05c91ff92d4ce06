//go:build !js

package lobby

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

// Who bans, as a BanRecord's By begins.
const (
	byServer    = "server"
	byReviewers = "reviewers"
	byOperator  = "operator"
)

// datedID is random, and sorts after those of earlier times.
func (t *txn) datedID() string {
	return fmt.Sprintf("%011x%s", t.now, strings.ToLower(rand.Text()[:15]))
}

// bansWhere takes the rest of a query, in constant text.
func (t *txn) bansWhere(rest string, args ...any) []api.BanRecord {
	all := store.All(t.Tx, func(b *api.BanRecord) []any {
		return []any{&b.ID, &b.Account, &b.Game, &b.Reason, &b.Since, &b.Until, &b.By, &b.Match, &b.Case, &b.Evidence, &b.Lifted, &b.LiftedBy, &b.LiftReason}
	}, `SELECT id, account, game, reason, since, ends, author, match_id, case_id, evidence, lifted, lifted_by, lift_reason FROM bans WHERE `+rest, args...)
	for i := range all {
		if all[i].Until == forever {
			all[i].Until = 0
		}
	}
	return all
}

// bansOn gives those in force, the longest first.
func (t *txn) bansOn(id string) []api.BanRecord {
	return t.bansWhere(`account = $1 AND lifted = 0 AND ends > $2 ORDER BY ends DESC, id`, id, t.now)
}

func covers(b api.Ban, game string) bool { return b.Game == "" || b.Game == game }

func describe(b api.Ban) string {
	from, until := "every game", "for good"
	if b.Game != "" {
		from = fmt.Sprintf("%q", b.Game)
	}
	if b.Until != 0 {
		until = "until " + time.UnixMilli(b.Until+999).UTC().Format("2006-01-02 15:04:05 UTC")
	}
	return fmt.Sprintf("banned from %s %s: %s", from, until, b.Reason)
}

func (t *txn) checkBanned(id, game string) error {
	for _, b := range t.bansOn(id) {
		if covers(b.Ban, game) {
			return &api.Error{Code: api.Banned, Message: "this account is " + describe(b.Ban), Ban: &b.Ban}
		}
	}
	return nil
}

// ban records one of so many milliseconds, and takes its account out of all that it covers.
// That is why only the ways in need check for a ban, and only the caller's.
func (t *txn) ban(b api.BanRecord, length int64) api.BanRecord {
	if b.ID, b.Since, b.Until = t.datedID(), t.now, 0; length < api.Endless {
		b.Until = t.now + length
	}
	t.Exec(`INSERT INTO bans (id, account, game, reason, since, ends, author, match_id, case_id, evidence) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		b.ID, b.Account, b.Game, b.Reason, b.Since, cmp.Or(b.Until, forever), b.By, b.Match, b.Case, b.Evidence)
	who := t.account(b.Account)
	covered := func(table, key, value string) bool {
		var build string
		return t.Row(`SELECT build FROM `+table+` WHERE `+key+` = $1`, value).Into(&build) && covers(b.Ban, splitBuild(build).Game)
	}
	if covered("tickets", "id", who.ticket) {
		t.dropTicket(who.ticket, "someone left the party")
	}
	playing := covered("matches", "id", who.playing)
	if playing {
		t.Exec(`UPDATE places SET banned = 1 WHERE match_id = $1 AND account = $2 AND gone = 0`, who.playing, who.id)
	}
	if covered("rooms", "code", who.room) {
		t.leaveRoom(t.account(who.id))
	}
	if playing {
		t.leaveMatch(t.account(who.id))
	}
	if covered("parties", "code", who.party) {
		t.leaveParty(t.account(who.id))
	}
	t.change(byID, who.id, `notice = $3,`, describe(b.Ban))
	source, _, _ := strings.Cut(b.By, " ")
	t.count(t.metrics.bans.WithLabelValues(source))
	return b
}

// sweepBans tells those whose bans have run out.
func (t *txn) sweepBans() {
	for _, b := range t.bansWhere(`shown = 1 AND ends <= $1 LIMIT 256`, t.now) {
		t.retract(b)
	}
}

// retract takes a ban that is over out of its player's Status.
func (t *txn) retract(b api.BanRecord) {
	t.Exec(`UPDATE bans SET shown = 0 WHERE id = $1`, b.ID)
	t.change(byID, b.Account, `notice = CASE notice WHEN $3 THEN '' ELSE notice END,`, describe(b.Ban))
}
