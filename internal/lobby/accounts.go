//go:build !js

package lobby

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"net/http"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/store"
)

// maxTokens is how many sessions an account keeps, and how many devices.
const maxTokens = 16

// forever is the expiry of a token that has none. A guest has no other key.
const forever = math.MaxInt64

// account is a row of accounts, with empty text for what it is not in.
type account struct {
	id, name, username, notice   string
	party, room, ticket, playing string
	team                         int
	ready                        bool
	revision                     int64
}

func (t *txn) accounts(column, value string) []account {
	return store.All(t.Tx, func(a *account) []any {
		return []any{&a.id, &a.name, &a.username, &a.notice, &a.party, &a.room, &a.ticket, &a.playing, &a.team, &a.ready, &a.revision}
	}, `SELECT id, name, COALESCE(username, ''), notice, COALESCE(party, ''), COALESCE(room, ''), COALESCE(ticket, ''), COALESCE(playing, ''),
		team, ready, revision FROM accounts WHERE `+column+` = $1 ORDER BY entered, id`, value)
}

// account returns a zero one if there is none, which happens only in a transaction that has failed.
func (t *txn) account(id string) *account { return &append(t.accounts(byID, id), account{})[0] }

func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// holder returns the account of a token, or nothing.
func (t *txn) holder(kind, token string) (id string) {
	t.Row(`SELECT account FROM tokens WHERE hash = $1 AND kind = $2 AND expires > $3`, digest(token), kind, t.now).Into(&id)
	return id
}

func (t *txn) authenticate(token string) (*account, error) {
	id := t.holder("session", token)
	if id == "" {
		return nil, refuse(api.Unauthorized, "this needs the token of a session, as a bearer; log in again")
	}
	return t.account(id), nil
}

func (t *txn) issue(id, kind string, expires int64) string {
	token := rand.Text()
	t.Exec(`INSERT INTO tokens VALUES ($1, $2, $3, $4, $5)`, digest(token), id, kind, t.now, expires)
	return token
}

// openSession logs an account in. It keeps the device's token, if it is the account's.
func (t *txn) openSession(id, device string, expires int64) api.Session {
	for _, kind := range [...]string{"session", "device"} {
		hashes := store.Column[string](t.Tx, `SELECT hash FROM tokens WHERE account = $1 AND kind = $2 ORDER BY created DESC`, id, kind)
		for _, old := range hashes[min(len(hashes), maxTokens-1):] {
			t.Exec(`DELETE FROM tokens WHERE hash = $1`, old)
		}
	}
	if t.holder("device", device) != id {
		device = t.issue(id, "device", forever)
	}
	return api.Session{Token: t.issue(id, "session", expires), Device: device, Status: t.status(id)}
}

func (t *txn) createAccount(name string) string {
	id := strings.ToLower(rand.Text())
	t.Exec(`INSERT INTO accounts (id, name, created) VALUES ($1, $2, $3)`, id, name, t.now)
	return id
}

func readName(name string) (string, error) {
	name = strings.TrimSpace(name)
	return name, checkText("the name", name, api.MaxName)
}

func (l *Lobby) createGuest(r *http.Request, in api.Profile) (s api.Session, err error) {
	name, err := readName(in.Name)
	if err != nil {
		return s, err
	}
	if !l.guests.Allow(l.cfg.now(), l.source(r)) {
		return s, &api.Error{Code: api.RateLimited, Message: "too many new accounts from this address", RetryAfter: int(math.Ceil(50 / l.cfg.Rate))}
	}
	err = l.write(r.Context(), func(t *txn) error {
		id := t.createAccount(name)
		s = api.Session{Token: t.issue(id, "session", forever), Device: t.issue(id, "device", forever), Status: api.Status{Revision: 1, Account: id, Name: name}}
		return nil
	})
	return s, err
}

func (t *txn) rename(me *account, in api.Profile) error {
	name, err := readName(in.Name)
	if err == nil && name != me.name {
		t.change(byID, me.id, `name = $3,`, name)
		t.change(byParty, me.party, ``)
		t.change(byRoom, me.room, ``)
	}
	return err
}

func (l *Lobby) logOut(r *http.Request, _ none) (status api.Status, err error) {
	return acting(l, func(t *txn, me *account, _ none) error {
		t.Exec(`DELETE FROM tokens WHERE hash = $1`, digest(bearer(r)))
		t.change(byID, me.id, ``) // which ends that session's watches
		return nil
	})(r, none{})
}
