package netcode

import (
	"bytes"
	"errors"
	"math"
	"net/netip"
	"testing"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/sametick/sametick/internal/transport"
)

func TestDamagedDatagramsAreCountedAndDrawNoReply(t *testing.T) {
	n := newNetwork(t, backendConfig())
	c, peer := n.connect(n.mint())
	n.lose = func(sent) bool { return true }
	c.Send(1, []byte("up"))
	n.server.Send(peer, []byte("down"))
	n.dial(n.mint())
	n.run(tick)
	genuine := n.log
	n.log = nil

	var injected uint64
	try := func(d sent, data []byte) {
		if d.to != serverAddr && d.to != c.addr {
			return
		}
		n.inject(d.from, d.to, data)
		injected++
		n.host.step(n.now)
		c.step(n.now)
	}
	for _, d := range genuine {
		for i := range d.data {
			try(d, d.data[:i])
			flipped := bytes.Clone(d.data)
			flipped[i] ^= 1 << (i % 8)
			try(d, flipped)
		}
		for size := len(d.data) + 1; size < 1500; size += 7 {
			padded := make([]byte, size)
			copy(padded, d.data)
			try(d, padded)
			must(n.random.Read(padded))
			try(d, padded)
		}
	}
	equal(t, "drops", n.server.Drops().Total()+c.Endpoint.(*Client).Drops().Total(), injected)
	equal(t, "replies", len(n.log), 0)
	equal(t, "events", len(c.events)+len(n.host.events), 2)

	n.replay(genuine)
	n.run(tick)
	carried(t, n.host, "up")
	carried(t, c, "down")
}

func TestDropsAreCountedByCause(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, _ := n.connect(n.mint())
	c.Send(1, []byte("once"))
	n.run(tick)
	payload := n.sentBy(c.addr, kindPayload)[0].data
	forged := bytes.Clone(payload)
	forged[1]++
	other := newNetwork(t, ServerConfig{})
	other.start(ServerConfig{})

	n.inject(c.addr, serverAddr, []byte{0xff})
	n.inject(strangerAt, serverAddr, payload)
	n.inject(c.addr, serverAddr, forged)
	n.inject(c.addr, serverAddr, payload)
	n.inject(strangerAt, serverAddr, parsed(other.mint()).request.append(nil))
	n.replay(n.sentBy(c.addr, kindRequest, kindResponse))
	n.run(time.Minute)
	n.replay(n.sentBy(c.addr, kindRequest))
	n.run(tick)
	equal(t, "drops", n.server.Drops(), Drops{
		Malformed: 1, UnknownSender: 1, Unauthentic: 1, Replayed: 1, Untimely: 1, BadToken: 1, UsedToken: 1, ExpiredToken: 1,
	})
	carried(t, n.host, "once")
}

func TestForgedSequenceDoesNotMoveTheWindow(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, peer := n.connect(n.mint())
	wrongKey := must(newPacketCipher(&[keySize]byte{}, protocolID))
	forged := wrongKey.seal(nil, kindPayload, math.MaxUint64-1, []byte("forged"))
	n.inject(c.addr, serverAddr, forged)
	n.inject(serverAddr, c.addr, forged)
	n.run(tick)
	c.Send(1, []byte("real"))
	n.server.Send(peer, []byte("real"))
	n.run(2 * tick)
	carried(t, c, "real")
	carried(t, n.host, "real")
}

func TestReplaysKeepNoConnectionAlive(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, _ := n.connect(n.mint())
	n.run(time.Second)
	recording := n.log
	n.lose = func(sent) bool { return true }
	for range 10 {
		n.replay(recording)
		n.run(time.Second + tick)
	}
	closedWith(t, c, transport.ErrTimedOut, "")
	closedWith(t, n.host, transport.ErrTimedOut, "")
}

func TestSpentTokenIsRefused(t *testing.T) {
	for _, issuer := range []string{"mint", "backend"} {
		for _, after := range []string{"leaving", "restart", "restart within the second"} {
			t.Run(issuer+"/"+after, func(t *testing.T) {
				n := newNetwork(t, backendConfig())
				n.run(5*time.Second + 100*time.Millisecond)
				fresh := n.mint
				if issuer == "backend" {
					fresh = func() []byte { return n.backendToken(0, serverAddr) }
				}
				token := fresh()
				c, _ := n.connect(token)
				c.Disconnect(1)
				n.run(tick)
				if after == "restart" {
					n.run(3 * time.Second)
				}
				if after != "leaving" {
					n.start(backendConfig())
				}
				recording := n.sentBy(c.addr)
				n.log, n.host.events = nil, nil

				n.replay(recording)
				n.dial(token)
				n.dialFrom(c.addr, token)
				n.run(9 * time.Second)
				equal(t, "replies", len(n.sentBy(serverAddr)), 0)
				equal(t, "events", len(n.host.events), 0)
				n.connect(fresh())
			})
		}
	}
}

func TestTokenFromAFastClockCannotStraddleARestart(t *testing.T) {
	n := newNetwork(t, backendConfig())
	token := n.backendToken(3, serverAddr)
	c := n.dial(token)
	n.run(3 * time.Second)
	equal(t, "replies before the token begins", len(n.sentBy(serverAddr)), 0)
	n.run(time.Second)
	equal(t, "opens", len(c.all(transport.Opened)), 1)
	n.start(backendConfig())
	n.dial(token)
	n.run(5 * time.Second)
	equal(t, "events after the restart", len(n.host.events), 0)
}

