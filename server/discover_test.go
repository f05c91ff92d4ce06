//go:build !js

package server

import (
	"context"
	"log/slog"
	"net/netip"
	"strings"
	"testing"

	"github.com/sametick/sametick/examples/arena"
)

func TestOnlyAServerOnTheLocalNetworkIsDiscoverable(t *testing.T) {
	if _, err := Listen(Config{Addr: "127.0.0.1:0", Discoverable: true}); err == nil || !strings.Contains(err.Error(), "as with :7777") {
		t.Errorf("on loopback: %v", err)
	}
	for _, addr := range []string{"203.0.113.5:1", "[fd00::1]:1"} {
		p := ports{addr: netip.MustParseAddrPort(addr)}
		if err := p.discover(nil); err == nil || !strings.Contains(err.Error(), "cannot be discovered") {
			t.Errorf("on %s: %v", addr, err)
		}
	}
}

func TestListingsLeaveOutWhatCannotBeJoined(t *testing.T) {
	s, err := Listen(Config{Addr: "127.0.0.1:0", WebTransportAddr: Off, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var last *Match
	for range 2 {
		if last, err = Host(s, &arena.Game, Options[arena.State]{}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := hostPlaced(s, &arena.Game, Options[arena.State]{}, &places{over: make(chan struct{}), docket: newDocket(0, "")}); err != nil {
		t.Fatal(err)
	}
	last.Stop()
	_ = last.Wait()
	if l := s.listings(); len(l) != 1 || l[0].Name != "1" || l[0].Game != arena.Game.Name || l[0].MaxPlayers != 64 {
		t.Errorf("%+v", l)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_ = s.Drain(ctx)
	if l := s.listings(); len(l) != 0 {
		t.Errorf("while draining: %+v", l)
	}
}
