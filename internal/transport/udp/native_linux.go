package udp

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// rawDriver moves a batch per system call on a non-blocking socket. Go's poller
// does not know the socket, so an arriving datagram wakes no thread.
type rawDriver struct {
	fd       int
	ipv6     bool
	in, out  messages
	queued   int
	filled   int // bytes of out.data, which is packed end to end
	arrivals []arrival
}

// messages is the argument of recvmmsg or sendmmsg. Each header points into the
// slot with the same index. Data lies apart, so that a tick walks the slots in
// one stretch of memory.
type messages struct {
	headers []messageHeader
	slots   []slot
	data    []byte
}

type messageHeader struct {
	unix.Msghdr
	size uint32
}

type slot struct {
	vector  unix.Iovec
	name    socketAddress
	control [controlSpace]byte
}

// slotData is a whole number of cache lines, with room to tell a datagram that is too long.
const slotData = (MaxDatagram + 64) &^ 63

func newMessages(n int) messages {
	m := messages{make([]messageHeader, n), make([]slot, n), make([]byte, n*slotData)}
	for i := range n {
		h, s := &m.headers[i], &m.slots[i]
		s.vector.Base = &m.data[i*slotData]
		s.vector.SetLen(MaxDatagram + 1)
		h.Name, h.Iov, h.Control = &s.name[0], &s.vector, &s.control[0]
		h.SetIovlen(1)
		h.makeRoom()
	}
	return m
}

// makeRoom restores the capacities that the kernel overwrites with lengths.
func (h *messageHeader) makeRoom() {
	h.Namelen = unix.SizeofSockaddrInet6
	h.SetControllen(controlSpace)
}

func openNative(addr netip.AddrPort, p profile) (driver, netip.AddrPort, error) {
	fd, err := newSocket(addr.Addr())
	if errors.Is(err, unix.EAFNOSUPPORT) && p.answersMany(addr) {
		addr = netip.AddrPortFrom(netip.IPv4Unspecified(), addr.Port())
		fd, err = newSocket(addr.Addr())
	}
	if err != nil {
		return nil, addr, os.NewSyscallError("socket", err)
	}
	port, err := configure(fd, addr, p)
	if err != nil {
		_ = unix.Close(fd)
		return nil, addr, err
	}
	d := &rawDriver{fd: fd, ipv6: addr.Addr().Is6(), in: newMessages(p.batch), out: newMessages(p.batch)}
	return d, netip.AddrPortFrom(addr.Addr(), port), nil
}

func newSocket(ip netip.Addr) (int, error) {
	family := unix.AF_INET6
	if ip.Is4() {
		family = unix.AF_INET
	}
	return unix.Socket(family, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
}

// configure sets the socket's options and binds it.
func configure(fd int, addr netip.AddrPort, p profile) (port uint16, err error) {
	// The socket works without these: with smaller buffers, or with datagrams
	// dated when they are read.
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
	if p.kernelBuffer > 0 {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, p.kernelBuffer)
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF, p.kernelBuffer)
	}
	if p.answersMany(addr) {
		askDestinations(uintptr(fd))
	}

	var name unix.Sockaddr
	if ip := addr.Addr(); ip.Is4() {
		name = &unix.SockaddrInet4{Addr: ip.As4(), Port: int(addr.Port())}
	} else {
		name = &unix.SockaddrInet6{Addr: ip.As16(), Port: int(addr.Port())}
		if err := unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0); err != nil {
			return 0, os.NewSyscallError("setsockopt", err)
		}
	}
	if err := unix.Bind(fd, name); err != nil {
		return 0, os.NewSyscallError("bind", err)
	}
	name, err = unix.Getsockname(fd)
	switch name := name.(type) {
	case *unix.SockaddrInet4:
		port = uint16(name.Port)
	case *unix.SockaddrInet6:
		port = uint16(name.Port)
	}
	return port, os.NewSyscallError("getsockname", err)
}