func TestPendingTokenBelongsToItsFirstAddress(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	n.lose = func(s sent) bool { return s.kind() == kindChallenge }
	token := n.mint()
	owner, thief := n.dial(token), n.dial(token)
	n.run(time.Second)
	n.lose = nil
	n.run(time.Second)
	equal(t, "owner's opens", len(owner.all(transport.Opened)), 1)
	for _, d := range n.log {
		equal(t, "answered the second address", d.to == thief.addr, false)
	}
}

func TestFreshTokenSupersedesAnAddressesHandshake(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	n.lose = func(s sent) bool { return s.kind() == kindResponse }
	first := n.dial(n.mint())
	n.run(5 * tick)
	stragglers := n.sentBy(first.addr)
	second := n.dialFrom(first.addr, n.mint())
	n.run(5 * tick)
	n.replay(stragglers)
	n.lose = nil
	n.run(time.Second)
	equal(t, "opens", len(second.all(transport.Opened)), 1)
}

func TestOnlyMintedTokensMayListAForeignAddress(t *testing.T) {
	n := newNetwork(t, backendConfig())
	forwarded := netip.MustParseAddrPort("[2001:db8::1]:443")
	n.inject(strangerAt, serverAddr, parsed(n.backendToken(0, forwarded)).request.append(nil))
	n.run(tick)
	equal(t, "drops", n.server.Drops(), Drops{BadToken: 1})

	minted := parsed(must(n.server.Mint(n.now, forwarded)))
	equal(t, "listed address", minted.terms.servers()[0], forwarded)
	n.inject(strangerAt, serverAddr, minted.request.append(nil))
	n.run(tick)
	equal(t, "challenges", len(n.sentBy(serverAddr, kindChallenge)), 1)
	equal(t, "challenged address", n.log[0].to, strangerAt)
}

func TestOneClientIDHoldsOneSlot(t *testing.T) {
	n := newNetwork(t, backendConfig())
	for range 2 {
		token := parsed(n.backendToken(0, serverAddr))
		token.request.seal(must(chacha20poly1305.NewX(backendKey[:])), &grant{identity{clientID: 42}, token.terms})
		n.dial(token.encode())
	}
	n.run(time.Second)
	equal(t, "opens", len(n.host.all(transport.Opened)), 1)
}

func TestResponseMustEchoItsOwnChallenge(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	n.lose = func(s sent) bool { return s.kind() == kindResponse }
	a, b := n.dial(n.mint()).Endpoint.(*Client), n.dial(n.mint()).Endpoint.(*Client)
	n.run(5 * tick)
	a.challenge, b.challenge = b.challenge, [challengeSize]byte{}
	n.lose = nil
	n.run(sendInterval)
	equal(t, "drops", n.server.Drops(), Drops{Unauthentic: 2})
	equal(t, "events", len(n.host.events), 0)
}

func TestFullHistoryRefusesUntilTokensExpire(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	n.server.history.limit = 3
	spent := n.mint()
	for _, token := range [][]byte{spent, n.mint(), n.mint()} {
		c, _ := n.connect(token)
		c.Disconnect(1)
	}
	n.dial(n.mint())
	n.dial(spent)
	n.run(tick)
	equal(t, "refused for room", n.server.Drops().HistoryFull, 1)
	equal(t, "refused as spent", n.server.Drops().UsedToken, 1)

	n.run(tokenLifetime * time.Second)
	h := &n.server.history
	equal(t, "entries left", len(h.uses)+len(h.byTag)+len(h.handshakes), 0)
	n.connect(n.mint())
}

func TestNoNonceIsUsedTwice(t *testing.T) {
	n := newNetwork(t, backendConfig())
	n.lose = func(sent) bool { return n.random.Uint64()%3 == 0 }
	for range 20 {
		n.dial(n.backendToken(0, serverAddr))
	}
	for round := range 40 {
		if round == 20 {
			n.start(backendConfig())
		}
		for i, c := range n.clients {
			c.Send(1, []byte("up"))
			n.server.Send(transport.Peer(i+1), []byte("down"))
			n.replay(n.sentBy(c.addr, kindRequest, kindResponse))
		}
		n.server.Disconnect(transport.Peer(round))
		n.run(100 * time.Millisecond)
	}

	// Each client has one token, so a direction between two addresses is a key.
	type use struct {
		from, to netip.AddrPort
		sequence uint64
	}
	seen := map[use]bool{}
	for _, d := range n.log {
		if p, ok := parsePacket(d.data); ok {
			u := use{d.from, d.to, p.sequence}
			if seen[u] {
				t.Fatalf("%+v was used twice", u)
			}
			seen[u] = true
			equal(t, "in the upper half", p.sequence >= 1<<63, p.kind == kindChallenge)
		}
	}
	equal(t, "enough traffic", len(seen) > 500, true)
}

// floodedSocket never runs dry.
type floodedSocket struct {
	transport.Socket
	batch [64]transport.Datagram
	read  int
}

func (s *floodedSocket) Read(time.Duration) []transport.Datagram {
	s.read += len(s.batch)
	return s.batch[:]
}

func TestFloodBoundsAPollAndOnlyDelaysTimeouts(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, _ := n.connect(n.mint())
	client := c.Endpoint.(*Client)
	for _, side := range []struct {
		endpoint transport.Endpoint
		port     *port
		limit    int
	}{{n.server, &n.server.port, minServerReads}, {client, &client.port, clientReads}} {
		flood := &floodedSocket{Socket: side.port.sock}
		side.port.sock = flood
		equal(t, "events at 15s", len(side.endpoint.Poll(15*time.Second)), 0)
		equal(t, "datagrams read", flood.read, side.limit)
		events := side.endpoint.Poll(21 * time.Second)
		equal(t, "timed out at 21s", len(events) == 1 && errors.Is(events[0].Err, transport.ErrTimedOut), true)
	}
}
