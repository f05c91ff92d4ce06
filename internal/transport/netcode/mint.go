package netcode

import (
	"crypto/cipher"
	"fmt"
	"io"
	"math"
	"net/netip"
	"time"
)

// tokenLifetime is how many seconds a minted token lasts, and the most that any
// token is good for.
const tokenLifetime = 30

// Mint returns a token, good for one connection within 30 seconds, that sends
// its client to dialled. It may be called from any goroutine.
//
// The token is sealed with a key that this Server made and never shares, so no
// other server, and no later run of this one, can open it. That is why dialled
// need not be an address that the server knows as its own. The server never
// sends to it.
func (s *Server) Mint(now time.Duration, dialled netip.AddrPort) ([]byte, error) {
	dialled = canonical(dialled)
	if !dialled.IsValid() || dialled.Addr().IsUnspecified() || dialled.Port() == 0 {
		return nil, fmt.Errorf("netcode: cannot mint a token for %v: it needs a host and a port", dialled)
	}
	s.randomMu.Lock()
	defer s.randomMu.Unlock()
	return issue(s.random, s.ownKey, s.protocol, s.second(now), s.timeout, dialled)
}

// issue makes a token with a random client id and fresh session keys.
func issue(random io.Reader, key cipher.AEAD, protocol, created uint64, timeout time.Duration, servers ...netip.AddrPort) ([]byte, error) {
	var (
		g  grant
		id [8]byte
	)
	t := connectToken{created: created, request: request{protocol: protocol, expires: created + tokenLifetime}}
	if err := fill(random, id[:], t.request.nonce[:], g.clientKey[:], g.serverKey[:]); err != nil {
		return nil, err
	}
	g.clientID = le.Uint64(id[:])
	g.timeoutSeconds = int32(min(math.Ceil(timeout.Seconds()), math.MaxInt32))
	g.addressCount = copy(g.addresses[:], servers)
	t.terms = g.terms
	t.request.seal(key, &g)
	return t.encode(), nil
}

func fill(random io.Reader, secrets ...[]byte) error {
	for _, secret := range secrets {
		if _, err := io.ReadFull(random, secret); err != nil {
			return fmt.Errorf("netcode: reading random bytes: %w", err)
		}
	}
	return nil
}

// canonical is an address as it reads after a trip through a token.
func canonical(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap().WithZone(""), a.Port())
}
