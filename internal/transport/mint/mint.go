// Package mint hands connect tokens to native clients when there is no lobby.
//
// The exchange runs over TLS 1.3 with a certificate made at start, which a
// client pins by its fingerprint. The client sends the address that it dialled
// (16 bytes of IPv6 or mapped IPv4, then a big-endian port). The server answers
// with a big-endian 16-bit length, zero if it has no token to give, and the token.
package mint

import (
	"crypto/sha256"
	"encoding/base32"
	"io"
	"net"
	"strings"
	"time"
)

const (
	protocol     = "sametick-mint/1" // negotiated by ALPN
	requestSize  = 16 + 2
	maxTokenSize = 2048

	exchangeTimeout = 10 * time.Second
	maxReceived     = 16 << 10 // bytes in one exchange, TLS included

	// busyNotice takes the place of the first TLS record's header, so that
	// turning a client away costs no cryptography.
	busyNotice = "BUSY\n"
)

// fingerprintOf is 128 bits of a public key's SHA-256, as 26 letters and digits.
func fingerprintOf(subjectPublicKeyInfo []byte) string {
	sum := sha256.Sum256(subjectPublicKeyInfo)
	return strings.ToLower(base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(sum[:16]))
}

// readerConn is a connection whose reads come from r.
type readerConn struct {
	net.Conn
	r io.Reader
}

func (c *readerConn) Read(p []byte) (int, error) { return c.r.Read(p) }

func bounded(conn net.Conn) net.Conn { return &readerConn{conn, io.LimitReader(conn, maxReceived)} }
