package netcode

import (
	"crypto/cipher"
	"fmt"
	"math/bits"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/sametick/sametick/internal/transport"
)

type kind uint8

const (
	kindRequest    kind = 0
	kindDenied     kind = 1
	kindChallenge  kind = 2
	kindResponse   kind = 3
	kindKeepAlive  kind = 4
	kindPayload    kind = 5
	kindDisconnect kind = 6
)

const (
	keepAliveSize = 8
	maxPacketSize = 1 + 8 + transport.MaxPayload + tagSize
)

func keepAliveBody(slot, maxClients int) (body [keepAliveSize]byte) {
	le.PutUint32(body[:], uint32(slot))
	le.PutUint32(body[4:], uint32(maxClients))
	return body
}

func isRequest(datagram []byte) bool { return len(datagram) > 0 && datagram[0] == byte(kindRequest) }

// packet is any datagram but a request, framed and not yet authenticated.
type packet struct {
	prefix   byte
	kind     kind
	sequence uint64
	sealed   []byte
}

// parsePacket checks everything that needs no key. Encryption keeps lengths,
// so that includes the size of the body.
func parsePacket(b []byte) (p packet, ok bool) {
	if len(b) == 0 {
		return p, false
	}
	width := int(b[0] >> 4)
	if width < 1 || width > 8 || len(b) < 1+width+tagSize {
		return p, false
	}
	p = packet{prefix: b[0], kind: kind(b[0] & 0xf), sealed: b[1+width:]}
	for i, digit := range b[1 : 1+width] {
		p.sequence |= uint64(digit) << (8 * i)
	}
	switch size := len(p.sealed) - tagSize; p.kind {
	case kindDenied, kindDisconnect:
		return p, size == 0
	case kindChallenge, kindResponse:
		return p, size == challengeSize
	case kindKeepAlive:
		return p, size == keepAliveSize
	case kindPayload:
		return p, size >= 1 && size <= transport.MaxPayload
	default:
		return p, false
	}
}

// sequenceNonce is a field wherever it is used, because an argument to an AEAD
// escapes to the heap.
type sequenceNonce [chacha20poly1305.NonceSize]byte

func (n *sequenceNonce) of(sequence uint64) []byte {
	le.PutUint64(n[4:], sequence)
	return n[:]
}

// packetCipher protects one direction of one connection.
type packetCipher struct {
	aead  cipher.AEAD
	nonce sequenceNonce
	aad   [len(version) + 8 + 1]byte
}

func newPacketCipher(key *[keySize]byte, protocol uint64) (packetCipher, error) {
	aead, err := chacha20poly1305.New(key[:])
	if err != nil {
		return packetCipher{}, fmt.Errorf("netcode: %w", err)
	}
	c := packetCipher{aead: aead}
	le.PutUint64(c.aad[copy(c.aad[:], version):], protocol)
	return c, nil
}

// seal appends a packet to b. The caller must never repeat a sequence.
func (c *packetCipher) seal(b []byte, k kind, sequence uint64, body []byte) []byte {
	width := max(1, (bits.Len64(sequence)+7)/8)
	prefix := byte(width<<4) | byte(k)
	b = append(b, prefix)
	for i := range width {
		b = append(b, byte(sequence>>(8*i)))
	}
	c.aad[len(c.aad)-1] = prefix
	return c.aead.Seal(b, c.nonce.of(sequence), body, c.aad[:])
}

// open decrypts in place.
func (c *packetCipher) open(p packet) (body []byte, ok bool) {
	c.aad[len(c.aad)-1] = p.prefix
	body, err := c.aead.Open(p.sealed[:0], c.nonce.of(p.sequence), p.sealed, c.aad[:])
	return body, err == nil
}
