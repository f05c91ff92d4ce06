//go:build !js

package rtc

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/stun/v4"

	"github.com/sametick/sametick/internal/transport"
)

func offerOf(attempt uint64, candidates ...candidate) signal {
	return signal{
		verb: verbDial, attempt: attempt, epoch: 1, candidates: candidates,
		description: description{ufrag: "ufrag", password: strings.Repeat("p", 22)},
	}
}

func TestOnlyAPlayersAddressesAreAdmitted(t *testing.T) {
	for text, want := range map[string]bool{
		"host/10.0.0.1:5000": true, "srflx/203.0.113.9:1024": true, "relay/[2001:db8::1]:5000": true,
		"host/10.0.0.1:53": false, "host/127.0.0.1:5000": false, "relay/[::1]:5000": false, "host/0.0.0.0:5000": false, "host/0.1.2.3:5000": false,
		"host/169.254.1.1:5000": false, "host/[fe80::1]:5000": false, "host/224.0.0.251:5353": false, "host/255.255.255.255:5000": false,
		"host/[::ffff:127.0.0.1]:5000": false, "host/[fd00::1%eth0]:5000": false, "host/name.local:5000": false, "tcp/10.0.0.1:5000": false,
	} {
		if c, ok := parseCandidate(text); (ok && new(Config).admits(nil, c, false)) != want {
			t.Errorf("%s: admitted is not %v", text, want)
		}
	}
	if c, _ := parseCandidate("host/10.0.0.1:5000"); (&Config{Loopback: true}).admits(nil, c, false) {
		t.Error("Loopback admits other addresses")
	}
}

// targets are sockets that another player claims as candidates.
func targets(t *testing.T, via route, n int) (sockets []*net.UDPConn, candidates []candidate) {
	for range n {
		socket := listenUDP(t)
		sockets, candidates = append(sockets, socket), append(candidates, candidate{via, socket.LocalAddr().(*net.UDPAddr).AddrPort()})
	}
	return sockets, candidates
}

// senders counts datagrams by their source, until none has come for a while.
func senders(socket *net.UDPConn, quiet time.Duration) map[netip.AddrPort]int {
	counts := map[netip.AddrPort]int{}
	for {
		_ = socket.SetReadDeadline(time.Now().Add(quiet))
		_, from, err := socket.ReadFromUDPAddrPort(make([]byte, maxDatagram))
		if err != nil {
			return counts
		}
		counts[from]++
	}
}

func TestChecksAreBoundedInTargetsAndNumber(t *testing.T) {
	t.Parallel()
	var board switchboard
	host := board.join(t, Config{Account: "host"})
	host.Listen(1)
	sockets, candidates := targets(t, viaHost, 2*maxCandidates)
	for batch := range slices.Chunk(candidates, maxCandidates) {
		host.Signalled("guest", offerOf(1, batch...).String())
	}
	eventually(t, "an answer", func() bool { return len(board.sent(t, "host")) > 0 })
	checks := senders(sockets[0], time.Second)
	if len(checks) == 0 {
		t.Fatal("the first candidate was not checked")
	}
	for from, count := range checks {
		if count > maxChecks+1 {
			t.Errorf("%d checks from %v", count, from)
		}
	}
	for _, socket := range sockets[perRoute[viaHost]:] {
		if len(senders(socket, 5*time.Millisecond)) > 0 {
			t.Errorf("%v was checked, past the limit", socket.LocalAddr())
		}
	}
}

func TestChecksFromEverMoreAddressesAreIgnored(t *testing.T) {
	t.Parallel()
	var board switchboard
	host := board.join(t, Config{Account: "host"})
	host.Listen(1)
	offer := offerOf(1)
	host.Signalled("guest", offer.String())
	answer := board.withCandidates(t, "host")
	sockets, _ := targets(t, viaHost, 2*maxRemotes)
	for _, socket := range sockets {
		check(t, socket, offer, answer)
	}
	if len(senders(sockets[0], time.Second)) == 0 {
		t.Fatal("the first check was not answered")
	}
	for _, socket := range sockets[maxRemotes:] {
		if len(senders(socket, 5*time.Millisecond)) > 0 {
			t.Errorf("%v was answered, past the limit", socket.LocalAddr())
		}
	}
}

// check sends an authentic ICE check to the first candidate of an answer.
func check(t *testing.T, from *net.UDPConn, offer, answer signal) {
	request := stun.MustBuild(stun.BindingRequest, stun.TransactionID, stun.NewUsername(answer.ufrag+":"+offer.ufrag), stun.NewShortTermIntegrity(answer.password))
	if _, err := from.WriteToUDPAddrPort(request.Raw, answer.candidates[0].addr); err != nil {
		t.Fatal(err)
	}
}

func TestRelayIsNotHeardUntilItIsSignalled(t *testing.T) {
	t.Parallel()
	var board switchboard
	host := board.join(t, Config{Account: "host", RelayOnly: true}, at(newRelay(t).udp))
	host.Listen(1)
	sockets, candidates := targets(t, viaRelay, 2)
	offer := offerOf(1, candidates[0])
	host.Signalled("guest", offer.String())
	answer := board.withCandidates(t, "host")
	if _, err := sockets[0].Read(make([]byte, maxDatagram)); err != nil { // the relay now admits their IP address
		t.Fatal(err)
	}
	if check(t, sockets[1], offer, answer); len(senders(sockets[1], 3*checkInterval)) > 0 {
		t.Error("a check was answered before its source was signalled")
	}
}

