//go:build linux

package contender

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

const (
	quicName = "bench"
	// quicBacklog is how many messages may wait between the polling goroutine and those that block.
	quicBacklog = 4096
)

func quicConfig(o Options) *quic.Config {
	return &quic.Config{
		EnableDatagrams: !o.Reliable, DisablePathMTUDiscovery: true, InitialPacketSize: 1200,
		HandshakeIdleTimeout: time.Minute, MaxIdleTimeout: time.Minute,
	}
}

// failure passes the first error of any goroutine to the one that polls.
type failure struct{ first atomic.Pointer[error] }

func (f *failure) set(err error) { f.first.CompareAndSwap(nil, &err) }

func (f *failure) get() error {
	if err := f.first.Load(); err != nil {
		return *err
	}
	return nil
}

func receiveDatagrams(c *quic.Conn, deliver func([]byte)) error {
	for {
		payload, err := c.ReceiveDatagram(context.Background())
		if err != nil {
			return err
		}
		deliver(payload)
	}
}

type quicServer struct {
	options     Options
	addr        netip.AddrPort
	certificate []byte
	conns       []*quic.Conn
	accepted    chan *quic.Conn
	messages    chan []byte
	failure     failure
}

func listenQUIC(o Options) (Server, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{quicName}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	socket, err := listenUDP()
	if err != nil {
		return nil, err
	}
	listener, err := quic.Listen(socket, &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}, NextProtos: []string{quicName},
	}, quicConfig(o))
	if err != nil {
		return nil, err
	}
	s := &quicServer{
		options: o, addr: socket.LocalAddr().(*net.UDPAddr).AddrPort(), certificate: certificate,
		accepted: make(chan *quic.Conn, o.Clients), messages: make(chan []byte, quicBacklog),
	}
	go func() { s.failure.set(s.accept(listener)) }()
	return s, nil
}

func (s *quicServer) accept(listener *quic.Listener) error {
	for {
		c, err := listener.Accept(context.Background())
		if err != nil {
			return err
		}
		s.accepted <- c
		go func() { s.failure.set(s.receive(c)) }()
	}
}

func (s *quicServer) receive(c *quic.Conn) error {
	if !s.options.Reliable {
		return receiveDatagrams(c, s.options.Deliver)
	}
	stream, err := c.AcceptUniStream(context.Background())
	for err == nil {
		message := make([]byte, s.options.Size)
		if _, err = io.ReadFull(stream, message); err == nil {
			s.messages <- message
		}
	}
	return err
}

func (s *quicServer) Addr() netip.AddrPort                  { return s.addr }
func (s *quicServer) Ticket(netip.AddrPort) ([]byte, error) { return s.certificate, nil }
func (s *quicServer) Connections() int                      { return len(s.conns) }

func (s *quicServer) Poll() error {
	for len(s.accepted) > 0 {
		s.conns = append(s.conns, <-s.accepted)
	}
	for len(s.messages) > 0 {
		s.options.Deliver(<-s.messages)
	}
	return s.failure.get()
}

func (s *quicServer) Flush(payload []byte) (err error) {
	for i := 0; payload != nil && err == nil && i < len(s.conns); i++ {
		err = s.conns[i].SendDatagram(payload)
	}
	return err
}

type quicClient struct {
	socket    clientSocket
	connected atomic.Int32
	outbox    chan []byte
	failure   failure
}

// handshakes keeps a crowd of clients from overflowing the listener's queue of 32.
var handshakes = make(chan struct{}, 16)

func dialQUIC(o Options, to netip.AddrPort, ticket []byte) (End, error) {
	certificate, err := x509.ParseCertificate(ticket)
	if err != nil {
		return nil, err
	}
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: quicName, NextProtos: []string{quicName}}
	trust.RootCAs.AddCert(certificate)
	socket, err := openClientSocket(o, to)
	if err != nil {
		return nil, err
	}
	c := &quicClient{socket: socket, outbox: make(chan []byte, quicBacklog)}
	go func() { c.failure.set(c.run(o, to, trust)) }()
	return c, nil
}

func (c *quicClient) run(o Options, to netip.AddrPort, trust *tls.Config) error {
	handshakes <- struct{}{}
	conn, err := quic.Dial(context.Background(), c.socket, net.UDPAddrFromAddrPort(to), trust, quicConfig(o))
	<-handshakes
	if err != nil {
		return err
	}
	send := conn.SendDatagram
	if o.Reliable {
		stream, err := conn.OpenUniStream()
		if err != nil {
			return err
		}
		send = func(message []byte) error {
			_, err := stream.Write(message)
			return err
		}
	} else {
		go func() { c.failure.set(receiveDatagrams(conn, o.Deliver)) }()
	}
	c.connected.Store(1)
	for err == nil {
		err = send(<-c.outbox)
	}
	return err
}

func (c *quicClient) Connections() int { return int(c.connected.Load()) }

func (c *quicClient) Poll() error {
	c.socket.poll()
	return c.failure.get()
}

func (c *quicClient) Flush(payload []byte) error {
	if payload == nil || c.Connections() == 0 {
		return nil
	}
	select {
	case c.outbox <- bytes.Clone(payload):
		return nil
	default:
		return errors.New("quic-go has stopped taking messages")
	}
}
