//go:build !js

package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"
	"testing"
	"time"
)

const day = 24 * time.Hour

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// served returns the present certificate's hash, if a browser would take it.
func served(t *testing.T, r *Rotation) [sha256.Size]byte {
	t.Helper()
	leaf, now := must(x509.ParseCertificate(must(r.Certificate(nil)).Certificate[0])), r.now()
	if leaf.PublicKeyAlgorithm != x509.ECDSA || leaf.KeyUsage == 0 || leaf.NotAfter.Sub(leaf.NotBefore) >= 14*day ||
		leaf.NotBefore.After(now.Add(-3*day)) || leaf.NotAfter.Before(now.Add(3*day)) {
		t.Fatalf("at %v: %v with usage %d, from %v to %v", now, leaf.PublicKeyAlgorithm, leaf.KeyUsage, leaf.NotBefore, leaf.NotAfter)
	}
	return sha256.Sum256(leaf.Raw)
}

func TestHashesOutlastARotation(t *testing.T) {
	now := epoch
	r := must(NewRotation(func() time.Time { return now }))
	seen := map[[sha256.Size]byte]bool{}
	for range 60 {
		offered := r.Hashes()
		now = now.Add(23 * time.Hour)
		hash := served(t, r)
		if seen[hash] = true; !slices.Contains(offered, hash) {
			t.Fatalf("at %v, yesterday's offer is of no use", now)
		}
	}
	if len(seen) != 12 {
		t.Errorf("%d certificates in 57 days", len(seen))
	}
}

func TestRotationFollowsAClockThatJumps(t *testing.T) {
	now := epoch
	r := must(NewRotation(func() time.Time { return now }))
	for _, jump := range []time.Duration{400 * day, -30 * day, 2*Turn - time.Second, 2 * Turn} {
		if now = now.Add(jump); r.Hashes()[0] != served(t, r) {
			t.Errorf("after a jump of %v, the first hash is not the certificate's", jump)
		}
	}
}

func TestCheckSaysWhatIsWrong(t *testing.T) {
	key, other := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	for want, spoil := range map[string]func(*x509.Certificate, *tls.Certificate){
		"":                 func(*x509.Certificate, *tls.Certificate) {},
		"no private key":   func(_ *x509.Certificate, c *tls.Certificate) { c.PrivateKey = nil },
		"another":          func(_ *x509.Certificate, c *tls.Certificate) { c.PrivateKey = other },
		"cannot be read":   func(_ *x509.Certificate, c *tls.Certificate) { c.Certificate = [][]byte{{1}} },
		"expired at 2029":  func(x *x509.Certificate, _ *tls.Certificate) { x.NotAfter = epoch.Add(-time.Hour) },
		"not valid until":  func(x *x509.Certificate, _ *tls.Certificate) { x.NotBefore = epoch.Add(time.Hour) },
		"alternative name": func(x *x509.Certificate, _ *tls.Certificate) { x.DNSNames = nil },
		"digitalSignature": func(x *x509.Certificate, _ *tls.Certificate) { x.KeyUsage = x509.KeyUsageCertSign },
		"serverAuth": func(x *x509.Certificate, _ *tls.Certificate) {
			x.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
		},
	} {
		leaf := &x509.Certificate{DNSNames: []string{"example.com"}, NotBefore: epoch.Add(-day), NotAfter: epoch.Add(day)}
		cert := &tls.Certificate{PrivateKey: key}
		spoil(leaf, cert)
		cert.Certificate = append(cert.Certificate, must(x509.CreateCertificate(rand.Reader, leaf, leaf, &key.PublicKey, key)))
		if err := Check(cert, epoch); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
