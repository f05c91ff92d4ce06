package netcode

import "crypto/cipher"

const (
	challengeTokenSize = 300
	challengeSize      = 8 + challengeTokenSize // a sequence number, then the token
)

// challenger makes and checks the tokens by which a client proves that it
// receives at the address it sends from.
type challenger struct {
	aead  cipher.AEAD
	next  uint64
	nonce sequenceNonce
	body  [challengeSize]byte
}

// issue returns the body of a challenge packet, valid until the next call.
func (c *challenger) issue(who *identity) []byte {
	clear(c.body[:])
	le.PutUint64(c.body[:], c.next)
	plain := c.body[8 : challengeSize-tagSize]
	le.PutUint64(plain, who.clientID)
	copy(plain[8:], who.userData[:])
	c.aead.Seal(plain[:0], c.nonce.of(c.next), plain, nil)
	c.next++
	return c.body[:]
}

// verify decrypts the body of a response packet in place.
func (c *challenger) verify(body []byte) (who identity, ok bool) {
	plain, err := c.aead.Open(body[8:8], c.nonce.of(le.Uint64(body)), body[8:], nil)
	if err != nil {
		return who, false
	}
	return identity{clientID: le.Uint64(plain), userData: [userDataSize]byte(plain[8:])}, true
}
