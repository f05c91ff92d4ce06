package e2e

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// crossing is a match between two homes, and the path that it must take.
type crossing struct {
	host, guest nat
	path        string
	coturn      []string // its URLs, or else the lobby relays
	// hidden makes the room relay-only, and shy only the guest.
	hidden, shy bool
	browser     string // the role that Chromium plays, if any
}

var (
	coturnPlain  = []string{"turn:" + coturnHost, "turn:" + coturnHost + "?transport=tcp"}
	coturnSecure = []string{"turn:" + coturnHost, "turns:" + coturnHost}
)

func TestNATs(t *testing.T) {
	t.Parallel()
	cross(t, kit{}, map[string]crossing{
		"cone to cone":           {host: cone, guest: cone, path: "direct"},
		"cone to symmetric":      {host: cone, guest: symmetric, path: "relay"},
		"symmetric to symmetric": {host: symmetric, guest: symmetric, path: "relay"},
		"UDP blocked":            {host: noUDP, guest: noUDP, path: "relay-tcp"},
		"relay-only room":        {host: cone, guest: cone, path: "relay", hidden: true},
		"relay-only guest":       {host: cone, guest: cone, path: "relay", shy: true},
	})
}

func TestNATsWithCoturn(t *testing.T) {
	t.Parallel()
	cross(t, kit{}, map[string]crossing{
		"cone to cone":           {host: cone, guest: cone, path: "direct", coturn: coturnPlain},
		"cone to symmetric":      {host: symmetric, guest: cone, path: "relay", coturn: coturnPlain},
		"symmetric to symmetric": {host: symmetric, guest: symmetric, path: "relay", coturn: coturnPlain},
		"UDP blocked":            {host: noUDP, guest: noUDP, path: "relay-tcp", coturn: coturnPlain},
		"only TLS":               {host: noUDP, guest: noUDP, path: "relay-tcp", coturn: coturnSecure},
		"relay-only room":        {host: cone, guest: cone, path: "relay", coturn: coturnPlain, hidden: true},
	})
}

func TestNATsWithChromium(t *testing.T) {
	t.Parallel()
	newNamespace(t)
	cross(t, browserKit(t), map[string]crossing{
		"cone to cone": {host: cone, guest: cone, path: "direct", browser: "guest"},
		// Only UDP is on offer, since a starved browser can find its TCP relay seconds sooner.
		"relay-only room": {host: cone, guest: symmetric, path: "relay", browser: "host", hidden: true, coturn: coturnPlain[:1]},
	})
}

func cross(t *testing.T, browser kit, cases map[string]crossing) {
	if testing.Short() {
		t.Skip("plays matches in network namespaces")
	}
	together(t, cases, func(t *testing.T, c crossing) {
		internet := newInternet(t)
		hostHome, guestHome := newHome(t, internet, 1, c.host), newHome(t, internet, 2, c.guest)
		kits, relay, flags := map[string]kit{}, lobbyHost, []string{"--turn-addr=" + lobbyHost + ":3478"}
		if c.coturn != nil {
			trusting := kit{env: []string{"SSL_CERT_FILE=" + internet.startCoturn(t)}}
			kits["host"], kits["guest"], relay, flags = trusting, trusting, coturnHost, nil
			for _, url := range c.coturn {
				flags = append(flags, "--ice-server="+url)
			}
		}
		kits[c.browser] = browser
		lobby := internet.startLobby(t, lobbyHost, flags...)
		host := hostHome.startPlayer(t, kits["host"], orders{Lobby: lobby, Rules: room(c.hidden)})
		guest := guestHome.startPlayer(t, kits["guest"], orders{Lobby: lobby, Code: host.code(), Shy: c.shy})
		bout(t, host, guest, c.path)

		mark := len(guestHome.wire.all())
		guest.until("more play", func(report) bool { return len(guestHome.wire.all()) > mark+200 })
		source := netip.MustParseAddr(relay)
		if c.path == "direct" {
			source = hostHome.public
		}
		guestHome.checkPath(t, guestHome.wire.all()[mark:], source, c.path == "relay-tcp", lobby)
		guest.leave()
		host.until("the guest to go", func(r report) bool { return r.Entrants == 1 })

		for h, other := range map[home]home{hostHome: guestHome, guestHome: hostHome} {
			if c.hidden || c.shy {
				h.checkHidden(t, other)
			} else if c.path == "direct" {
				h.checkExposed(t, other)
			}
		}
	})
}

// checkPath holds a player's word for its path to what came down its wire. The
// lobby's own connections do not count, and a few stray checks are allowed.
func (h home) checkPath(t *testing.T, packets []packet, source netip.Addr, tcp bool, lobby string) {
	var onPath, all int
	for _, p := range packets {
		if p.to.Addr() == h.private && len(p.payload) > 0 && !strings.HasSuffix(lobby, "/"+p.from.String()) {
			if all++; p.from.Addr() == source && p.tcp == tcp {
				onPath++
			}
		}
	}
	if onPath < 20 || onPath < all*8/10 {
		t.Errorf("of %d packets, only %d came from %v with tcp=%v", all, onPath, source, tcp)
	}
}

func (h home) checkHidden(t *testing.T, other home) {
	received := h.received()
	for _, addr := range []netip.Addr{other.private, other.public} {
		if forms := formsOf(addr, received); len(forms) > 0 {
			t.Errorf("%v was sent %v, as %q", h.private, addr, forms)
		}
	}
	if forms := formsOf(h.public, received); !slices.Contains(forms, "xor") {
		t.Errorf("the search missed the player's own address in the relay's answer, and found %q", forms)
	}
}

// checkExposed is the control: the same search, where nothing is hidden.
func (h home) checkExposed(t *testing.T, other home) {
	private, public := formsOf(other.private, h.received()), formsOf(other.public, h.received())
	if !slices.Contains(private, "text") || !slices.Contains(public, "text") || !slices.Contains(public, "binary") {
		t.Errorf("the search found the other's private address as %q, and their public one as %q", private, public)
	}
}
