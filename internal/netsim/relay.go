package netsim

import (
	"math"
	"time"
)

// Never is later than any time, such as the deadline of a Lane that holds nothing.
const Never = time.Duration(math.MaxInt64)

// Relay makes links for datagrams that come from real sockets and go back to
// them. One goroutine at a time uses it and all its lanes.
type Relay struct {
	spec   Spec
	seed   uint64
	memory int
	links  uint64
	pool   pool
}

// NewRelay returns a relay whose lanes lose new datagrams while they hold memory
// bytes between them.
func NewRelay(spec Spec, seed uint64, memory int) *Relay {
	return &Relay{spec: spec, seed: seed, memory: memory}
}

// Link returns both directions of a new link. Its luck depends on the seed and
// on how many links came before it.
func (r *Relay) Link(now time.Duration, ipv6 bool) (up, down *Lane) {
	r.links++
	headers := headersIPv4
	if ipv6 {
		headers = headersIPv6
	}
	lane := func(label uint64, down bool) *Lane {
		p := newPipe(&r.pool, derive(derive(r.seed, r.links), label))
		p.set(now, r.spec, down)
		return &Lane{relay: r, pipe: p, headers: headers, down: down}
	}
	return lane(1, false), lane(2, true)
}

// Set changes the spec of new links. Lane.Set brings an older one up to it.
func (r *Relay) Set(spec Spec) { r.spec = spec }

// Lane is one direction of a Relay's link.
type Lane struct {
	relay   *Relay
	pipe    *pipe
	headers int
	down    bool
}

// Set gives the lane its relay's present spec, as Link.Set does.
func (l *Lane) Set(now time.Duration) { l.pipe.set(now, l.relay.spec, l.down) }

// Send puts a copy of data on the lane, and returns its size with IP and UDP headers.
func (l *Lane) Send(now time.Duration, data []byte) int {
	if r := l.relay; r.pool.lent < r.memory {
		l.pipe.send(now, r.pool.get(data, l.headers))
	}
	return len(data) + l.headers
}

// Deliver hands over each datagram that has arrived by now, whose data lasts
// until to returns. It returns when to call it next, unless a Send comes first.
func (l *Lane) Deliver(now time.Duration, to func(data []byte)) time.Duration {
	for p := l.pipe.receive(now); p != nil; p = l.pipe.receive(now) {
		to(p.data)
		l.relay.pool.put(p)
	}
	return l.pipe.next()
}
