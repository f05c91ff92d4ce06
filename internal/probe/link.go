package probe

import (
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/netsim"
)

const (
	// linkPings measures a loss of 5% with a standard error of 0.1%.
	linkPings  = 40_000
	pilotPings = 100
	headers    = 20 + 8 // IPv4 and UDP
)

// Link measures a simulated link in virtual time. If that replays a ping file, it
// sends each of the file's pings once.
func Link(spec netsim.Spec, seed uint64) Report {
	// A link that answers nothing has no bandwidth to find, and the pings report its loss.
	p := simulate(spec, seed)
	b, _ := p.bandwidth(survey{trains: 200, length: 2 * time.Second, ceiling: 1e12})
	if spec.Ping == nil {
		r := pingLink(spec, seed, b, linkPings)
		p.describe(&r)
		return r
	}
	pings, _ := simulate(spec, seed).ping(spec.Ping.Len(), spec.Ping.Interval(), 2*time.Hour)
	r := summarise(pings, b)
	r.Spec, r.Plain, r.Notes = spec.String(), p.fit(r).String(), spec.Ping.Notes()
	return r
}

// pingLink spaces its pings by six deviations of a pilot's, as closer ones share their jitter.
func pingLink(spec netsim.Spec, seed uint64, b bandwidth, count int) Report {
	p := simulate(spec, seed)
	pilot, _ := p.ping(pilotPings, max(p.gap(b), time.Second), p.patience)
	gap := max(p.gap(b), 6*oneWayJitter(summarise(pilot, b)))
	pings, _ := simulate(spec, seed).ping(count, gap, p.patience)
	return summarise(pings, b)
}

// simulated is a path over a link, to a host that answers at once.
type simulated struct {
	clock        time.Duration
	client, host *netsim.Socket
	echo         model.Echo
	seen         map[uint32]bool // a real transport drops duplicates too
}

func simulate(spec netsim.Spec, seed uint64) *prober {
	network := netsim.NewNetwork(seed)
	s := &simulated{
		client: network.Socket(netip.MustParseAddrPort("192.0.2.2:50000")),
		host:   network.Socket(netip.MustParseAddrPort("192.0.2.1:7777")),
		seen:   map[uint32]bool{},
	}
	network.Connect(s.client, s.host, spec)
	return &prober{path: s, overhead: headers, patience: 10 * time.Minute}
}

func (s *simulated) now() time.Duration { return s.clock }

func (s *simulated) send(packet []byte) {
	s.client.Write(s.host.Addr(), packet)
	s.client.Flush(s.clock)
}

// wait is exact over any stretch, as the host acts before the way down moves on.
func (s *simulated) wait(until time.Duration, receive func([]byte, time.Duration)) error {
	s.clock = until
	for batch := s.host.Read(until); len(batch) > 0; batch = s.host.Read(until) {
		for _, d := range batch {
			if p := model.ReadProbe(d.Data); !s.seen[p.ID] {
				s.seen[p.ID] = true
				s.echo.Answer(p, d.At, d.At, func(reply []byte) { s.host.Write(d.From, reply) })
				s.host.Flush(d.At)
			}
		}
	}
	for batch := s.client.Read(until); len(batch) > 0; batch = s.client.Read(until) {
		for _, d := range batch {
			receive(d.Data, d.At)
		}
	}
	return nil
}
