//go:build !js

// Package certs makes the certificates that browsers take by their hashes, and
// checks those that an operator gives.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"sync"
	"time"
)

const (
	// Turn is how long one certificate is served.
	Turn = 5 * 24 * time.Hour
	// slack is how long before and after its turn it is valid, for players whose
	// clocks are wrong. Browsers refuse a certificate that lasts over 14 days.
	slack = 4 * 24 * time.Hour
)

// Rotation is a series of self-signed certificates. It is safe for concurrent use.
type Rotation struct {
	now func() time.Time

	mu            sync.Mutex
	since         time.Time // the start of current's turn
	current, next *tls.Certificate
}

// NewRotation makes the first certificates.
func NewRotation(now func() time.Time) (*Rotation, error) {
	r := &Rotation{now: now}
	return r, r.advance()
}

// Certificate returns the one whose turn it is. It suits [tls.Config].
func (r *Rotation) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.advance()
	return r.current, err
}

// Hashes are those of the present certificate and the next, so that they hold
// for at least one Turn.
func (r *Rotation) Hashes() [][sha256.Size]byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.advance() // the handshake reports it
	return [][sha256.Size]byte{sha256.Sum256(r.current.Certificate[0]), sha256.Sum256(r.next.Certificate[0])}
}

func (r *Rotation) advance() (err error) {
	now := r.now().Round(0) // the wall clock, which also runs while the machine sleeps
	since, current := r.since.Add(Turn), r.next
	switch age := now.Sub(r.since); {
	case current == nil || age < -time.Hour || age >= 2*Turn:
		since = now
		if current, err = generate(since); err != nil {
			return err
		}
	case age < Turn:
		return nil
	}
	next, err := generate(since.Add(Turn))
	if err == nil {
		r.since, r.current, r.next = since, current, next
	}
	return err
}

func generate(turn time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("generating a key: %w", err)
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Sametick"}, NotBefore: turn.Add(-slack), NotAfter: turn.Add(Turn + slack),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, fmt.Errorf("generating a certificate: %w", err)
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}