// withCandidates waits for an account's first signal with any of IPv4, and keeps only those.
func (b *switchboard) withCandidates(t *testing.T, from string) (s signal) {
	eventually(t, "a candidate", func() bool {
		return slices.ContainsFunc(b.sent(t, from), func(sent signal) bool {
			s = sent
			s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return c.addr.Addr().Is6() })
			return len(s.candidates) > 0
		})
	})
	return s
}

func TestRelayOnlyChecksOnlyRelaysAndOnlyFromItsOwn(t *testing.T) {
	t.Parallel()
	var board switchboard
	host := board.join(t, Config{Account: "host", RelayOnly: true}, at(newRelay(t).udp))
	host.Listen(1)
	direct, candidates := targets(t, viaHost, 1)
	claimed, more := targets(t, viaRelay, 1)
	host.Signalled("guest", offerOf(1, candidates[0], more[0]).String())
	own := board.withCandidates(t, "host").candidates[0]
	if from := senders(claimed[0], time.Second); len(from) != 1 || from[own.addr] == 0 || own.route != viaRelay {
		t.Errorf("checks came from %v, and the host is at %v", from, own)
	}
	if from := senders(direct[0], 5*time.Millisecond); len(from) > 0 {
		t.Errorf("a direct candidate was checked from %v", from)
	}
}

func TestOneAccountsOffersAreRationed(t *testing.T) {
	t.Parallel()
	var board switchboard
	host, honest := board.join(t, Config{Account: "host"}), board.join(t, Config{Account: "honest"})
	door := host.Listen(1)
	began := time.Now()
	for attempt := range uint64(1000) {
		host.Signalled("pest", offerOf(attempt+1).String())
	}
	allowed := answerBurst + int(time.Since(began)/answerInterval)
	if c := host.callers["pest"]; len(c.past) < answerBurst || len(c.past) > allowed || len(c.waiting) > maxWaiting {
		t.Errorf("%d offers were answered, and %d wait", len(c.past), len(c.waiting))
	}
	eventually(t, "the oldest to make way", func() bool { return host.count() == maxAnswered })
	converse(t, door, honest.Dial("host", 1))
}

func TestCallersAreBoundedAndForgotten(t *testing.T) {
	cs, now := callers{}, time.Unix(0, 0)
	for i := range 2 * maxCallers {
		cs.offer(fmt.Sprint(i), offerOf(1), now)
	}
	cs.take("0", now.Add(offerLifetime+1), func(signal) bool {
		t.Error("a stale offer was answered")
		return true
	})
	full := len(cs)
	if cs.offer("late", offerOf(1), now.Add(memory+1)); full != maxCallers || len(cs) != 1 {
		t.Errorf("%d callers, and later %d", full, len(cs))
	}
}

func TestFailedAttemptsSayWhy(t *testing.T) {
	t.Parallel()
	fails := func(t *testing.T, link transport.Link, want error) {
		t.Helper()
		if err := (&end{Endpoint: link}).expect(t, transport.Closed).Err; !errors.Is(err, want) {
			t.Errorf("closed with %q, not %q", err, want)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		var board switchboard
		a, b := board.join(t, Config{Account: "a", RelayOnly: true}), board.join(t, Config{Account: "b", RelayOnly: true})
		fails(t, a.Dial("a", 1), errSelf)
		fails(t, b.DialPeer("a", 1), errUnanswered)
		fails(t, a.Dial("nobody", 1), errUnanswered)
		if n := len(board.sent(t, "a")); n < 5 || n > 12 {
			t.Errorf("an unanswered attempt took %d signals", n)
		}
		door := b.Listen(1)
		fails(t, a.Dial("b", 1), errNoRelay)
		link := a.Dial("b", 1)
		time.Sleep(time.Second)
		door.Close()
		fails(t, link, errHungUp)
		synctest.Wait()
		for range maxLinks {
			b.DialPeer("a", 1)
		}
		fails(t, b.DialPeer("a", 1), transport.ErrFull)
		b.Close()
		fails(t, b.Dial("a", 1), errShut)
	})
}

func TestLongestSignalFits(t *testing.T) {
	s := offerOf(math.MaxUint64, slices.Repeat([]candidate{{viaRelayTCP, netip.MustParseAddrPort("[2001:1db8:1111:1111:1111:1111:1111:1111]:65535")}}, maxCandidates)...)
	s.verb, s.epoch, s.heard, s.ufrag, s.password = verbAnswer, math.MaxUint64, s.serial(), strings.Repeat("u", 256), strings.Repeat("p", 256)
	_, s.token, _ = newNetcodeServer(nil)
	if got, ok := parseSignal(s.String()); !ok || !reflect.DeepEqual(got, s) || s.token == nil {
		t.Errorf("a signal of %d bytes did not survive", len(s.String()))
	}
}

func FuzzSignal(f *testing.F) {
	valid := offerOf(1, candidate{viaHost, netip.MustParseAddrPort("10.0.0.1:5000")}).String()
	for _, seed := range []string{valid, "", "rtc1 ack 1 1 1", strings.Replace(valid, "ufrag", "ufra\r\na=candidate:g", 1), strings.Replace(valid, " - ", " AQID ", 1)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, ok := parseSignal(text)
		if !ok {
			return
		}
		if again, ok := parseSignal(s.String()); !ok || !reflect.DeepEqual(again, s) {
			t.Errorf("%q does not survive a round trip", text)
		}
		if strings.ContainsFunc(s.String(), func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("%q is not printable", text)
		}
	})
}
