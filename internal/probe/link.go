package probe

import (
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/netsim"
)

const (
	// MaxLinkLength is the longest that Link pings, in virtual time.
	MaxLinkLength = time.Hour

	// linkPings measures a loss of 5% with a standard error of 0.1%.
	linkPings  = 40_000
	pilotPings = 100
	headers    = 20 + 8 // IPv4 and UDP
)

// Options say how to measure a link.
type Options struct {
	Seed uint64
	// Length is for how long to ping, up to MaxLinkLength. By default there are
	// 40,000 pings, or each of a ping file's once.
	Length time.Duration
	// Progress, if set, is told now and then what share of the pings has been sent.
	Progress func(share float64)
}

// count is how many pings to send, gap apart.
func (o Options) count(gap time.Duration, usual int) int {
	if o.Length > 0 {
		return max(1, int(o.Length/gap))
	}
	return usual
}

// Link measures a simulated link in virtual time.
func Link(spec netsim.Spec, o Options) Report {
	// A link that answers nothing has no bandwidth to find, and the pings report its loss.
	p := simulate(spec, o.Seed)
	b, _ := p.bandwidth(survey{trains: 200, length: 2 * time.Second, ceiling: 1e12})
	if spec.Ping == nil {
		r := pingLink(spec, o, b, linkPings)
		p.describe(&r)
		return r
	}
	replay, gap := simulate(spec, o.Seed), spec.Ping.Interval()
	replay.progress = o.Progress
	pings, _ := replay.ping(o.count(gap, spec.Ping.Len()), gap, 2*time.Hour)
	r := summarise(pings, b)
	r.Spec, r.Plain, r.Notes = spec.String(), p.fit(r).String(), spec.Notes()
	return r
}

// pingLink spaces its pings by six deviations of a pilot's, as closer ones share their jitter.
// Where the link reorders they keep a game's pace, since a packet is then held until the next.
func pingLink(spec netsim.Spec, o Options, b bandwidth, usual int) Report {
	p := simulate(spec, o.Seed)
	gap := p.gap(b)
	if spec.Reorder == 0 && (spec.Back == nil || spec.Back.Reorder == 0) {
		pilot, _ := p.ping(pilotPings, max(gap, time.Second), p.patience)
		gap = max(gap, 6*oneWayJitter(summarise(pilot, b)))
	}
	p = simulate(spec, o.Seed)
	p.progress = o.Progress
	pings, _ := p.ping(o.count(gap, usual), gap, p.patience)
	r := summarise(pings, b)
	r.Notes = spec.Notes()
	return r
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
