//go:build !js

package rtc

import (
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// pass connects two players, and returns what moves a packet from one to the other.
func pass(t testing.TB, relayOnly bool, server Server) func() {
	var board switchboard
	wake := make(chan struct{}, 1)
	host := board.seat(t, Config{Account: "host", RelayOnly: relayOnly, Wake: wake}, server, "")
	guest := board.seat(t, Config{Account: "guest"}, server, "host")
	_, guestEnd := converse(t, host, guest)
	x := guest.exchange.(*Exchange)
	x.mu.Lock()
	agent := x.links[0].ice
	x.mu.Unlock()
	if err := agent.AwaitConnect(t.Context()); err != nil {
		t.Fatal(err)
	}
	payload := make([]byte, 100)
	return func() {
		for guestEnd.say(1, payload); len(host.Poll(time.Since(started))) == 0; {
			<-wake
		}
	}
}

func TestDirectPacketsDoNotAllocate(t *testing.T) {
	one := pass(t, false, Server{})
	for range 1000 {
		one()
	}
	if allocs := testing.AllocsPerRun(1000, one); allocs != 0 {
		t.Errorf("%v allocations for each packet", allocs)
	}
}

// BenchmarkPacket times a packet from Send to Poll. The floor is a bare datagram
// between two goroutines, and a relay's figures include its server's.
func BenchmarkPacket(b *testing.B) {
	for name, prepare := range map[string]func(*testing.B) func(){
		"floor": func(b *testing.B) func() {
			from, to, arrived := listenUDP(b), listenUDP(b), make(chan struct{})
			go func() {
				buffer := make([]byte, transport.MaxPayload)
				for _, err := to.Read(buffer); err == nil; _, err = to.Read(buffer) {
					arrived <- struct{}{}
				}
			}()
			payload := make([]byte, 100)
			return func() {
				_, _ = from.WriteTo(payload, to.LocalAddr())
				<-arrived
			}
		},
		Direct: func(b *testing.B) func() { return pass(b, false, Server{}) },
		Relay:  func(b *testing.B) func() { return pass(b, true, at(newRelay(b).udp)) },
	} {
		b.Run(name, func(b *testing.B) {
			one := prepare(b)
			for b.ReportAllocs(); b.Loop(); {
				one()
			}
		})
	}
}

// BenchmarkConnect times a Dial until both ends are open. On loopback that is
// what comes on top of the round trips.
func BenchmarkConnect(b *testing.B) {
	for name, relayOnly := range map[string]bool{Direct: false, Relay: true} {
		b.Run(name, func(b *testing.B) {
			server := at(newRelay(b).udp)
			for b.Loop() {
				var board switchboard
				host := board.seat(b, Config{Account: "host", RelayOnly: relayOnly}, server, "")
				guest := board.seat(b, Config{Account: "guest"}, server, "host")
				converse(b, host, guest)
				host.exchange.Close()
				guest.exchange.Close()
			}
		})
	}
}
