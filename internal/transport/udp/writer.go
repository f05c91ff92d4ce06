package udp

import (
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// Writer sends on a Socket from a goroutine other than the Socket's own, with a
// batch to itself. One goroutine uses it, and not after the Socket's Close.
type Writer struct {
	sender  sender
	sources *sources
}

// NewWriter returns a Writer for a caller that sends to about so many peers.
// It may be called from any goroutine, until Close.
func (s *Socket) NewWriter(peers int) *Writer {
	return &Writer{sender: s.driver.newSender(min(max(peers, 1), serverProfile.batch)), sources: s.sources}
}

// Write queues a copy of data. A full batch may leave before Flush.
func (w *Writer) Write(to netip.AddrPort, data []byte) { write(w.sender, w.sources, to, data) }

// Flush sends what was written.
func (w *Writer) Flush(time.Duration) { w.sender.flush() }

func write(through sender, sources *sources, to netip.AddrPort, data []byte) {
	if len(data) > MaxDatagram || !to.IsValid() {
		return
	}
	to = transport.Unmap(to)
	var from netip.Addr
	if sources != nil {
		from = sources.answer(to)
	}
	through.write(from, to, data)
}
