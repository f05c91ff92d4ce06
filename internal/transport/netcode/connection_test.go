package netcode

import (
	"errors"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

func closedWith(t *testing.T, n *node, want error, mentions string) {
	t.Helper()
	if err := n.closeReason(); !errors.Is(err, want) || !strings.Contains(err.Error(), mentions) {
		t.Fatalf("%v closed with %v, want %v mentioning %q", n.addr, err, want, mentions)
	}
	equal(t, "closes", len(n.all(transport.Closed)), 1)
}

func TestPayloadsOfEverySizeTravelBothWays(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, peer := n.connect(n.mint())
	var want []string
	for size := 1; size <= transport.MaxPayload; size++ {
		text := strings.Repeat(string(rune('a'+size%26)), size)
		want = append(want, text)
		c.Send(1, []byte(text))
		n.server.Send(peer, []byte(text))
		if size%100 == 0 {
			n.run(2 * tick)
		}
	}
	carried(t, c, want...)
	carried(t, n.host, want...)
	equal(t, "server drops", n.server.Drops(), Drops{})
}

func TestSendOfImpossibleSizePanics(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, _ := n.connect(n.mint())
	for _, from := range []*node{c, n.host} {
		for _, size := range []int{0, transport.MaxPayload + 1} {
			func() {
				defer func() { equal(t, "panicked", recover() != nil, true) }()
				from.Send(1, make([]byte, size))
			}()
		}
	}
}

func TestDisconnectFollowsWhatWasSent(t *testing.T) {
	for _, serverLeaves := range []bool{false, true} {
		n := newNetwork(t, ServerConfig{})
		leaver, _ := n.connect(n.mint())
		stayer := n.host
		if serverLeaves {
			leaver, stayer = stayer, leaver
		}
		stayer.Send(1, []byte("too late"))
		leaver.Send(1, []byte("bye"))
		leaver.Disconnect(1)
		leaver.Send(1, []byte("ignored"))
		n.run(20 * time.Second)
		carried(t, stayer, "bye")
		closedWith(t, stayer, transport.ErrClosed, "")
		equal(t, "the leaver's events", len(leaver.events), 1)
	}
}

func TestNewcomerGetsNothingOfItsPredecessor(t *testing.T) {
	n := newNetwork(t, ServerConfig{MaxClients: 1})
	first, oldPeer := n.connect(n.mint())
	n.server.Send(oldPeer, []byte("secret"))
	first.Disconnect(1)
	n.run(2 * tick)
	recorded := n.sentBy(serverAddr)

	second := n.dialFrom(first.addr, n.mint())
	n.run(5 * tick)
	newPeer := n.host.all(transport.Opened)[1].Peer
	equal(t, "peer reused", newPeer == oldPeer, false)
	n.replay(recorded)
	n.server.Send(oldPeer, []byte("secret"))
	n.server.Disconnect(oldPeer)
	n.server.Send(newPeer, []byte("welcome"))
	n.run(2 * tick)
	carried(t, second, "welcome")
	equal(t, "close", second.closeReason(), nil)
}

func TestFullServerDeniesAtEitherStep(t *testing.T) {
	n := newNetwork(t, ServerConfig{MaxClients: 1})
	winner, loser := n.dial(n.mint()), n.dial(n.mint())
	n.run(5 * tick)
	late := n.dial(n.mint())
	n.run(5 * tick)
	for _, c := range []*node{loser, late} {
		closedWith(t, c, transport.ErrFull, "")
		equal(t, "events", len(c.events), 1)
	}

	winner.Disconnect(1)
	n.run(2 * tick)
	n.replay(n.sentBy(loser.addr))
	n.run(2 * tick)
	equal(t, "connections after the loser's handshake was replayed", len(n.host.all(transport.Opened)), 1)
}

func TestAbandonedHandshakeCannotBeFinishedByAnother(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	n.lose = func(s sent) bool { return s.kind() == kindResponse }
	c := n.dial(n.mint())
	n.run(5 * tick)
	c.Disconnect(1)
	n.run(tick)
	n.replay(n.sentBy(c.addr, kindRequest, kindResponse))
	n.run(tick)
	equal(t, "server events", len(n.host.events), 0)
}

func TestTimeoutsNameTheirStage(t *testing.T) {
	for _, tc := range []struct {
		lost     kind
		timeout  time.Duration
		after    time.Duration
		mentions string
	}{
		{kindRequest, 0, 10 * time.Second, "connection request"},
		{kindResponse, 0, 10 * time.Second, "challenge response"},
		{kindRequest, 1500 * time.Millisecond, 2 * time.Second, "connection request"},
		{kindRequest, time.Minute, 30 * time.Second, "token expired"},
	} {
		n := newNetwork(t, ServerConfig{Timeout: tc.timeout})
		n.lose = func(s sent) bool { return s.kind() == tc.lost }
		c := n.dial(n.mint())
		n.run(tc.after - tick)
		equal(t, "early events", len(c.events), 0)
		n.run(5 * tick)
		closedWith(t, c, transport.ErrTimedOut, tc.mentions)
	}
}

func TestConnectionSurvivesAnOutageUntilItsTimeout(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, _ := n.connect(n.mint())
	down := true
	n.lose = func(sent) bool { return down }
	n.run(9 * time.Second)
	down = false
	n.run(time.Minute)
	equal(t, "events after a short outage", len(c.events)+len(n.host.events), 2)
	down = true
	n.run(10*time.Second + tick)
	closedWith(t, c, transport.ErrTimedOut, "went silent")
	closedWith(t, n.host, transport.ErrTimedOut, "went silent")
}

func TestStalledSideReadsBeforeItJudges(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	c, peer := n.connect(n.mint())
	for range 100 {
		n.inject(strangerAt, serverAddr, nil)
		n.inject(strangerAt, c.addr, nil)
	}
	c.Send(1, []byte("up"))
	n.server.Send(peer, []byte("down"))
	c.Flush(n.now)
	n.server.Flush(n.now)
	arrived := n.now
	n.now += 20 * time.Second
	n.run(time.Second)
	for _, side := range []*node{c, n.host} {
		equal(t, "close", side.closeReason(), nil)
		equal(t, "arrival time", side.all(transport.Packet)[0].At, arrived)
	}
}

func TestRepeatsAndKeepAlivesArePaced(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	n.lose = func(sent) bool { return true }
	c := n.dial(n.mint())
	n.run(time.Second)
	equal(t, "requests in a second", len(n.log), 4)

	n.lose = nil
	n.run(time.Second)
	n.log = nil
	n.run(time.Second)
	equal(t, "idle client's keep-alives", len(n.sentBy(c.addr, kindKeepAlive)), 4)
	equal(t, "idle server's keep-alives", len(n.sentBy(serverAddr, kindKeepAlive)), 4)

	n.log = nil
	for range 10 {
		c.Send(1, []byte("x"))
		n.server.Send(1, []byte("x"))
		n.run(200 * time.Millisecond)
	}
	equal(t, "datagrams between busy peers", len(n.log), 20)
}

func TestFirstPayloadSurvivesTheLossOfTheWelcome(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	n.lose = func(s sent) bool { return s.kind() == kindKeepAlive }
	c := n.dial(n.mint())
	n.run(5 * tick)
	n.lose = nil
	n.server.Send(1, []byte("first"))
	n.run(2 * tick)
	carried(t, c, "first")
}

func TestClientTriesEachAddress(t *testing.T) {
	n := newNetwork(t, backendConfig())
	c := n.dial(n.backendToken(0, strangerAt, serverAddr))
	n.run(11 * time.Second)
	equal(t, "opens", len(c.all(transport.Opened)), 1)
}

func TestLossyRunConnectsEveryoneAndRepeatsExactly(t *testing.T) {
	play := func(seed uint64) []sent {
		n := newNetwork(t, ServerConfig{})
		dice := rand.New(rand.NewPCG(seed, 0))
		n.lose = func(sent) bool { return dice.IntN(4) == 0 }
		for range 40 {
			n.dial(n.mint())
		}
		n.run(8 * time.Second)
		for _, c := range n.clients {
			if len(c.events) != 1 || c.events[0].Kind != transport.Opened {
				t.Fatalf("seed %d: %v reported %v", seed, c.addr, c.events)
			}
		}
		return n.log
	}
	for seed := range uint64(5) {
		if first := play(seed); !reflect.DeepEqual(first, play(seed)) {
			t.Fatalf("seed %d: two runs sent different datagrams", seed)
		}
	}
}

func TestMintRunsBesideTheEndpoint(t *testing.T) {
	n := newNetwork(t, ServerConfig{})
	tokens := make([][]byte, 32)
	var minting sync.WaitGroup
	for i := range tokens {
		minting.Go(func() { tokens[i] = must(n.server.Mint(0, serverAddr)) })
	}
	n.connect(n.mint())
	minting.Wait()
	for _, token := range tokens {
		n.connect(token)
	}
}

func TestBadArgumentsAreExplained(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for mentions, cfg := range map[string]ServerConfig{
		"Random":       {},
		"random bytes": {Random: iotest.ErrReader(errors.New("dry"))},
		"MaxClients":   {Random: random, MaxClients: maxMaxClients + 1},
		"Timeout":      {Random: random, Timeout: -1},
		"Addresses":    {Random: random, Key: &backendKey, Epoch: testEpoch},
		"Epoch":        {Random: random, Key: &backendKey, Addresses: []netip.AddrPort{serverAddr}},
	} {
		if _, err := NewServer(nil, cfg); err == nil || !strings.Contains(err.Error(), mentions) {
			t.Errorf("NewServer: got %v, want an error about %s", err, mentions)
		}
	}

	n := newNetwork(t, ServerConfig{})
	if _, err := n.server.Mint(0, netip.AddrPort{}); err == nil {
		t.Error("minted a token for no address")
	}
	const termsAt = len(version) + 24 + tokenNonceSize + sealedSize
	for offset, mentions := range map[int]string{
		0: "netcode 1.02", 13: "protocol", 28: "expires before", termsAt + 4: "addresses", termsAt + 8: "IPv4",
	} {
		token := n.mint()
		token[offset] = 0xff
		if _, err := NewClient(nil, token, 0); err == nil || !strings.Contains(err.Error(), mentions) {
			t.Errorf("NewClient with byte %d spoilt: got %v, want an error about %s", offset, err, mentions)
		}
	}
}
