//go:build !js

package commands

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

const certificateRereadInterval = time.Minute

// certificateFiles follows a certificate that is renewed on disk.
type certificateFiles struct {
	cert, key string
	log       *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

func (f *certificateFiles) load() error {
	f.readAt = time.Now()
	pair, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err != nil {
		return fmt.Errorf("--cert %s and --key %s: %w", f.cert, f.key, err)
	}
	f.current = &pair
	return nil
}

// get keeps the last good certificate while the files are unreadable or half written.
func (f *certificateFiles) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) >= certificateRereadInterval {
		if err := f.load(); err != nil {
			f.log.Warn("cannot reread the certificate", "error", err)
		}
	}
	return f.current, nil
}

// FollowCertificate returns a tls.Config's GetCertificate for the files of --cert and --key.
func FollowCertificate(cert, key string, log *slog.Logger) (func(*tls.ClientHelloInfo) (*tls.Certificate, error), error) {
	files := &certificateFiles{cert: cert, key: key, log: log}
	return files.get, files.load()
}
