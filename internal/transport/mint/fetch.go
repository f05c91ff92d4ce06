package mint

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"github.com/sametick/sametick/internal/transport"
)

// Reasons for which Fetch fails, besides those of the network and the context.
var (
	ErrNotSametick = errors.New("it did not answer as a Sametick server does; check the address and port")
	ErrBusy        = errors.New("the server is rate limiting new connections; try again in a moment")
	ErrRefused     = errors.New("the server declined to issue a token")
)

// Grant is a connect token, and what a client learns along with it.
type Grant struct {
	Token       []byte
	Server      netip.AddrPort // what the host's name resolved to, which the token lists
	Fingerprint string
	Match       string
}

// Fetch gets one connect token from hostport, giving up after 10 seconds. An
// empty match leaves the choice to the server.
//
// With an empty fingerprint the exchange is encrypted, but nothing proves who
// is at the other end.
func Fetch(ctx context.Context, hostport, match, fingerprint string) (Grant, error) {
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", hostport)
	if refused(err) {
		return Grant{}, fmt.Errorf("%w at %s; check that the server is running and its TCP port is open", transport.ErrNotListening, hostport)
	}
	if err != nil {
		return Grant{}, fmt.Errorf("cannot reach %s; check that the server is running and its TCP port is open: %w", hostport, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	grant, err := request(conn, match, fingerprint)
	switch {
	case err == nil:
		return grant, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("it accepted the connection and went silent; check that it is a Sametick server: %w", ctx.Err())
	case ctx.Err() != nil:
		err = ctx.Err()
	}
	return Grant{}, err
}

func refused(err error) bool {
	const onWindows = syscall.Errno(10061) // WSAECONNREFUSED
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, onWindows)
}

func request(conn net.Conn, match, fingerprint string) (Grant, error) {
	secure := tls.Client(bounded(conn), &tls.Config{
		MinVersion: tls.VersionTLS13,
		NextProtos: []string{protocol},
		// The pin replaces a chain of trust. TLS still checks that the server
		// holds the key that it shows.
		InsecureSkipVerify: true,
		VerifyConnection:   func(s tls.ConnectionState) error { return verify(s, fingerprint) },
	})
	if err := secure.Handshake(); err != nil {
		return Grant{}, explainHandshake(err)
	}
	remote, _ := conn.RemoteAddr().(*net.TCPAddr)
	dialled := netip.AddrPortFrom(sourceOf(conn), remote.AddrPort().Port())
	if _, err := secure.Write(appendRequest(nil, dialled, match)); err != nil {
		return Grant{}, fmt.Errorf("asking for a token: %w", err)
	}
	grant, err := readAnswer(secure, match)
	grant.Server = dialled
	grant.Fingerprint = fingerprintOf(secure.ConnectionState().PeerCertificates[0].RawSubjectPublicKeyInfo)
	return grant, err
}

func appendRequest(b []byte, dialled netip.AddrPort, match string) []byte {
	host := dialled.Addr().As16()
	return appendField(binary.BigEndian.AppendUint16(append(b, host[:]...), dialled.Port()), []byte(match))
}

func readAnswer(r io.Reader, match string) (Grant, error) {
	var status [1]byte
	if _, err := io.ReadFull(r, status[:]); err != nil {
		return Grant{}, fmt.Errorf("waiting for a token: %w", err)
	}
	switch {
	case status[0] == statusRefused:
		return Grant{}, ErrRefused
	case status[0] == statusNoMatch && match == "":
		return Grant{}, fmt.Errorf("%w: none is running", transport.ErrNoMatch)
	case status[0] == statusNoMatch:
		return Grant{}, fmt.Errorf("%w: %q has ended, or never began", transport.ErrNoMatch, match)
	case status[0] != statusGranted:
		return Grant{}, fmt.Errorf("%w (it answered with the status %d)", ErrNotSametick, status[0])
	}
	var token []byte
	name, err := readField(r, transport.MaxMatchName)
	if err == nil {
		token, err = readField(r, maxTokenSize)
	}
	switch {
	case errors.Is(err, errTooLong):
		return Grant{}, fmt.Errorf("%w (%w)", ErrNotSametick, err)
	case err != nil:
		return Grant{}, fmt.Errorf("reading the token: %w", err)
	case match != "" && string(name) != match:
		return Grant{}, fmt.Errorf("%w (it offered the match %q)", ErrNotSametick, name)
	}
	return Grant{Token: token, Match: string(name)}, nil
}

func verify(s tls.ConnectionState, want string) error {
	if s.NegotiatedProtocol != protocol || len(s.PeerCertificates) == 0 {
		return errors.New("it speaks TLS, but not " + protocol)
	}
	got := fingerprintOf(s.PeerCertificates[0].RawSubjectPublicKeyInfo)
	if want != "" && !strings.EqualFold(got, want) {
		return fmt.Errorf("%w: it is %s, not %s; the server has restarted since the invite was made, or this is another server", transport.ErrFingerprint, got, want)
	}
	return nil
}

func explainHandshake(err error) error {
	var record tls.RecordHeaderError
	switch {
	case errors.Is(err, transport.ErrFingerprint):
		return err
	case errors.As(err, &record) && string(record.RecordHeader[:]) == busyNotice:
		return ErrBusy
	default:
		return fmt.Errorf("%w (%w)", ErrNotSametick, err)
	}
}
