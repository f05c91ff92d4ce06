//go:build !js

package lobby

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	audience         = "sametick"
	minBackendSecret = 32
	maxSubject       = 255
	// backendSession is how long a session lasts before the backend must vouch again.
	backendSession = 24 * time.Hour
)

// backend checks the JSON Web Tokens of a game's own backend.
type backend struct {
	key     crypto.PublicKey
	methods []string // the only ones that the key is good for
}

func newBackend(key []byte) (*backend, error) {
	if key == nil {
		return nil, nil
	}
	key = bytes.TrimSpace(bytes.TrimPrefix(key, []byte("\ufeff")))
	if !bytes.Contains(key, []byte("-----BEGIN")) {
		if len(key) < minBackendSecret || bytes.IndexByte(key, 0) >= 0 {
			return nil, fmt.Errorf("the backend's key is neither PEM, nor a secret of at least %d bytes of plain text", minBackendSecret)
		}
		return &backend{key, []string{"HS256"}}, nil
	}
	block, _ := pem.Decode(key)
	if block == nil || block.Type != "PUBLIC KEY" {
		return nil, errors.New("the backend's key is not a PEM block of the type PUBLIC KEY")
	}
	public, err := x509.ParsePKIXPublicKey(block.Bytes)
	switch public.(type) {
	case ed25519.PublicKey:
		return &backend{public, []string{"EdDSA"}}, nil
	case *ecdsa.PublicKey:
		return &backend{public, []string{"ES256", "ES384", "ES512"}}, nil
	case *rsa.PublicKey:
		return &backend{public, []string{"RS256", "PS256"}}, nil
	}
	return nil, fmt.Errorf("the backend's key: %w", cmp.Or(err, errors.New("it is not Ed25519, ECDSA or RSA")))
}

// fromBackend reports that an account logs in with the backend's tokens.
func (t *txn) fromBackend(id string) bool {
	return t.Exists(`SELECT id FROM accounts WHERE id = $1 AND subject IS NOT NULL`, id)
}

type claims struct {
	jwt.RegisteredClaims
	Name string `json:"name"`
}

func (l *Lobby) logInByBackend(ctx context.Context, in api.Login) (s api.Session, err error) {
	if l.backend == nil {
		return s, refuse(api.Unauthorized, "this lobby has no key for a backend's tokens")
	}
	var c claims
	_, err = jwt.ParseWithClaims(in.Backend, &c, func(*jwt.Token) (any, error) { return l.backend.key, nil },
		jwt.WithValidMethods(l.backend.methods), jwt.WithAudience(audience), jwt.WithExpirationRequired(), jwt.WithLeeway(time.Minute), jwt.WithTimeFunc(l.cfg.now))
	if err == nil && c.Subject == "" {
		err = errors.New("it has no sub")
	}
	if err != nil {
		return s, refuse(api.Unauthorized, "the backend's token: %v", err)
	}
	name := clip(c.Name, api.MaxName)
	if err := checkText("sub", c.Subject, maxSubject); err != nil {
		return s, err
	}
	err = l.write(ctx, func(t *txn) (err error) {
		var id string
		if !t.Row(`SELECT id FROM accounts WHERE subject = $1`, c.Subject).Into(&id) {
			id = t.createAccount(name)
			t.Exec(`UPDATE accounts SET subject = $2 WHERE id = $1`, id, c.Subject)
		}
		if me := t.account(id); name != "" && name != me.name {
			err = t.rename(me, api.Profile{Name: name})
		}
		s = t.openSession(id, in.Device, t.now+backendSession.Milliseconds())
		return err
	})
	return s, err
}
