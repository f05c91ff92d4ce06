// Package mint hands connect tokens to native clients when there is no lobby.
//
// The exchange runs over TLS 1.3 with a certificate made at start, which a
// client pins by its fingerprint. The client sends the address that it dialled
// (16 bytes of IPv6 or mapped IPv4, then a big-endian port) and the name of a
// match. The server answers with a status byte and, if that grants the request,
// the match's name and the token. A name or a token follows its big-endian
// 16-bit length.
package mint

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"strings"
	"time"
)

const (
	protocol     = "sametick-mint/1" // negotiated by ALPN
	addressSize  = 16 + 2
	maxTokenSize = 2048

	exchangeTimeout = 10 * time.Second
	maxReceived     = 16 << 10 // bytes in one exchange, TLS included

	// busyNotice takes the place of the first TLS record's header, so that
	// turning a client away costs no cryptography.
	busyNotice = "BUSY\n"
)

// The first byte of an answer.
const (
	statusGranted = 0
	statusRefused = 1
	statusNoMatch = 2
)

var errTooLong = errors.New("a field is longer than its limit")

func appendField(b, field []byte) []byte {
	return append(binary.BigEndian.AppendUint16(b, uint16(len(field))), field...)
}

func readField(r io.Reader, limit int) ([]byte, error) {
	var header [2]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return nil, err
	}
	size := int(binary.BigEndian.Uint16(header[:]))
	if size > limit {
		return nil, errTooLong
	}
	field := make([]byte, size)
	_, err := io.ReadFull(r, field)
	return field, err
}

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
