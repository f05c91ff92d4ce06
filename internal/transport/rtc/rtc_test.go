//go:build !js

package rtc

import (
	"fmt"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// seat is a player, native or not, and their one endpoint.
type seat struct {
	account string
	transport.Endpoint
	exchange interface {
		Path(account string) string
		Close()
	}
}

// seat makes a player who dials host, or listens if that is empty.
func (b *switchboard) seat(t testing.TB, cfg Config, server Server, host string) seat {
	x := b.join(t, cfg, server)
	if host == "" {
		return seat{cfg.Account, x.Listen(1), x}
	}
	return seat{cfg.Account, x.Dial(host, 1), x}
}

// playToTheLast checks a connection's path and signals, and that the host's
// last packets outrun its Close.
func playToTheLast(t *testing.T, board *switchboard, host, guest seat, path string) {
	hostEnd, guestEnd := converse(t, host, guest)
	eventually(t, "the path "+path, func() bool {
		return host.exchange.Path(guest.account) == path && guest.exchange.Path(host.account) == path
	})
	for _, s := range append(board.sent(t, host.account), board.sent(t, guest.account)...) {
		for _, found := range s.candidates {
			if path != Direct && !found.route.relayed() {
				t.Errorf("a signal gave away %v", found)
			}
		}
	}
	const last = 20
	for i := range last {
		hostEnd.Send(1, fmt.Append(nil, i))
	}
	host.exchange.Close()
	for range last {
		guestEnd.expect(t, transport.Packet)
	}
	if err := guestEnd.expect(t, transport.Closed).Err; err.Error() != transport.ErrClosed.Error() || guest.exchange.Path(host.account) != "" {
		t.Errorf("closed with %v, and the path is %q", err, guest.exchange.Path(host.account))
	}
}

func TestEachPathCarriesPacketsToTheLast(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		hostHides, guestHides bool
		urls                  func(r *relay, dead string) []string
		path                  string
	}{
		"no server":        {urls: func(*relay, string) []string { return nil }, path: Direct},
		"a dead server":    {urls: func(_ *relay, dead string) []string { return []string{dead, "nonsense"} }, path: Direct},
		"an unused relay":  {urls: func(r *relay, _ string) []string { return []string{r.udp, r.tcp} }, path: Direct},
		"the host hides":   {hostHides: true, urls: func(r *relay, _ string) []string { return []string{r.udp} }, path: Relay},
		"the guest hides":  {guestHides: true, urls: func(r *relay, _ string) []string { return []string{r.udp} }, path: Relay},
		"UDP is preferred": {hostHides: true, guestHides: true, urls: func(r *relay, _ string) []string { return []string{r.tcp, r.udp} }, path: Relay},
		"UDP is dead":      {hostHides: true, guestHides: true, urls: func(r *relay, dead string) []string { return []string{dead, r.tcp} }, path: RelayTCP},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var board switchboard
			turn := newRelay(t)
			server := at(c.urls(turn, "turn:"+listenUDP(t).LocalAddr().String())...)
			host := board.seat(t, Config{Account: "host", RelayOnly: c.hostHides}, server, "")
			guest := board.seat(t, Config{Account: "guest", RelayOnly: c.guestHides}, server, "host")
			playToTheLast(t, &board, host, guest, c.path)
			eventually(t, "the relay to be freed", func() bool { return turn.AllocationCount() == 0 })
		})
	}
}

func TestDialMayComeBeforeItsListener(t *testing.T) {
	t.Parallel()
	var board switchboard
	host, guest := board.join(t, Config{Account: "host"}), board.join(t, Config{Account: "guest"})
	old := host.Listen(1)
	link := guest.Dial("host", 2)
	eventually(t, "a repeat", func() bool { return len(board.sent(t, "guest")) > 1 })
	if len(board.sent(t, "host")) > 0 {
		t.Fatal("the door of another epoch answered")
	}
	door := host.Listen(2)
	hostEnd, _ := converse(t, door, link)
	link.Close()
	if peer := hostEnd.expect(t, transport.Closed).Peer; door.Account(peer) != "guest" || len(old.Poll(0)) > 0 {
		t.Error("the wrong guest left, or by the wrong door")
	}
	if converse(t, door, guest.Dial("host", 2)); door.Account(1) != "" || door.Account(2) != "guest" {
		t.Error("a second connection is not the second peer")
	}
}

func TestPeersMeetWhicheverDialsFirst(t *testing.T) {
	t.Parallel()
	for _, names := range [][2]string{{"a", "b"}, {"b", "a"}} {
		var board switchboard
		first, second := board.join(t, Config{Account: names[0]}), board.join(t, Config{Account: names[1]})
		door := second.Listen(1)
		early := first.DialPeer(names[1], 1)
		time.Sleep(4 * coalesce)
		if converse(t, early, second.DialPeer(names[0], 1)); len(door.Poll(0)) > 0 {
			t.Error("a peer came to the host's door")
		}
	}
}

func TestSignalsMayBeLostDoubledAndReordered(t *testing.T) {
	t.Parallel()
	var board switchboard
	history := map[string][]string{}
	board.meddle = func(p posted) (copies []string) {
		// Every second one is lost, and each other brings all those before it, newest first.
		if history[p.from] = append([]string{p.data}, history[p.from]...); len(history[p.from])%2 == 1 {
			return nil
		}
		return history[p.from]
	}
	host, guest := board.join(t, Config{Account: "host"}), board.join(t, Config{Account: "guest"})
	link := guest.Dial("host", 1)
	hostEnd, _ := converse(t, host.Listen(1), link)
	link.Close()
	hostEnd.expect(t, transport.Closed)
	eventually(t, "the link to go", func() bool { return host.count() == 0 })
	if host.Signalled("guest", board.sent(t, "guest")[0].String()); host.count() > 0 {
		t.Error("a late copy of the offer began another attempt")
	}
}

func (x *Exchange) count() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.links)
}

func TestDirectLinkFreesItsRelayAndOutlivesTheLobby(t *testing.T) {
	t.Parallel()
	var board switchboard
	turn := newRelay(t)
	wake := make(chan struct{}, 1)
	host, guest := board.join(t, Config{Account: "host", Wake: wake}, at(turn.udp)), board.join(t, Config{Account: "guest"}, at(turn.udp))
	hostEnd, guestEnd := converse(t, host.Listen(1), guest.Dial("host", 1))
	eventually(t, "allocations", func() bool { return turn.AllocationCount() == 2 })
	eventually(t, "their release", func() bool { return turn.AllocationCount() == 0 })
	turn.Close()
	board.plug("host", nil)
	board.plug("guest", nil)
	select {
	case <-wake:
	default:
	}
	guestEnd.say(1, []byte("still here"))
	<-wake
	hostEnd.expect(t, transport.Packet)
}
