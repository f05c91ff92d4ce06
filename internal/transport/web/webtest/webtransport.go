//go:build !js

package webtest

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/web/internal/session"
)

// DialWebTransport returns an open session, as a page of an origin would get
// from an https URL and the hashes of the certificates to trust.
func DialWebTransport(ctx context.Context, url, origin string, hashes [][sha256.Size]byte) (*Client, error) {
	var carrier *quic.Conn
	dialer := &webtransport.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
			if !slices.Contains(hashes, sha256.Sum256(state.PeerCertificates[0].Raw)) {
				return errors.New("the certificate has none of the hashes")
			}
			return nil
		}},
		DialAddr: func(ctx context.Context, addr string, tlsConfig *tls.Config, config *quic.Config) (_ *quic.Conn, err error) {
			config.InitialPacketSize, config.DisablePathMTUDiscovery = 1200, true
			carrier, err = quic.DialAddr(ctx, addr, tlsConfig, config)
			return carrier, err
		},
	}
	defer func() { _ = dialer.Close() }()
	_, opened, err := dialer.Dial(ctx, url, http.Header{"Origin": {origin}}) //nolint:bodyclose // the body is the session
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", url, err)
	}
	conn := session.NewConn(opened, carrier)
	conn.Open()
	c := &Client{mailbox.NewClient(&conn.Inbox, conn), make(chan struct{})}
	go func() {
		defer close(c.done)
		conn.Run()
	}()
	return c, nil
}
