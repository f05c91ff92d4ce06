//go:build !js

package lobby

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	minUsername, maxUsername = 3, 32
	minPassword, maxPassword = 8, 256
	usernameAlphabet         = "abcdefghijklmnopqrstuvwxyz0123456789._-"

	hashFormat = "$argon2id$v=19$m=%d,t=%d,p=1$%s"
)

// recipe is how a password is hashed. Each hash keeps its own, so the cost can be raised.
type recipe struct {
	kibibytes, passes uint32
	salt              []byte
}

func newRecipe() recipe { return recipe{19 << 10, 2, []byte(rand.Text()[:16])} }

// recipeOf gives a new one if there is no hash, so that an unknown username takes as long.
func recipeOf(hash string) (r recipe) {
	var rest string
	if _, err := fmt.Sscanf(hash, hashFormat, &r.kibibytes, &r.passes, &rest); err != nil {
		return newRecipe()
	}
	salt, _, _ := strings.Cut(rest, "$")
	r.salt, _ = base64.RawStdEncoding.DecodeString(salt) // if this fails, no password matches
	return r
}

// hash bounds the memory that logins take, by hashing one on each processor at most.
func (l *Lobby) hash(ctx context.Context, password string, r recipe) (string, error) {
	select {
	case l.hashing <- struct{}{}:
		defer func() { <-l.hashing }()
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(5 * time.Second):
		return "", refuse(api.Unavailable, "too many logins are under way; try again")
	}
	key, encode := argon2.IDKey(norm.NFKC.Bytes([]byte(password)), r.salt, r.passes, r.kibibytes, 1, 32), base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashFormat, r.kibibytes, r.passes, encode(r.salt)+"$"+encode(key)), nil
}

func readUsername(typed string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(typed))
	if len(name) < minUsername || len(name) > maxUsername || strings.Trim(name, usernameAlphabet) != "" {
		return "", refuse(api.Malformed, "a username has %d to %d ASCII letters, digits, dots, hyphens and underscores", minUsername, maxUsername)
	}
	return name, nil
}

var errWrongPassword = refuse(api.Unauthorized, "the username or the password is wrong")

// try spends a guess, compares it, and gives it back if it was right.
func (l *Lobby) try(ctx context.Context, allowances []allowance, password, hash string) error {
	if err := l.write(ctx, func(t *txn) error { return t.spend(allowances) }); err != nil {
		return err
	}
	guess, err := l.hash(ctx, password, recipeOf(hash))
	if err == nil && subtle.ConstantTimeCompare([]byte(guess), []byte(hash)) != 1 {
		return errWrongPassword
	}
	if refundErr := l.write(ctx, func(t *txn) error { t.refund(allowances); return nil }); err == nil {
		err = refundErr
	}
	return err
}

func (t *txn) passwordOf(id string) (hash string) {
	t.Row(`SELECT COALESCE(password, '') FROM accounts WHERE id = $1`, id).Into(&hash)
	return hash
}

func (l *Lobby) logIn(r *http.Request, in api.Login) (s api.Session, err error) {
	if in.Backend != "" {
		return l.logInByBackend(r.Context(), in)
	}
	username, err := readUsername(in.Username)
	if err != nil {
		return s, err
	}
	var id, hash string
	allowances, err := read(r.Context(), l, func(t *txn) ([]allowance, error) {
		t.Row(`SELECT id, password FROM accounts WHERE username = $1`, username).Into(&id, &hash)
		if id != "" && t.holder("device", in.Device) == id {
			return []allowance{ownGuesses(in.Device)}, nil
		}
		return passwordGuesses(l.source(r), username), nil
	})
	if err == nil {
		err = l.try(r.Context(), allowances, in.Password, hash)
	}
	if err != nil {
		return s, err
	}
	err = l.write(r.Context(), func(t *txn) error {
		if t.passwordOf(id) != hash {
			return errWrongPassword
		}
		s = t.openSession(id, in.Device, forever)
		return nil
	})
	return s, err
}

func (l *Lobby) setPassword(r *http.Request, in api.Password) (status api.Status, err error) {
	ctx, token := r.Context(), bearer(r)
	old, err := read(ctx, l, func(t *txn) (string, error) {
		me, err := t.authenticate(token)
		if err != nil {
			return "", err
		}
		if t.fromBackend(me.id) {
			return "", refuse(api.Forbidden, "this account logs in through the game's backend, and cannot have a password")
		}
		return t.passwordOf(me.id), nil
	})
	if err != nil {
		return status, err
	}
	username, err := readUsername(in.Username)
	switch {
	case err != nil:
	case utf8.RuneCountInString(in.Password) < minPassword || len(in.Password) > maxPassword:
		err = refuse(api.Malformed, "a password has at least %d characters, and at most %d bytes", minPassword, maxPassword)
	case old != "" && in.Current == "": // perhaps the same request again
		err = l.try(ctx, []allowance{ownGuesses(token)}, in.Password, old)
	case old != "":
		err = l.try(ctx, []allowance{ownGuesses(token)}, in.Current, old)
	}
	if err == nil {
		err = l.write(ctx, func(t *txn) error { return t.spend([]allowance{newPasswords(l.source(r))}) })
	}
	var hash string
	if err == nil {
		hash, err = l.hash(ctx, in.Password, newRecipe())
	}
	if err != nil {
		return status, err
	}
	return acting(l, func(t *txn, me *account, _ none) error {
		if t.passwordOf(me.id) != old {
			return errWrongPassword
		}
		if t.Exists(`SELECT id FROM accounts WHERE username = $1 AND id <> $2`, username, me.id) {
			return refuse(api.Taken, "the username %q is taken", username)
		}
		t.Exec(`DELETE FROM tokens WHERE account = $1 AND kind = 'session' AND hash <> $2`, me.id, digest(token))
		t.change(byID, me.id, `username = $3, password = $4,`, username, hash)
		return nil
	})(r, none{})
}
