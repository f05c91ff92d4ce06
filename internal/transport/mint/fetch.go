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

	"github.com/sametick/sametick/internal/transport"
)

// Reasons for which Fetch fails, besides those of the network and the context.
var (
	ErrNotSametick = errors.New("it did not answer as a Sametick server does; check the address and port")
	ErrBusy        = errors.New("the server is rate limiting new connections; try again in a moment")
	ErrRefused     = errors.New("the server declined to issue a token")
)

// Fetch gets one connect token from hostport, giving up after 10 seconds.
// dialled is the address that hostport resolved to, which the token lists.
//
// With an empty fingerprint the exchange is encrypted, but nothing proves who
// is at the other end.
func Fetch(ctx context.Context, hostport, fingerprint string) (token []byte, dialled netip.AddrPort, err error) {
	ctx, cancel := context.WithTimeout(ctx, exchangeTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", hostport)
	if err != nil {
		return nil, netip.AddrPort{}, fmt.Errorf("cannot reach %s; check that the server is running and its TCP port is open: %w", hostport, err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	remote, _ := conn.RemoteAddr().(*net.TCPAddr)
	dialled = netip.AddrPortFrom(sourceOf(conn), remote.AddrPort().Port())
	token, err = request(conn, dialled, fingerprint)
	switch {
	case err == nil:
		return token, dialled, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("it accepted the connection and went silent; check that it is a Sametick server: %w", ctx.Err())
	case ctx.Err() != nil:
		err = ctx.Err()
	}
	return nil, netip.AddrPort{}, err
}

func request(conn net.Conn, dialled netip.AddrPort, fingerprint string) ([]byte, error) {
	secure := tls.Client(bounded(conn), &tls.Config{
		MinVersion: tls.VersionTLS13,
		NextProtos: []string{protocol},
		// The pin replaces a chain of trust. TLS still checks that the server
		// holds the key that it shows.
		InsecureSkipVerify: true,
		VerifyConnection:   func(s tls.ConnectionState) error { return verify(s, fingerprint) },
	})
	if err := secure.Handshake(); err != nil {
		return nil, explainHandshake(err)
	}
	host := dialled.Addr().As16()
	if _, err := secure.Write(binary.BigEndian.AppendUint16(host[:], dialled.Port())); err != nil {
		return nil, fmt.Errorf("asking for a token: %w", err)
	}
	var header [2]byte
	if _, err := io.ReadFull(secure, header[:]); err != nil {
		return nil, fmt.Errorf("waiting for a token: %w", err)
	}
	size := binary.BigEndian.Uint16(header[:])
	if size == 0 {
		return nil, ErrRefused
	}
	if size > maxTokenSize {
		return nil, fmt.Errorf("%w (it offered a token of %d bytes)", ErrNotSametick, size)
	}
	token := make([]byte, size)
	if _, err := io.ReadFull(secure, token); err != nil {
		return nil, fmt.Errorf("reading the token: %w", err)
	}
	return token, nil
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