// transfer returns how many messages moved, which is zero if the first failed.
// The call never sleeps, so no signal interrupts it and the scheduler is not told:
// it would wake its monitor and hand the processor to another thread.
func (d *rawDriver) transfer(call uintptr, headers []messageHeader) int {
	n, _, errno := unix.RawSyscall6(call, uintptr(d.fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

func (d *rawDriver) read() []arrival {
	d.arrivals = d.arrivals[:0]
	n := d.transfer(unix.SYS_RECVMMSG, d.in.headers)
	if n == 0 {
		return nil
	}
	wall := time.Now()
	for i := range n {
		h, s := &d.in.headers[i], &d.in.slots[i]
		control := s.control[:h.Controllen]
		d.arrivals = append(d.arrivals, arrival{
			from:  s.name.get(),
			local: destination(control),
			age:   age(control, wall),
			data:  d.in.data[i*slotData:][:h.size],
		})
		h.makeRoom()
	}
	return d.arrivals
}

// age is the time from a datagram's kernel timestamp to wall.
func age(control []byte, wall time.Time) time.Duration {
	for m, rest, ok := nextControl(control); ok; m, rest, ok = nextControl(rest) {
		if m.level != unix.SOL_SOCKET || m.kind != unix.SCM_TIMESTAMPNS {
			continue
		}
		switch len(m.data) {
		case 16:
			return wall.Sub(time.Unix(int64(native.Uint64(m.data)), int64(native.Uint64(m.data[8:]))))
		case 8:
			return wall.Sub(time.Unix(int64(native.Uint32(m.data)), int64(native.Uint32(m.data[4:]))))
		}
	}
	return 0
}

func (d *rawDriver) newSender(batch int) sender {
	return &rawDriver{fd: d.fd, ipv6: d.ipv6, out: newMessages(batch)}
}

func (d *rawDriver) write(from netip.Addr, to netip.AddrPort, data []byte) {
	if to.Addr().Is6() && !d.ipv6 {
		return
	}
	if d.queued == len(d.out.headers) {
		d.flush()
	}
	h, s := &d.out.headers[d.queued], &d.out.slots[d.queued]
	h.Namelen = s.name.set(to, d.ipv6)
	h.SetControllen(len(sourceControl(&s.control, from)))
	s.vector.Base = &d.out.data[d.filled]
	s.vector.SetLen(len(data))
	d.filled += copy(d.out.data[d.filled:], data)
	d.queued++
}

func (d *rawDriver) flush() {
	for rest := d.out.headers[:d.queued]; len(rest) > 0; {
		n := d.transfer(unix.SYS_SENDMMSG, rest)
		if n == 0 && rest[0].Controllen > 0 {
			rest[0].SetControllen(0) // the source may be a broadcast address, or gone
			continue
		}
		rest = rest[max(n, 1):]
	}
	d.queued, d.filled = 0, 0
}

func (d *rawDriver) control(f func(fd uintptr)) error {
	f(uintptr(d.fd))
	return nil
}

func (d *rawDriver) close() error { return os.NewSyscallError("close", unix.Close(d.fd)) }

// socketAddress is a sockaddr_in or a sockaddr_in6.
type socketAddress [unix.SizeofSockaddrInet6]byte

func (a *socketAddress) get() netip.AddrPort {
	port := binary.BigEndian.Uint16(a[2:])
	if native.Uint16(a[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), port)
	}
	return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])).Unmap(), port)
}

func (a *socketAddress) set(to netip.AddrPort, ipv6 bool) (size uint32) {
	*a = socketAddress{}
	binary.BigEndian.PutUint16(a[2:], to.Port())
	if ipv6 {
		native.PutUint16(a[:], unix.AF_INET6)
		*(*[16]byte)(a[8:]) = to.Addr().As16()
		return unix.SizeofSockaddrInet6
	}
	native.PutUint16(a[:], unix.AF_INET)
	*(*[4]byte)(a[4:]) = to.Addr().As4()
	return unix.SizeofSockaddrInet4
}
