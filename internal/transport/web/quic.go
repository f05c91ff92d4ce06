//go:build !js

package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
	"golang.org/x/time/rate"

	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/web/internal/certs"
	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

const (
	// maxVisitors bounds the QUIC connections that no room has taken. Beyond
	// trustedVisitors of them, a newcomer first proves its address.
	maxVisitors         = 256
	trustedVisitors     = 32
	handshakesPerSecond = 200
	// minPacketSize is what QUIC asks of every path.
	minPacketSize = 1200
)

var errBusy = errors.New("too many handshakes at once")

// quicPort takes QUIC connections, and hands their requests to a handler.
type quicPort struct {
	addr       netip.AddrPort
	publicPort uint16
	rotation   *certs.Rotation // nil with an operator's certificate
	failures   *failureLog

	socket     *net.UDPConn
	transport  *quic.Transport
	listener   *quic.Listener
	server     *webtransport.Server
	tasks      sync.WaitGroup
	visitors   atomic.Int64
	handshakes *rate.Limiter
}

// visit is one QUIC connection. It gets one session, and mailbox.Timeout to open it.
type visit struct {
	port        *quicPort
	conn        atomic.Pointer[quic.Conn] // nil during the handshake
	asked, over atomic.Bool
}

type visitKey struct{}

// end stops counting the connection as a visitor, and reports whether it was one.
func (v *visit) end() bool {
	first := !v.over.Swap(true)
	if first {
		v.port.visitors.Add(-1)
	}
	return first
}

func listenQUIC(cfg Config, failures *failureLog, handle http.HandlerFunc) (*quicPort, error) {
	p := &quicPort{failures: failures, handshakes: rate.NewLimiter(handshakesPerSecond, maxVisitors)}
	certificate, err := p.certificates(cfg.Certificate)
	if err != nil {
		return nil, fmt.Errorf("the certificate for WebTransport: %w", err)
	}
	if p.socket, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(cfg.WebTransportAddr)); err != nil {
		return nil, fmt.Errorf("cannot listen for WebTransport: %w", err)
	}
	p.addr = netip.AddrPortFrom(cfg.WebTransportAddr.Addr(), p.socket.LocalAddr().(*net.UDPAddr).AddrPort().Port())
	p.publicPort = cmp.Or(cfg.PublicWebTransportPort, p.addr.Port())
	p.server = &webtransport.Server{
		H3:          &http3.Server{Handler: handle, MaxHeaderBytes: 8 << 10},
		CheckOrigin: func(*http.Request) bool { return true }, // the handler's job
	}
	var resetKey quic.StatelessResetKey
	rand.Read(resetKey[:])
	p.transport = &quic.Transport{
		Conn: p.socket, ConnContext: p.arrive, StatelessResetKey: &resetKey,
		VerifySourceAddress: func(net.Addr) bool { return p.visitors.Load() >= trustedVisitors },
	}
	p.listener, err = p.transport.Listen(
		&tls.Config{GetCertificate: certificate, NextProtos: []string{http3.NextProtoH3}, MinVersion: tls.VersionTLS13},
		&quic.Config{
			EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true,
			InitialPacketSize: minPacketSize, DisablePathMTUDiscovery: true,
			MaxIdleTimeout: mailbox.Timeout, KeepAlivePeriod: 2 * stream.KeepAliveInterval,
			// Only HTTP/3 itself needs streams.
			MaxIncomingStreams: 4, MaxIncomingUniStreams: 8,
			InitialStreamReceiveWindow: 16 << 10, MaxStreamReceiveWindow: 16 << 10,
			InitialConnectionReceiveWindow: 64 << 10, MaxConnectionReceiveWindow: 64 << 10,
		})
	if err != nil {
		_ = p.socket.Close()
		return nil, fmt.Errorf("cannot listen for WebTransport: %w", err)
	}
	p.tasks.Go(p.accept)
	return p, nil
}

type certificateFunc = func(*tls.ClientHelloInfo) (*tls.Certificate, error)

func (p *quicPort) certificates(given certificateFunc) (_ certificateFunc, err error) {
	if given == nil {
		p.rotation, err = certs.NewRotation(time.Now)
		return p.rotation.Certificate, err
	}
	cert, err := given(&tls.ClientHelloInfo{})
	if err != nil {
		return nil, err
	}
	return given, certs.Check(cert, time.Now())
}

func (p *quicPort) hashes() [][sha256.Size]byte {
	if p.rotation == nil {
		return nil
	}
	return p.rotation.Hashes()
}

// arrive is called for one new connection at a time, before its handshake.
func (p *quicPort) arrive(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	if p.visitors.Load() >= maxVisitors || !p.handshakes.Allow() {
		p.failures.report(WebTransport, client.RemoteAddr.String(), errBusy.Error())
		return nil, errBusy
	}
	p.visitors.Add(1)
	v := &visit{port: p}
	context.AfterFunc(ctx, func() {
		if v.end() && !v.asked.Load() {
			p.failures.report(WebTransport, client.RemoteAddr.String(), explain(context.Cause(ctx)))
		}
	})
	return context.WithValue(ctx, visitKey{}, v), nil
}

// explain says why a connection ended before it asked for a session.
func explain(cause error) string {
	_, idle := errors.AsType[*quic.IdleTimeoutError](cause)
	_, slow := errors.AsType[*quic.HandshakeTimeoutError](cause)
	if idle || slow {
		return fmt.Sprintf("the browser went silent; check that this port's UDP replies get out (%v)", cause)
	}
	if failure, ok := errors.AsType[*quic.TransportError](cause); ok && failure.Remote && failure.ErrorCode.IsCryptoError() {
		return fmt.Sprintf("the browser refused TLS, most likely over the certificate: check its names and issuer, and both clocks (%v)", cause)
	}
	return cause.Error()
}

func (p *quicPort) accept() {
	for {
		conn, err := p.listener.Accept(context.Background())
		if err != nil {
			return
		}
		p.tasks.Go(func() { p.serve(conn) })
	}
}

func (p *quicPort) serve(conn *quic.Conn) {
	v := conn.Context().Value(visitKey{}).(*visit)
	v.conn.Store(conn)
	deadline := time.AfterFunc(mailbox.Timeout, func() {
		if !v.over.Load() {
			hangUp(conn, "no session was opened")
		}
	})
	defer deadline.Stop()
	if err := p.server.ServeQUICConn(conn); err != nil {
		hangUp(conn, err.Error())
	}
}

func hangUp(conn *quic.Conn, why string) {
	_ = conn.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), why)
}

func (p *quicPort) close() {
	_ = p.listener.Close()
	_ = p.server.Close()
	_ = p.transport.Close()
	_ = p.socket.Close()
	p.tasks.Wait()
}
