package netcode

import (
	"bytes"
	"testing"

	"github.com/sametick/sametick/internal/transport"
)

func FuzzConnectToken(f *testing.F) {
	n := newNetwork(f, ServerConfig{})
	f.Add(n.mint())
	f.Add(n.backendToken(0, serverAddr, strangerAt))
	f.Fuzz(func(t *testing.T, data []byte) {
		var token connectToken
		if token.parse(data) == nil {
			equal(t, "token after a round trip", *parsed(token.encode()), token)
		}
	})
}

// FuzzGrant seals its input, to reach the parser behind the authentication.
func FuzzGrant(f *testing.F) {
	n := newNetwork(f, ServerConfig{})
	f.Add(parsed(n.mint()).terms.append(make([]byte, 8)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var u unsealer
		plain := make([]byte, sealedSize-tagSize)
		copy(plain, data)
		key, r := n.server.ownKey, &u.request
		key.Seal(r.sealed[:0], r.nonce[:], plain, r.appendAAD(nil))
		if !u.open(key) {
			return
		}
		first := u.grant
		r.seal(key, &first)
		equal(t, "reopened", u.open(key), true)
		equal(t, "grant after a round trip", u.grant, first)
	})
}

// FuzzDatagram checks that whoever lacks the keys achieves nothing but a count.
func FuzzDatagram(f *testing.F) {
	n := newNetwork(f, ServerConfig{})
	n.connect(n.mint())
	for _, d := range n.log {
		f.Add(d.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n := newNetwork(t, ServerConfig{})
		c, _ := n.connect(n.mint())
		n.log = nil
		n.inject(c.addr, serverAddr, data)
		n.inject(strangerAt, serverAddr, data)
		n.inject(serverAddr, c.addr, data)
		n.run(tick)
		equal(t, "drops", n.server.Drops().Total()+c.Endpoint.(*Client).Drops().Total(), 3)
		equal(t, "replies", len(n.log), 0)
		equal(t, "events", len(c.events)+len(n.host.events), 2)
	})
}

// FuzzKeyHolder sends what a client could that has a token and no scruples.
func FuzzKeyHolder(f *testing.F) {
	f.Add(true, uint8(kindPayload), uint64(9), []byte("hello"))
	f.Add(false, uint8(kindResponse), uint64(1<<63), make([]byte, challengeSize))
	f.Fuzz(func(t *testing.T, connected bool, k uint8, sequence uint64, body []byte) {
		n := newNetwork(t, ServerConfig{})
		n.lose = func(s sent) bool { return !connected && s.kind() == kindResponse }
		c := n.dial(n.mint())
		n.run(5 * tick)
		datagram := c.Endpoint.(*Client).session.out.seal(nil, kind(k&0xf), sequence, body)
		n.inject(c.addr, serverAddr, datagram)
		n.inject(c.addr, serverAddr, datagram)
		n.run(tick)
		packets := n.host.all(transport.Packet)
		if connected && kind(k&0xf) == kindPayload && len(body) >= 1 && len(body) <= transport.MaxPayload {
			equal(t, "delivered once", len(packets) == 1 && bytes.Equal(packets[0].Data, body), true)
		} else {
			equal(t, "packets", len(packets), 0)
		}
	})
}
