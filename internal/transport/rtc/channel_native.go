//go:build !js

package rtc

import (
	"crypto/sha256"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/pion/sctp"

	"github.com/sametick/sametick/internal/transport"
)

const (
	// sctpMTU keeps a datagram within 1,280 bytes under DTLS, TURN, UDP and IPv6.
	sctpMTU = 1188
	// sctpWindow is the least congestion window, as the layer above does the pacing.
	sctpWindow = 32 << 10
	// sctpBuffer bounds what the other side can have waiting here.
	sctpBuffer = 256 << 10
	// SCTP's timer, in milliseconds, which also paces its handshake.
	minRTO, maxRTO = 300, 1000
)

// certificate identifies this process to browsers.
var certificate = sync.OnceValues(selfsign.GenerateSelfSigned)

var errImpostor = errors.New("the other player's certificate is not the one that they signalled")

func fingerprint(certificate []byte) [fingerprintSize]byte { return sha256.Sum256(certificate) }

// dataChannel is the carrier to a browser: SCTP over DTLS, as in WebRTC.
type dataChannel struct {
	link        *link
	fingerprint [fingerprintSize]byte
	association *sctp.Association
	stream      *sctp.Stream
	wroteAt     time.Time
}

func (d *dataChannel) start(path net.Conn) error {
	conn, err := d.secure(path)
	if err != nil {
		return err
	}
	if err = conn.HandshakeContext(d.link.ctx); err == nil {
		d.association, err = sctp.ClientContext(d.link.ctx, sctp.WithNetConn(conn), sctp.WithLoggerFactory(silent),
			sctp.WithMTU(sctpMTU), sctp.WithMinCwnd(sctpWindow), sctp.WithMaxReceiveBufferSize(sctpBuffer),
			sctp.WithRTOMin(minRTO), sctp.WithRTOMax(maxRTO), sctp.WithBlockWrite(true))
	}
	if err == nil {
		d.stream, err = d.association.OpenStream(0, sctp.PayloadTypeWebRTCBinary)
	}
	if err != nil {
		_ = conn.Close()
		return err
	}
	d.stream.SetReliabilityParams(true, sctp.ReliabilityTypeRexmit, 0)
	d.link.opened()
	return nil
}

func (d *dataChannel) secure(path net.Conn) (*dtls.Conn, error) {
	cert, err := certificate()
	if err != nil {
		return nil, err
	}
	conn := connected{path, net.UDPAddrFromAddrPort(nowhere)}
	client := []dtls.ClientOption{}
	server := []dtls.ServerOption{dtls.WithClientAuth(dtls.RequireAnyClientCert), dtls.WithInsecureSkipVerifyHello(true)}
	for _, option := range []dtls.Option{
		dtls.WithCertificates(cert), dtls.WithLoggerFactory(silent), dtls.WithMTU(sctpMTU), dtls.WithFlightInterval(minRepeat),
		// Browsers offer SRTP, and expect an answer, even with no media.
		dtls.WithSRTPProtectionProfiles(dtls.SRTP_AEAD_AES_128_GCM, dtls.SRTP_AES128_CM_HMAC_SHA1_80),
		// The signalled fingerprint takes the place of an authority.
		dtls.WithInsecureSkipVerify(true), dtls.WithVerifyPeerCertificate(d.verify),
	} {
		client, server = append(client, option), append(server, option)
	}
	if d.link.offers() {
		return dtls.ServerWithOptions(conn, conn.remote, server...)
	}
	return dtls.ClientWithOptions(conn, conn.remote, client...)
}

func (d *dataChannel) verify(certificates [][]byte, _ [][]*x509.Certificate) error {
	if len(certificates) == 0 || fingerprint(certificates[0]) != d.fingerprint {
		return errImpostor
	}
	return nil
}

func (d *dataChannel) read() error {
	buffer := make([]byte, transport.MaxPayload)
	for {
		n, kind, err := d.stream.ReadSCTP(buffer)
		switch {
		case errors.Is(err, io.ErrShortBuffer):
			return errBadMessage
		case err != nil:
			return transport.ErrClosed
		case kind == sctp.PayloadTypeWebRTCBinary:
			d.link.received(buffer[:n])
		case string(buffer[:n]) == goodbye:
			return transport.ErrClosed
		default:
			d.link.inbox.Push(nil)
		}
	}
}

func (d *dataChannel) write(packet []byte) { d.send(packet, sctp.PayloadTypeWebRTCBinary) }

func (d *dataChannel) send(message []byte, kind sctp.PayloadProtocolIdentifier) {
	d.wroteAt = time.Now()
	_, _ = d.stream.WriteSCTP(message, kind) // read reports the end
}

func (d *dataChannel) beat() {
	if time.Since(d.wroteAt) >= keepAlive {
		d.send([]byte(stillHere), sctp.PayloadTypeWebRTCString)
	}
}

// finish relies on each write waiting until the one before has left. A browser
// that sees the association close may discard what it has not yet delivered, so
// this waits for its acknowledgement.
func (d *dataChannel) finish() {
	for range goodbyes {
		d.send([]byte(goodbye), sctp.PayloadTypeWebRTCString)
	}
	for d.stream.BufferedAmount() > 0 && time.Since(d.wroteAt) < closeTimeout/2 {
		time.Sleep(watchInterval)
	}
	_ = d.association.Close()
}
