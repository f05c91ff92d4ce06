package mint

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick/internal/ration"
	"github.com/sametick/sametick/internal/transport"
)

const (
	maxExchanges   = 4096
	maxRefusals    = 1024
	refusalTimeout = time.Second
)

// How many exchanges one source may have.
var (
	sourceRate   = ration.Rate{PerSecond: 20, Burst: 128}
	loopbackRate = ration.Rate{PerSecond: 500, Burst: 2048}
)

// Func makes a token of at most 2,048 bytes, and says which match it is for. It
// is called from many goroutines at once, with whatever address and name a
// client sent. Of its errors, the client learns only of [transport.ErrNoMatch].
type Func func(dialled netip.AddrPort, match string) (token []byte, name string, err error)

// Issuer is the server's side of the exchange. It is safe for concurrent use.
type Issuer struct {
	mint        Func
	tls         *tls.Config
	fingerprint string
	limiter     *ration.Limiter
	exchanges   chan struct{} // holds one element for each in progress
	refusals    chan struct{}
	limited     atomic.Uint64
}

// NewIssuer makes a certificate.
func NewIssuer(mint Func) (*Issuer, error) {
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
		limiter:     ration.NewLimiter(sourceRate, loopbackRate),
		exchanges:   make(chan struct{}, maxExchanges),
		refusals:    make(chan struct{}, maxRefusals),
	}, nil
}

// Fingerprint identifies this Issuer to Fetch. It is 26 characters of a-z and 2-7.
func (i *Issuer) Fingerprint() string { return i.fingerprint }

// Limited counts the clients that were turned away by a limit.
func (i *Issuer) Limited() uint64 { return i.limited.Load() }

// Serve answers one client and closes conn, within 10 seconds.
func (i *Issuer) Serve(conn net.Conn) {
	defer conn.Close()
	if i.limiter.Allow(time.Now(), sourceOf(conn)) && acquire(i.exchanges) {
		defer func() { <-i.exchanges }()
		i.exchange(conn)
		return
	}
	i.limited.Add(1)
	if acquire(i.refusals) {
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
	if dialled, match, err := readRequest(secure); err == nil {
		_, _ = secure.Write(i.answer(dialled, match))
	}
}

func readRequest(r io.Reader) (dialled netip.AddrPort, match string, err error) {
	var address [addressSize]byte
	if _, err := io.ReadFull(r, address[:]); err != nil {
		return dialled, "", err
	}
	name, err := readField(r, transport.MaxMatchName)
	host := netip.AddrFrom16([16]byte(address[:])).Unmap()
	return netip.AddrPortFrom(host, binary.BigEndian.Uint16(address[16:])), string(name), err
}

func (i *Issuer) answer(dialled netip.AddrPort, match string) []byte {
	token, name, err := i.mint(dialled, match)
	switch {
	case errors.Is(err, transport.ErrNoMatch):
		return []byte{statusNoMatch}
	case err != nil || len(token) > maxTokenSize || len(name) > transport.MaxMatchName:
		return []byte{statusRefused}
	}
	return appendField(appendField([]byte{statusGranted}, []byte(name)), token)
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
