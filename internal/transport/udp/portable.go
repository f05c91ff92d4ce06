package udp

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

const (
	closeGrace     = 250 * time.Millisecond // for the last writes to leave
	readErrorPause = time.Millisecond       // keeps a lasting error from taking a core
)

// portableDriver keeps a net.UDPConn's blocking calls on two goroutines.
type portableDriver struct {
	conn     *net.UDPConn
	in, out  queue
	held     parcels // backs the arrivals
	arrivals []arrival
	flushes  chan struct{}
	reader   sync.WaitGroup
	writer   sync.WaitGroup
}

func openPortable(addr netip.AddrPort, p profile) (driver, netip.AddrPort, error) {
	network := "udp"
	if addr.Addr().Is4() {
		network = "udp4"
	}
	conn, err := net.ListenUDP(network, net.UDPAddrFromAddrPort(addr))
	if err != nil {
		return nil, addr, err
	}
	// Some systems refuse a size above their limit instead of capping it.
	for size := p.kernelBuffer; size >= 64<<10; size /= 2 {
		if conn.SetReadBuffer(size) == nil && conn.SetWriteBuffer(size) == nil {
			break
		}
	}
	if raw, err := conn.SyscallConn(); err == nil && p.answersMany(addr) {
		_ = raw.Control(askDestinations) // fails only on a closed socket
	}
	d := &portableDriver{conn: conn, flushes: make(chan struct{}, 1)}
	d.in.limit, d.out.limit = p.queue, p.queue
	d.reader.Go(d.receive)
	d.writer.Go(d.send)
	return d, transport.Unmap(conn.LocalAddr().(*net.UDPAddr).AddrPort()), nil
}

func (d *portableDriver) receive() {
	data, control := make([]byte, MaxDatagram+1), make([]byte, controlSpace)
	for {
		n, controlSize, _, from, err := d.conn.ReadMsgUDPAddrPort(data, control)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err == nil || n == len(data): // Windows reports truncation as an error
			d.in.push(parcel{remote: transport.Unmap(from), local: destination(control[:controlSize]), at: time.Now()}, data[:n])
		default:
			time.Sleep(readErrorPause)
		}
	}
}

func (d *portableDriver) send() {
	var (
		batch parcels
		space [controlSpace]byte
	)
	for range d.flushes {
		d.out.swap(&batch)
		for _, p := range batch.list {
			if p.local.IsValid() {
				if _, _, err := d.conn.WriteMsgUDPAddrPort(batch.data(p), sourceControl(&space, p.local), p.remote); err == nil {
					continue
				}
			}
			_, _ = d.conn.WriteToUDPAddrPort(batch.data(p), p.remote) // a failure is a lost datagram
		}
	}
}

func (d *portableDriver) read() []arrival {
	d.in.swap(&d.held)
	d.arrivals = d.arrivals[:0]
	now := time.Now()
	for _, p := range d.held.list {
		d.arrivals = append(d.arrivals, arrival{from: p.remote, local: p.local, age: now.Sub(p.at), data: d.held.data(p)})
	}
	return d.arrivals
}

// newSender shares the queue, which has a lock.
func (d *portableDriver) newSender(int) sender { return d }

func (d *portableDriver) write(from netip.Addr, to netip.AddrPort, data []byte) {
	d.out.push(parcel{remote: to, local: from}, data)
}

func (d *portableDriver) flush() {
	select {
	case d.flushes <- struct{}{}:
	default:
	}
}

func (d *portableDriver) control(f func(fd uintptr)) error {
	raw, err := d.conn.SyscallConn()
	if err != nil {
		return err
	}
	return raw.Control(f)
}

func (d *portableDriver) close() error {
	_ = d.conn.SetWriteDeadline(time.Now().Add(closeGrace))
	close(d.flushes)
	d.writer.Wait()
	err := d.conn.Close()
	d.reader.Wait()
	return err
}
