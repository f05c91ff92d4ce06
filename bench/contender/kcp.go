//go:build linux

package contender

import (
	"crypto/rand"
	"net"
	"net/netip"

	"github.com/xtaci/kcp-go/v5"
)

// kcpSetting is the shards of forward error correction; none turns it off.
type kcpSetting struct{ data, parity int }

// shards are never zero for datagrams, which use the framing of error correction
// and none of its parity.
func (k kcpSetting) shards(o Options) (data, parity int) {
	if !o.Reliable {
		return 10, 3
	}
	return k.data, k.parity
}

type kcpEnd struct {
	options  Options
	sessions []*kcp.UDPSession
	message  []byte
}

func (e *kcpEnd) add(s *kcp.UDPSession) error {
	e.sessions = append(e.sessions, s)
	if !e.options.Reliable {
		s.SetNoDelay(0, 5000, 0, 1) // the slowest timer, since it has nothing to resend
		return s.SetOOBHandler(e.options.Deliver)
	}
	s.SetNoDelay(1, 10, 2, 1)
	s.SetWindowSize(1024, 1024)
	s.SetACKNoDelay(true)
	s.SetWriteDelay(false)
	e.message = make([]byte, e.options.Size)
	return nil
}

func (e *kcpEnd) Connections() int { return len(e.sessions) }

func (e *kcpEnd) Poll() error {
	if !e.options.Reliable {
		return nil
	}
	for _, s := range e.sessions {
		for {
			n, err := s.TryRead(e.message)
			if err != nil {
				return err
			}
			if n == 0 {
				break
			}
			e.options.Deliver(e.message[:n])
		}
	}
	return nil
}

func (e *kcpEnd) Flush(payload []byte) (err error) {
	for i := 0; payload != nil && err == nil && i < len(e.sessions); i++ {
		if e.options.Reliable {
			_, err = e.sessions[i].Write(payload)
		} else {
			err = e.sessions[i].SendOOB(payload)
		}
	}
	return err
}

type kcpServer struct {
	kcpEnd
	addr     netip.AddrPort
	key      []byte
	accepted chan *kcp.UDPSession
}

func (k kcpSetting) listen(o Options) (Server, error) {
	s := &kcpServer{kcpEnd: kcpEnd{options: o}, key: make([]byte, 16), accepted: make(chan *kcp.UDPSession, o.Clients)}
	_, _ = rand.Read(s.key)
	crypt, err := kcp.NewAESGCMCrypt(s.key)
	if err != nil {
		return nil, err
	}
	socket, err := listenUDP()
	if err != nil {
		return nil, err
	}
	s.addr = socket.LocalAddr().(*net.UDPAddr).AddrPort()
	data, parity := k.shards(o)
	listener, err := kcp.ServeConn(crypt, data, parity, socket)
	if err != nil {
		return nil, err
	}
	go func() {
		for session, err := listener.AcceptKCP(); err == nil; session, err = listener.AcceptKCP() {
			s.accepted <- session
		}
	}()
	return s, nil
}

func (s *kcpServer) Addr() netip.AddrPort                  { return s.addr }
func (s *kcpServer) Ticket(netip.AddrPort) ([]byte, error) { return s.key, nil }

func (s *kcpServer) Poll() error {
	for len(s.accepted) > 0 {
		if err := s.add(<-s.accepted); err != nil {
			return err
		}
	}
	return s.kcpEnd.Poll()
}

type kcpClient struct {
	kcpEnd
	socket clientSocket
}

func (k kcpSetting) dial(o Options, to netip.AddrPort, key []byte) (End, error) {
	crypt, err := kcp.NewAESGCMCrypt(key)
	if err != nil {
		return nil, err
	}
	socket, err := openClientSocket(o, to)
	if err != nil {
		return nil, err
	}
	data, parity := k.shards(o)
	session, err := kcp.NewConn2(net.UDPAddrFromAddrPort(to), crypt, data, parity, socket)
	if err != nil {
		return nil, err
	}
	c := &kcpClient{kcpEnd{options: o}, socket}
	return c, c.add(session)
}

func (c *kcpClient) Poll() error {
	c.socket.poll()
	return c.kcpEnd.Poll()
}
