package labrun

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/netsim"
)

type steady struct{ Pace }

func (steady) Sent(time.Duration, int) uint16               { return 0 }
func (steady) Lost(uint16)                                  {}
func (steady) Arrived(time.Duration, uint16, time.Duration) {}

var terms = Terms{MaxPayload: 1000, Overhead: 60, MaxResends: 4, ResendPause: 20 * time.Millisecond}

// carry sends 200 pictures of three packets, 20 ms apart.
func carry(t *testing.T, link string) (shown, keys []int, bill Bill) {
	t.Helper()
	spec, err := netsim.Parse(link)
	if err != nil {
		t.Fatal(err)
	}
	network := netsim.NewNetwork(1)
	server, browser := network.Socket(netip.MustParseAddrPort("192.0.2.1:1")), network.Socket(netip.MustParseAddrPort("192.0.2.2:1"))
	path, w := network.Connect(browser, server, spec), NewWire[int](0, server, browser, steady{}, terms)
	w.Show, w.Drop, w.Trip = func(n int, _ time.Duration) { shown = append(shown, n) }, func(int) {}, func(time.Duration) {}
	for n := range 200 {
		now := time.Duration(n+1) * 20 * time.Millisecond
		w.Receive(now)
		w.Listen(now)
		key := n == 0 || w.WantsKey()
		if w.Send(now, n, 3*terms.MaxPayload, key); key {
			keys = append(keys, n)
		}
	}
	if up, down := path.Sent(); up != w.Bill.Reports+w.Bill.HeadersUp || down != w.Bill.Pictures+w.Bill.Resent+w.Bill.HeadersDown {
		t.Errorf("the link carried %d and %d bytes, and the bill is %+v", up, down, w.Bill)
	}
	return shown, keys, w.Bill
}

func TestLostPacketsAreSentAgain(t *testing.T) {
	shown, keys, bill := carry(t, "delay=15ms,loss=5%,dup=5%")
	for i, n := range shown {
		if i != n {
			t.Fatalf("picture %d was shown in place of %d", n, i)
		}
	}
	if len(shown) < 190 || len(keys) != 1 || bill.Resent == 0 {
		t.Errorf("%d pictures, keyframes at %v, and %d bytes sent again", len(shown), keys, bill.Resent)
	}
}

func TestAKeyframeEndsAFreeze(t *testing.T) {
	shown, keys, _ := carry(t, "delay=15ms,down.loss=60%") // so that resends run out
	skips := 0
	for i := 1; i < len(shown); i++ {
		if shown[i] != shown[i-1]+1 {
			if skips++; !slices.Contains(keys, shown[i]) {
				t.Errorf("picture %d followed %d, and is no keyframe", shown[i], shown[i-1])
			}
		}
	}
	if skips == 0 {
		t.Errorf("no keyframe was shown after a loss: %v, with keyframes at %v", shown, keys)
	}
}
