package udp

import (
	"net/netip"
	"testing"
	"time"
)

var (
	player         = netip.MustParseAddrPort("198.51.100.1:5000")
	localA, localB = netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2")
)

func TestStrangersDoNotDisplaceAnAnsweredRemote(t *testing.T) {
	s := newSources()
	s.heard(0, player, localA)
	s.answer(player)
	for i := range 10 * sourceSets * sourceWays {
		stranger := netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)})
		s.heard(time.Duration(i), netip.AddrPortFrom(stranger, 1), localB)
	}
	if got := s.answer(player); got != localA {
		t.Errorf("answered from %v, want %v", got, localA)
	}
}

func TestSourceMovesOnlyOnceTheOldOneIsNeglected(t *testing.T) {
	s := newSources()
	if got := s.answer(player); got.IsValid() {
		t.Errorf("a remote never heard is answered from %v", got)
	}
	for _, step := range []struct {
		at            time.Duration
		dialled, want netip.Addr
	}{
		{0, localA, localA},
		{sourceHold - 1, localB, localA},
		{sourceHold, localA, localA},
		{sourceHold + 1, localB, localA},
		{2 * sourceHold, localB, localB},
	} {
		s.heard(step.at, player, step.dialled)
		if got := s.answer(player); got != step.want {
			t.Errorf("at %v: answered from %v, want %v", step.at, got, step.want)
		}
	}
}
