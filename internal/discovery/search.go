package discovery

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"os"
	"time"
)

const (
	// A search asks this many times, as broadcasts over Wi-Fi are often lost.
	rounds = 3
	// It keeps up to maxFound matches, and asks for up to maxPages further pages in a round.
	maxFound = 1024
	maxPages = 64
)

// Found is a match that a search has heard of.
type Found struct {
	Listing
	// Invite leads to the machine that answered, whatever that says of itself.
	Invite string
}

// Broadcasts lists the broadcast address of each local network that this machine is on.
func Broadcasts() []netip.AddrPort {
	interfaces, err := net.Interfaces()
	if err != nil { // as on Android
		return []netip.AddrPort{netip.AddrPortFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), Port)}
	}
	var targets []netip.AddrPort
	for _, each := range interfaces {
		if each.Flags&net.FlagUp == 0 || each.Flags&net.FlagBroadcast == 0 {
			continue
		}
		addresses, _ := each.Addrs() // one that has just gone has none
		for _, address := range addresses {
			if network, err := netip.ParsePrefix(address.String()); err == nil && Local(network.Addr()) {
				last := network.Addr().As4()
				binary.BigEndian.PutUint32(last[:], binary.BigEndian.Uint32(last[:])|^uint32(0)>>network.Bits())
				targets = append(targets, netip.AddrPortFrom(netip.AddrFrom4(last), Port))
			}
		}
	}
	return targets
}

type search struct {
	socket *net.UDPConn
	query  query
	found  []Found
	places map[string]int // in found, by fingerprint and name, as a server may answer on several networks
}

// Search asks the targets for a game's matches, and listens for the given time.
// If ctx ends first, it returns what it has with ctx's error.
func Search(ctx context.Context, targets []netip.AddrPort, game string, span time.Duration) ([]Found, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	socket, err := net.ListenUDP("udp4", nil)
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	var nonce [8]byte
	_, _ = rand.Read(nonce[:])
	s := search{socket: socket, query: query{nonce: binary.LittleEndian.Uint64(nonce[:]), game: game}, places: map[string]int{}}
	for round := 0; round < rounds && err == nil && ctx.Err() == nil; round++ {
		if err = s.ask(targets); err == nil {
			s.gather(time.Now().Add(span / rounds))
		}
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return s.found, err
}

// ask fails only if no target can be sent to.
func (s *search) ask(targets []netip.AddrPort) error {
	var failures []error
	for _, to := range targets {
		if _, err := s.socket.WriteToUDPAddrPort(s.query.encode(), to); err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) < len(targets) {
		return nil
	}
	return errors.Join(failures...)
}

func (s *search) gather(until time.Time) {
	_ = s.socket.SetReadDeadline(until)
	buffer := make([]byte, size+1)
	for pages := 0; ; {
		n, from, err := s.socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			continue
		}
		if next := s.take(from.Addr(), buffer[:n]); next != 0 && pages < maxPages {
			pages++
			more := s.query
			more.skip = next
			_, _ = s.socket.WriteToUDPAddrPort(more.encode(), from)
		}
	}
}

// take notes an answer's matches, and returns its next.
func (s *search) take(from netip.Addr, packet []byte) uint16 {
	a, ok := decodeAnswer(packet)
	if !ok || a.nonce != s.query.nonce || !Local(from) {
		return 0
	}
	for _, l := range a.listings {
		tail := "/" + l.Name + "#" + a.fingerprint
		if at, known := s.places[tail]; known {
			s.found[at].Listing = l
		} else if len(s.found) < maxFound {
			s.places[tail] = len(s.found)
			s.found = append(s.found, Found{Listing: l, Invite: netip.AddrPortFrom(from, a.port).String() + tail})
		}
	}
	return a.next
}
