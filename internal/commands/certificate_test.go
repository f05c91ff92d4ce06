//go:build !js

package commands

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestARenewedCertificateIsPickedUpAndABrokenOneIsNot(t *testing.T) {
	path := filepath.Join(t.TempDir(), "both.pem")
	write := func(serial int64) {
		public, private, keyErr := ed25519.GenerateKey(rand.Reader)
		template := &x509.Certificate{SerialNumber: big.NewInt(serial)}
		cert, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
		key, marshalErr := x509.MarshalPKCS8PrivateKey(private)
		text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
		if err := errors.Join(keyErr, certErr, marshalErr, os.WriteFile(path, text, 0o600)); err != nil {
			t.Error(err)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		files := &certificateFiles{cert: path, key: path, log: slog.New(slog.DiscardHandler)}
		want := func(after time.Duration, serial int64) {
			t.Helper()
			time.Sleep(after)
			if got, err := files.get(nil); err != nil || got.Leaf.SerialNumber.Int64() != serial {
				t.Errorf("got %v, or not the serial number %d", err, serial)
			}
		}
		write(1)
		if err := files.load(); err != nil {
			t.Fatal(err)
		}
		write(2)
		want(0, 1)
		want(certificateRereadInterval, 2)
		if err := os.Truncate(path, 10); err != nil {
			t.Fatal(err)
		}
		want(certificateRereadInterval, 2)
	})
}
