package discovery

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Answers in a second, to one address and to all. Twice as many may go in a burst.
const (
	sourceRate = 20
	totalRate  = 200
)

// Server is what a Responder speaks for.
type Server struct {
	// Addr is where players join. Its host may be unspecified.
	Addr        netip.AddrPort
	Fingerprint string
	// Listings returns the matches of every game, in a steady order, in a slice of its own.
	Listings func() []Listing
}

// Responder answers queries for one server.
type Responder struct {
	server Server
	// All the servers of a machine hear broadcasts on the shared socket. Answers
	// leave from the own one, which also hears the queries for further pages.
	shared, own *net.UDPConn
	serving     sync.WaitGroup

	mu      sync.Mutex
	total   *rate.Limiter
	sources [256]*rate.Limiter // by an address's last byte, so that forged ones take no memory
}

// Listen answers the queries that come to an address, until Close. If its host is
// a multicast group, it listens on every interface, and shares the port with other processes.
func Listen(at netip.AddrPort, server Server) (*Responder, error) {
	shared, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(at))
	if err != nil {
		return nil, err
	}
	// Players join at the address that an answer came from.
	from := &net.UDPAddr{}
	if host := server.Addr.Addr(); !host.IsUnspecified() {
		from.IP = host.AsSlice()
	}
	own, err := net.ListenUDP("udp4", from)
	if err != nil {
		_ = shared.Close()
		return nil, err
	}
	r := &Responder{server: server, shared: shared, own: own}
	r.serving.Go(func() { r.serve(shared) })
	r.serving.Go(func() { r.serve(own) })
	return r, nil
}

// Everywhere is the address at which a server listens for broadcasts.
func Everywhere() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{224, 0, 0, 1}), Port)
}

// Close returns once Server.Listings is no longer called.
func (r *Responder) Close() {
	_ = r.shared.Close()
	_ = r.own.Close()
	r.serving.Wait()
}

func (r *Responder) serve(socket *net.UDPConn) {
	buffer := make([]byte, size+1)
	for {
		n, from, err := socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			continue // Windows reports a datagram that is too long
		}
		if reply := r.respond(time.Now(), from.Addr(), buffer[:n]); reply != nil {
			_, _ = r.own.WriteToUDPAddrPort(reply, from)
		}
	}
}

// respond returns nil for what deserves no answer, and never more bytes than it was given.
func (r *Responder) respond(now time.Time, from netip.Addr, packet []byte) []byte {
	if !Local(from) {
		return nil
	}
	q, ok := decodeQuery(packet)
	if !ok || !r.allow(now, from) {
		return nil
	}
	listings := slices.DeleteFunc(r.server.Listings(), func(l Listing) bool { return l.Game != q.game })
	if int(q.skip) >= len(listings) {
		return nil
	}
	return answer{nonce: q.nonce, port: r.server.Addr.Port(), fingerprint: r.server.Fingerprint, listings: listings}.encode(q.skip)
}

func (r *Responder) allow(now time.Time, from netip.Addr) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	take := func(limiter **rate.Limiter, perSecond int) bool {
		if *limiter == nil {
			*limiter = rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)
		}
		return (*limiter).AllowN(now, 1)
	}
	return take(&r.sources[from.As4()[3]], sourceRate) && take(&r.total, totalRate)
}
