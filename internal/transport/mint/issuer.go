package mint

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"
)

const (
	maxExchanges   = 4096
	maxRefusals    = 1024
	refusalTimeout = time.Second
)

// Issuer is the server's side of the exchange. It is safe for concurrent use.
type Issuer struct {
	mint        func(netip.AddrPort) ([]byte, error)
	tls         *tls.Config
	fingerprint string
	limiter     *limiter
	exchanges   chan struct{} // holds one element for each in progress
	refusals    chan struct{}
}

// NewIssuer makes a certificate. mint is called from many goroutines at once,
// with whatever address a client claims to have dialled, and returns a token of
// at most 2,048 bytes. Its errors are not shown to the client.
func NewIssuer(mint func(dialled netip.AddrPort) ([]byte, error)) (*Issuer, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("mint: generating a key: %w", err)
	}
	// Clients trust the key alone, so the certificate has no name and no real end.
	template := &x509.Certificate{
		NotBefore: time.Unix(0, 0),
		NotAfter:  time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage:  x509.KeyUsageDigitalSignature,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, fmt.Errorf("mint: signing a certificate: %w", err)
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("mint: reading back the certificate: %w", err)
	}
	return &Issuer{
		mint: mint,
		tls: &tls.Config{
			Certificates:           []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private, Leaf: leaf}},
			MinVersion:             tls.VersionTLS13,
			NextProtos:             []string{protocol},
			SessionTicketsDisabled: true,
		},
		fingerprint: fingerprintOf(leaf.RawSubjectPublicKeyInfo),
		limiter:     newLimiter(),
		exchanges:   make(chan struct{}, maxExchanges),
		refusals:    make(chan struct{}, maxRefusals),
	}, nil
}

// Fingerprint identifies this Issuer to Fetch. It is 26 characters of a-z and 2-7.
func (i *Issuer) Fingerprint() string { return i.fingerprint }

// Serve answers one client and closes conn, within 10 seconds.
func (i *Issuer) Serve(conn net.Conn) {
	defer conn.Close()
	switch {
	case i.limiter.allow(time.Now(), sourceOf(conn)) && acquire(i.exchanges):
		defer func() { <-i.exchanges }()
		i.exchange(conn)
	case acquire(i.refusals):
		defer func() { <-i.refusals }()
		refuse(conn)
	}
}

func acquire(slots chan struct{}) bool {
	select {
	case slots <- struct{}{}:
		return true
	default:
		return false
	}
}

// sourceOf is invalid for connections that are not TCP, which so share a limit.
func sourceOf(conn net.Conn) netip.Addr {
	tcp, _ := conn.RemoteAddr().(*net.TCPAddr)
	return tcp.AddrPort().Addr().Unmap()
}

// exchange reports no failure: each is the client's to explain.
func (i *Issuer) exchange(conn net.Conn) {
	if conn.SetDeadline(time.Now().Add(exchangeTimeout)) != nil {
		return
	}
	secure := tls.Server(bounded(conn), i.tls)
	if secure.Handshake() != nil || secure.ConnectionState().NegotiatedProtocol != protocol {
		return
	}
	var request [requestSize]byte
	if _, err := io.ReadFull(secure, request[:]); err != nil {
		return
	}
	host := netip.AddrFrom16([16]byte(request[:])).Unmap()
	token, err := i.mint(netip.AddrPortFrom(host, binary.BigEndian.Uint16(request[16:])))
	if err != nil || len(token) > maxTokenSize {
		token = nil
	}
	_, _ = secure.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(token))), token...))
}

func refuse(conn net.Conn) {
	if conn.SetDeadline(time.Now().Add(refusalTimeout)) != nil {
		return
	}
	if _, err := io.WriteString(conn, busyNotice); err == nil {
		// Closing with input unread would reset the connection and lose the notice.
		_, _ = io.Copy(io.Discard, bounded(conn))
	}
}
