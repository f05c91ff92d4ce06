//go:build !js

package certs

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Check says why no browser would accept a certificate, if that can be told
// without knowing whom browsers trust and which name they dial.
func Check(cert *tls.Certificate, now time.Time) error {
	if cert == nil || len(cert.Certificate) == 0 {
		return errors.New("it is empty")
	}
	leaf, err := x509.ParseCertificate(cert.Certificate[0])
	if err != nil {
		return fmt.Errorf("it cannot be read: %w", err)
	}
	signer, ok := cert.PrivateKey.(crypto.Signer)
	if !ok {
		return errors.New("it has no private key")
	}
	public, ok := signer.Public().(interface{ Equal(crypto.PublicKey) bool })
	forServers := func(use x509.ExtKeyUsage) bool {
		return use == x509.ExtKeyUsageServerAuth || use == x509.ExtKeyUsageAny
	}
	switch {
	case !ok || !public.Equal(leaf.PublicKey):
		return errors.New("the private key is another certificate's; the server's own must come first in the chain")
	case now.After(leaf.NotAfter):
		return fmt.Errorf("it expired at %s; renew it", leaf.NotAfter.Format(time.RFC3339))
	case now.Before(leaf.NotBefore):
		return fmt.Errorf("it is not valid until %s; check this machine's clock", leaf.NotBefore.Format(time.RFC3339))
	case leaf.PublicKeyAlgorithm != x509.ECDSA && leaf.PublicKeyAlgorithm != x509.RSA:
		return fmt.Errorf("its key is %s, and browsers take only ECDSA and RSA", leaf.PublicKeyAlgorithm)
	case len(leaf.DNSNames)+len(leaf.IPAddresses) == 0:
		return errors.New("it has no subject alternative name, and browsers ignore the common name")
	case leaf.KeyUsage != 0 && leaf.KeyUsage&x509.KeyUsageDigitalSignature == 0:
		return errors.New("its key usage lacks digitalSignature, which TLS 1.3 needs")
	case len(leaf.ExtKeyUsage) > 0 && !slices.ContainsFunc(leaf.ExtKeyUsage, forServers):
		return errors.New("its extended key usage lacks serverAuth")
	}
	return nil
}
