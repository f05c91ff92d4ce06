//go:build linux

package contender

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport/udp"
)

// clientSocket is the socket of a client whose library reads on a goroutine.
type clientSocket interface {
	net.PacketConn
	poll()
}

// openClientSocket keeps the socket out of Go's poller where CPU is measured. On
// loopback the sender pays for waking a reader, so a watched client socket would
// charge its server for work that belongs to another machine.
func openClientSocket(o Options, to netip.AddrPort) (clientSocket, error) {
	if o.Reliable {
		socket, err := listenUDP()
		return watchedSocket{socket}, err
	}
	socket, err := udp.Open(to)
	return &polledSocket{socket: socket, remote: net.UDPAddrFromAddrPort(to), arrived: make(chan []byte, 256)}, err
}

type watchedSocket struct{ *net.UDPConn }

func (watchedSocket) poll() {}

// polledSocket talks to one remote, and receives only during poll.
type polledSocket struct {
	mu      sync.Mutex
	socket  *udp.Socket
	remote  *net.UDPAddr
	arrived chan []byte
}

func (s *polledSocket) poll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.socket.Read(0) {
		select {
		case s.arrived <- bytes.Clone(d.Data):
		default:
		}
	}
}

func (s *polledSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	return copy(b, <-s.arrived), s.remote, nil
}

func (s *polledSocket) WriteTo(b []byte, _ net.Addr) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.socket.Write(s.remote.AddrPort(), b)
	s.socket.Flush(0)
	return len(b), nil
}

func (s *polledSocket) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.socket.Close()
}

func (s *polledSocket) LocalAddr() net.Addr              { return net.UDPAddrFromAddrPort(s.socket.LocalAddr()) }
func (s *polledSocket) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *polledSocket) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (s *polledSocket) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
