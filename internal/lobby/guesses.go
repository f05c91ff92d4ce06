//go:build !js

package lobby

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

// allowance is how fast one source may guess, on all replicas together. None is
// an account's own, or a stranger could use it up and lock its owner out.
type allowance struct {
	source string
	burst  int64
	each   time.Duration
}

func passwordGuesses(from netip.Addr, username string) []allowance {
	return []allowance{{"login " + from.String(), 100, 6 * time.Second}, {"login " + from.String() + " " + username, 8, time.Minute}}
}

// ownGuesses are those of whoever holds one of an account's tokens.
func ownGuesses(token string) allowance { return allowance{"token " + digest(token), 8, time.Minute} }

func newPasswords(from netip.Addr) allowance {
	return allowance{"password " + from.String(), 100, 6 * time.Second}
}

func codeGuesses(from netip.Addr) allowance {
	return allowance{"code " + from.String(), 30, 6 * time.Second}
}

// afford returns when the source would have paid for one more guess, if it may make one.
func (t *txn) afford(a allowance) (paid int64, err error) {
	t.Row(`SELECT paid FROM guesses WHERE source = $1`, a.source).Into(&paid)
	paid = max(paid, t.now) + a.each.Milliseconds()
	if over := paid - t.now - a.burst*a.each.Milliseconds(); over > 0 {
		return paid, &api.Error{Code: api.RateLimited, Message: "too many attempts; wait a little", RetryAfter: int(over/1000) + 1}
	}
	return paid, nil
}

func (t *txn) spend(allowances []allowance) error {
	for _, a := range allowances {
		paid, err := t.afford(a)
		if err != nil {
			return err
		}
		t.Exec(`INSERT INTO guesses VALUES ($1, $2) ON CONFLICT (source) DO UPDATE SET paid = $2`, a.source, paid)
	}
	return nil
}

func (t *txn) refund(allowances []allowance) {
	for _, a := range allowances {
		t.Exec(`UPDATE guesses SET paid = paid - $2 WHERE source = $1`, a.source, a.each.Milliseconds())
	}
}

// guessing limits how fast an address may try codes that name nothing.
func guessing(l *Lobby, join func(*http.Request, api.Code) (api.Status, error)) func(*http.Request, api.Code) (api.Status, error) {
	return func(r *http.Request, in api.Code) (api.Status, error) {
		a := codeGuesses(l.source(r))
		if _, err := read(r.Context(), l, func(t *txn) (int64, error) { return t.afford(a) }); err != nil {
			return api.Status{}, err
		}
		status, err := join(r, in)
		if e, ok := errors.AsType[*api.Error](err); ok && e.Code == api.NotFound {
			// Guesses that were sent together have all been made, and so run up a debt.
			a.burst = 1 << 20
			_ = l.write(context.WithoutCancel(r.Context()), func(t *txn) error { return t.spend([]allowance{a}) })
		}
		return status, err
	}
}
