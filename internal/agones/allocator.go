package agones

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	neturl "net/url"
	"os"
	"strings"
	"time"
)

// ErrNoServer says that no server with the labels is Ready.
var ErrNoServer = errors.New("no game server is ready")

// Allocator is a client of Agones' allocator service. It is safe for concurrent use.
type Allocator struct {
	service
	namespace string
}

type allocationRequest struct {
	Namespace string     `json:"namespace"`
	Selectors []selector `json:"gameServerSelectors"`
}

type selector struct {
	MatchLabels map[string]string `json:"matchLabels"`
}

// NewAllocator takes the service's https URL, and PEM files: this client's certificate
// and key, which are read again for each connection, and the authority behind the
// service's. No caFile means the system's authorities, and no namespace "default".
func NewAllocator(url, certFile, keyFile, caFile, namespace string) (*Allocator, error) {
	if u, err := neturl.Parse(url); err != nil || u.Scheme != "https" || u.Host == "" {
		return nil, fmt.Errorf("the Agones allocator's URL is %q; write it as https://host:port", url)
	}
	load := func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("the certificate %q and key %q for the Agones allocator: %w", certFile, keyFile, err)
		}
		return &pair, nil
	}
	if _, err := load(nil); err != nil {
		return nil, err
	}
	config := &tls.Config{GetClientCertificate: load}
	if caFile != "" {
		text, err := os.ReadFile(caFile)
		if err != nil {
			return nil, fmt.Errorf("the Agones allocator's authority: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("the Agones allocator's authority: %s holds no PEM certificate", caFile)
		}
	}
	transport := &http.Transport{TLSClientConfig: config}
	return &Allocator{newService(strings.TrimRight(url, "/"), transport, 15*time.Second), cmp.Or(namespace, "default")}, nil
}

// Allocate has one Ready server enlist with its lobby. An empty region is any. It
// tries once. A call that fails may still have taken effect, which is harmless,
// since a server that gets no match shuts itself down.
func (a *Allocator) Allocate(ctx context.Context, game, version, region string) error {
	wanted := map[string]string{}
	for key, value := range labels(game, version, region) {
		if key != "region" || region != "" {
			wanted[labelPrefix+key] = value
		}
	}
	_, err := call[empty](ctx, &a.service, "POST /gameserverallocation", allocationRequest{a.namespace, []selector{{wanted}}})
	if status, ok := errors.AsType[*statusError](err); ok && status.code == http.StatusTooManyRequests {
		err = ErrNoServer
	}
	if err != nil {
		return fmt.Errorf("allocating a server of %s, version %q, from Agones: %w", game, version, err)
	}
	return nil
}

// Close frees the idle connections.
func (a *Allocator) Close() { a.http.CloseIdleConnections() }
