package netcode

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
)

const (
	tokenSize      = 2048
	sealedSize     = 1024
	tokenNonceSize = 24
	userDataSize   = 256
	maxAddresses   = 32

	addressIPv4 = 1
	addressIPv6 = 2
)

var le = binary.LittleEndian

// terms are what a token tells both sides: the client in the clear, and the
// server under seal.
type terms struct {
	timeoutSeconds int32
	addressCount   int
	addresses      [maxAddresses]netip.AddrPort
	clientKey      [keySize]byte // encrypts what the client sends
	serverKey      [keySize]byte
}

func (t *terms) servers() []netip.AddrPort { return t.addresses[:t.addressCount] }

func (t *terms) append(b []byte) []byte {
	b = le.AppendUint32(b, uint32(t.timeoutSeconds))
	b = le.AppendUint32(b, uint32(t.addressCount))
	for _, server := range t.servers() {
		if server.Addr().Is4() {
			ip := server.Addr().As4()
			b = append(append(b, addressIPv4), ip[:]...)
		} else {
			ip := swapPairs(server.Addr().As16())
			b = append(append(b, addressIPv6), ip[:]...)
		}
		b = le.AppendUint16(b, server.Port())
	}
	b = append(b, t.clientKey[:]...)
	return append(b, t.serverKey[:]...)
}

// parse returns what follows the terms. The longest take 680 bytes, which both
// halves of a token have room for, so b cannot run out.
func (t *terms) parse(b []byte) (rest []byte, ok bool) {
	t.timeoutSeconds = int32(le.Uint32(b))
	count := le.Uint32(b[4:])
	if count < 1 || count > maxAddresses {
		return nil, false
	}
	t.addressCount = int(count)
	b = b[8:]
	for i := range t.addressCount {
		var ip netip.Addr
		switch b[0] {
		case addressIPv4:
			ip, b = netip.AddrFrom4([4]byte(b[1:])), b[5:]
		case addressIPv6:
			ip, b = netip.AddrFrom16(swapPairs([16]byte(b[1:]))).Unmap(), b[17:]
		default:
			return nil, false
		}
		t.addresses[i], b = netip.AddrPortFrom(ip, le.Uint16(b)), b[2:]
	}
	t.clientKey = [keySize]byte(b)
	t.serverKey = [keySize]byte(b[keySize:])
	return b[2*keySize:], true
}

// swapPairs converts between network order and the standard's eight
// little-endian groups.
func swapPairs(ip [16]byte) [16]byte {
	for i := 0; i < len(ip); i += 2 {
		ip[i], ip[i+1] = ip[i+1], ip[i]
	}
	return ip
}

// identity is who a token was issued to.
type identity struct {
	clientID uint64
	userData [userDataSize]byte
}

// grant is the private half of a token.
type grant struct {
	identity
	terms
}

// request is the part of a token that a client presents to a server.
type request struct {
	protocol uint64
	expires  uint64 // Unix seconds
	nonce    [tokenNonceSize]byte
	sealed   [sealedSize]byte
}

const (
	tokenAADSize = len(version) + 8 + 8
	requestSize  = 1 + tokenAADSize + tokenNonceSize + sealedSize
)

func (r *request) appendAAD(b []byte) []byte {
	return le.AppendUint64(le.AppendUint64(append(b, version...), r.protocol), r.expires)
}

func (r *request) append(b []byte) []byte {
	b = r.appendAAD(append(b, byte(kindRequest)))
	return append(append(b, r.nonce[:]...), r.sealed[:]...)
}

func (r *request) parse(b []byte) bool {
	protocol, ok := requestProtocol(b)
	if !ok {
		return false
	}
	b = b[1+len(version):]
	r.protocol, r.expires = protocol, le.Uint64(b[8:])
	copy(r.nonce[:], b[16:])
	copy(r.sealed[:], b[16+tokenNonceSize:])
	return true
}

// requestProtocol checks a request's frame, and reads only its protocol id.
func requestProtocol(b []byte) (protocol uint64, ok bool) {
	if len(b) != requestSize || !isRequest(b) || string(b[1:1+len(version)]) != version {
		return 0, false
	}
	return le.Uint64(b[1+len(version):]), true
}

// tag identifies a token once it has been authenticated.
func (r *request) tag() [tagSize]byte { return [tagSize]byte(r.sealed[sealedSize-tagSize:]) }

// seal encrypts g into r, whose other fields must be set.
func (r *request) seal(key cipher.AEAD, g *grant) {
	plain := make([]byte, sealedSize-tagSize)
	n := len(g.append(le.AppendUint64(plain[:0], g.clientID)))
	copy(plain[n:], g.userData[:])
	key.Seal(r.sealed[:0], r.nonce[:], plain, r.appendAAD(nil))
}

// unsealer holds the buffers that let requests be opened without allocating.
type unsealer struct {
	request request
	grant   grant
	aad     [tokenAADSize]byte
	plain   [sealedSize - tagSize]byte
}

// open decrypts u.request into u.grant.
func (u *unsealer) open(key cipher.AEAD) bool {
	r := &u.request
	plain, err := key.Open(u.plain[:0], r.nonce[:], r.sealed[:], r.appendAAD(u.aad[:0]))
	if err != nil {
		return false
	}
	u.grant.clientID = le.Uint64(plain)
	rest, ok := u.grant.parse(plain[8:])
	copy(u.grant.userData[:], rest)
	return ok
}

// connectToken is a whole token, as its client sees it.
type connectToken struct {
	created uint64 // Unix seconds
	request request
	terms   terms
}

func (t *connectToken) encode() []byte {
	b := append(make([]byte, 0, tokenSize), version...)
	b = le.AppendUint64(b, t.request.protocol)
	b = le.AppendUint64(b, t.created)
	b = le.AppendUint64(b, t.request.expires)
	b = append(b, t.request.nonce[:]...)
	return t.terms.append(append(b, t.request.sealed[:]...))[:tokenSize]
}

func (t *connectToken) parse(b []byte) error {
	if len(b) != tokenSize {
		return fmt.Errorf("it has %d bytes, not %d", len(b), tokenSize)
	}
	if string(b[:len(version)]) != version {
		return errors.New("it is not a netcode 1.02 token")
	}
	b = b[len(version):]
	t.request.protocol, t.created, t.request.expires = le.Uint64(b), le.Uint64(b[8:]), le.Uint64(b[16:])
	if t.created > t.request.expires {
		return errors.New("it expires before it was created")
	}
	b = b[24:]
	b = b[copy(t.request.nonce[:], b):]
	b = b[copy(t.request.sealed[:], b):]
	if _, ok := t.terms.parse(b); !ok {
		return fmt.Errorf("it must list 1 to %d IPv4 or IPv6 addresses", maxAddresses)
	}
	return nil
}
