//go:build linux

package contender

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"unsafe"

	"golang.org/x/crypto/chacha20poly1305"
	"golang.org/x/sys/unix"
)

const (
	// floorHeader is the client's index and the packet's number, in the clear.
	floorHeader = 2 + 4
	floorPacket = 256 // the least room for one
	floorBatch  = 256

	// FloorOverhead is what the floor adds to a payload, with the headers of IPv4 and UDP.
	FloorOverhead = 20 + 8 + floorHeader + chacha20poly1305.Overhead
)

// floorEnd does the least that an encrypted transport can: a system call for each
// batch, and a seal or an open for each packet.
type floorEnd struct {
	options Options
	fd      int
	addr    netip.AddrPort
	side    byte // keeps the two directions' nonces apart
	peers   []floorPeer
	heard   int
	number  uint32
	nonce   [chacha20poly1305.NonceSize]byte
	in, out batch
}

type floorPeer struct {
	aead  cipher.AEAD
	index uint16
	addr  unix.RawSockaddrInet4 // zero until it is heard
}

// batch is the argument of recvmmsg or sendmmsg.
type batch struct {
	headers []batchHeader
	slots   []batchSlot
}

type batchHeader struct {
	unix.Msghdr
	size uint32
}

type batchSlot struct {
	vector unix.Iovec
	addr   unix.RawSockaddrInet4
	data   []byte
}

func newBatch(size, room int) batch {
	b, data := batch{make([]batchHeader, size), make([]batchSlot, size)}, make([]byte, size*room)
	for i := range size {
		h, s := &b.headers[i], &b.slots[i]
		s.data = data[i*room:][:room:room]
		s.vector.Base = &s.data[0]
		s.vector.SetLen(room)
		h.Name, h.Namelen, h.Iov = (*byte)(unsafe.Pointer(&s.addr)), unix.SizeofSockaddrInet4, &s.vector
		h.SetIovlen(1)
	}
	return b
}

func openFloor(o Options, side byte, in, out int) (*floorEnd, error) {
	if o.Reliable {
		return nil, errors.New("the floor has no reliable delivery")
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, kernelBuffer)
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF, kernelBuffer)
	if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: loopback.Addr().As4()}); err != nil {
		return nil, os.NewSyscallError("bind", err)
	}
	name, err := unix.Getsockname(fd)
	if err != nil {
		return nil, os.NewSyscallError("getsockname", err)
	}
	addr := netip.AddrPortFrom(loopback.Addr(), uint16(name.(*unix.SockaddrInet4).Port))
	room := max(floorPacket, floorHeader+o.Largest+chacha20poly1305.Overhead)
	return &floorEnd{options: o, fd: fd, addr: addr, side: side, in: newBatch(in, room), out: newBatch(out, room)}, nil
}

func listenFloor(o Options) (Server, error) { return openFloor(o, 0, floorBatch, o.Clients) }

func dialFloor(o Options, to netip.AddrPort, ticket []byte) (End, error) {
	e, err := openFloor(o, 1, 8, 1)
	if err != nil {
		return nil, err
	}
	aead, err := chacha20poly1305.New(ticket[2:])
	var port [2]byte
	binary.BigEndian.PutUint16(port[:], to.Port())
	addr := unix.RawSockaddrInet4{Family: unix.AF_INET, Port: binary.NativeEndian.Uint16(port[:]), Addr: to.Addr().As4()}
	e.peers, e.heard = []floorPeer{{aead, binary.LittleEndian.Uint16(ticket), addr}}, 1
	return e, err
}

func (e *floorEnd) Addr() netip.AddrPort { return e.addr }
func (e *floorEnd) Connections() int     { return e.heard }

// Ticket is the client's index and its key.
func (e *floorEnd) Ticket(netip.AddrPort) ([]byte, error) {
	ticket, index := make([]byte, 2+chacha20poly1305.KeySize), uint16(len(e.peers))
	binary.LittleEndian.PutUint16(ticket, index)
	_, _ = rand.Read(ticket[2:])
	aead, err := chacha20poly1305.New(ticket[2:])
	e.peers = append(e.peers, floorPeer{aead: aead, index: index})
	return ticket, err
}

func (e *floorEnd) transfer(call uintptr, headers []batchHeader) int {
	n, _, errno := unix.RawSyscall6(call, uintptr(e.fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

func (e *floorEnd) nonceOf(packet []byte, side byte) []byte {
	copy(e.nonce[:], packet[:floorHeader])
	e.nonce[floorHeader] = side
	return e.nonce[:]
}

func (e *floorEnd) Poll() error {
	for n := len(e.in.headers); n == len(e.in.headers); {
		n = e.transfer(unix.SYS_RECVMMSG, e.in.headers)
		for i := range n {
			s := &e.in.slots[i]
			packet := s.data[:max(e.in.headers[i].size, floorHeader)]
			peer := &e.peers[int(binary.LittleEndian.Uint16(packet))%len(e.peers)]
			sealed := packet[floorHeader:]
			payload, err := peer.aead.Open(sealed[:0], e.nonceOf(packet, 1-e.side), sealed, nil)
			if err != nil {
				continue
			}
			if peer.addr.Family == 0 {
				peer.addr = s.addr
				e.heard++
			}
			e.options.Deliver(payload)
		}
	}
	return nil
}

func (e *floorEnd) Flush(payload []byte) error {
	if payload == nil || e.heard < len(e.peers) {
		return nil
	}
	e.number++
	for i := range e.peers {
		peer, s := &e.peers[i], &e.out.slots[i]
		header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint16(s.data[:0], peer.index), e.number)
		s.addr = peer.addr
		s.vector.SetLen(len(peer.aead.Seal(header, e.nonceOf(header, e.side), payload, nil)))
	}
	for rest := e.out.headers; len(rest) > 0; {
		rest = rest[max(e.transfer(unix.SYS_SENDMMSG, rest), 1):]
	}
	return nil
}
