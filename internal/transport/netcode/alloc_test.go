package netcode

import (
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// pipeSocket is one end of a link that reuses its memory.
type pipeSocket struct {
	addr    netip.AddrPort
	other   *pipeSocket
	waiting []transport.Datagram
	buffers [16][maxPacketSize]byte
}

func (s *pipeSocket) Read(time.Duration) []transport.Datagram {
	batch := s.waiting
	s.waiting = s.waiting[:0]
	return batch
}

func (s *pipeSocket) Write(_ netip.AddrPort, data []byte) {
	o := s.other
	o.waiting = append(o.waiting, transport.Datagram{From: s.addr, Data: append(o.buffers[len(o.waiting)][:0], data...)})
}

func (s *pipeSocket) Flush(time.Duration) {}

func TestRunningEndpointsDoNotAllocate(t *testing.T) {
	near, far := &pipeSocket{addr: strangerAt}, &pipeSocket{addr: serverAddr}
	near.other, far.other = far, near
	cfg := backendConfig()
	cfg.Random, cfg.Epoch = rand.NewChaCha8([32]byte{}), testEpoch
	server := must(NewServer(far, cfg))
	token := must(server.Mint(0, serverAddr))
	client := must(NewClient(near, token, 0))

	spent := parsed(token).request.append(nil)
	forged := parsed(token).request.append(nil)
	forged[100]++
	payload := make([]byte, transport.MaxPayload)
	var (
		now     time.Duration
		packets int
	)
	rounds := func() {
		for i := range 100 {
			now += 10 * tick
			for _, e := range [...]transport.Endpoint{client, server} {
				packets += len(e.Poll(now))
				if i%10 < 5 { // the gaps draw keep-alives
					e.Send(1, payload)
				}
				e.Flush(now)
			}
			near.Write(serverAddr, spent)
			near.Write(serverAddr, forged)
			near.Write(serverAddr, payload)
		}
	}
	equal(t, "allocations", testing.AllocsPerRun(1, rounds), 0)
	equal(t, "traffic flowed", packets > 180, true)
}
