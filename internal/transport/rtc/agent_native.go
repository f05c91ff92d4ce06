//go:build !js

package rtc

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/stun/v4"

	"github.com/sametick/sametick/internal/transport/mailbox"
)

const inBrowser = false

const (
	// Each pair of candidates is checked at most maxChecks times.
	checkInterval = 100 * time.Millisecond
	maxChecks     = 30
	// maxRemotes bounds the other side's addresses, with those that its checks come from.
	maxRemotes = 3 * maxCandidates
	// relayPatience is how long a relayed pair waits for a better one before it is
	// final. That delays nothing, as packets meanwhile take the best that works.
	relayPatience = maxChecks * checkInterval
	// strangerPatience lets a signal tell whether an unknown address is a relay's.
	strangerPatience = 2 * minRepeat
)

var silent = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}

// agent is a link's ICE agent, and the goroutines that move packets over it.
type agent struct {
	link    *link
	ice     *ice.Agent
	carrier carrier
	working sync.WaitGroup // goroutines that end once ice is closed
	sending sync.WaitGroup // the one that must end before

	queue   mailbox.Queue
	flushed chan struct{}

	routes routes
	relays relays
}

// prepare starts to gather candidates, and describes this side. The offer is nil
// on the side that makes it.
func (a *agent) prepare(servers []Server, relayOnly bool, offer *description) error {
	var mine description
	cert, err := certificate()
	if err != nil {
		return err
	}
	if a.ice, err = ice.NewAgentWithOptions(a.options(servers)...); err != nil {
		return err
	}
	if mine.ufrag, mine.password, err = a.ice.GetLocalUserCredentials(); err != nil {
		return err
	}
	if offer != nil && !offer.browser {
		if a.carrier, mine.token, err = newNetcodeServer(a.link); err != nil {
			return err
		}
	}
	mine.fingerprint = fingerprint(cert.Certificate[0])
	a.link.described <- mine
	for _, server := range servers {
		a.gatherRelay(server)
	}
	if relayOnly {
		return nil
	}
	if err := a.ice.OnCandidate(a.gathered); err != nil {
		return err
	}
	return a.ice.GatherCandidates()
}

func (a *agent) options(servers []Server) []ice.AgentOption {
	cfg := &a.link.x.cfg
	reachable := func(ip net.IP) bool {
		addr, _ := netip.AddrFromSlice(ip)
		return cfg.reachable(addr)
	}
	var remotes atomic.Int64
	options := []ice.AgentOption{
		ice.WithLoggerFactory(silent),
		ice.WithMulticastDNSMode(ice.MulticastDNSModeDisabled),
		ice.WithNetworkTypes([]ice.NetworkType{ice.NetworkTypeUDP4, ice.NetworkTypeUDP6}),
		ice.WithCandidateTypes([]ice.CandidateType{ice.CandidateTypeHost, ice.CandidateTypeServerReflexive}),
		ice.WithRemoteIPFilter(func(ip net.IP) bool { return reachable(ip) && remotes.Add(1) <= maxRemotes }),
		ice.WithCheckInterval(checkInterval),
		ice.WithMaxBindingRequests(maxChecks),
		ice.WithSrflxAcceptanceMinWait(checkInterval),
		ice.WithPrflxAcceptanceMinWait(strangerPatience),
		ice.WithRelayAcceptanceMinWait(relayPatience),
	}
	if cfg.Loopback {
		return append(options, ice.WithIncludeLoopback(), ice.WithIPFilter(reachable))
	}
	return append(options, ice.WithUrls(stunServers(servers)))
}

// stunServers lists each address once. A TURN server answers STUN too.
func stunServers(servers []Server) (list []*stun.URI) {
	seen := map[stun.URI]bool{}
	for _, server := range servers {
		for _, uri := range server.uris() {
			plain := stun.URI{Scheme: stun.SchemeTypeSTUN, Host: uri.Host, Port: uri.Port, Proto: stun.ProtoTypeUDP}
			if uri.Proto == stun.ProtoTypeUDP && !uri.IsSecure() && !seen[plain] {
				list, seen[plain] = append(list, &plain), true
			}
		}
	}
	return list
}

// uris leaves out the malformed.
func (s Server) uris() (list []*stun.URI) {
	for _, url := range s.URLs {
		if uri, err := stun.ParseURI(url); err == nil {
			list = append(list, uri)
		}
	}
	return list
}

func addressOf(c ice.Candidate) netip.AddrPort {
	ip, _ := netip.ParseAddr(c.Address())
	return netip.AddrPortFrom(ip.Unmap(), uint16(c.Port()))
}

func (a *agent) gathered(c ice.Candidate) {
	switch {
	case c == nil:
	case c.Type() == ice.CandidateTypeHost:
		a.link.find(candidate{viaHost, addressOf(c)})
	case c.Type() == ice.CandidateTypeServerReflexive:
		a.link.find(candidate{viaNAT, addressOf(c)})
	}
}

// try starts to check one of the other side's candidates.
func (a *agent) try(c candidate) {
	remote, err := ice.UnmarshalCandidate(c.attribute())
	if err != nil {
		return
	}
	a.routes.note(remote, c.route)
	_ = a.ice.AddRemoteCandidate(remote) // fails only for a name
	// pion takes it in on another goroutine, and does not say when.
	for began := time.Now(); time.Since(began) < checkInterval; time.Sleep(time.Millisecond / 4) {
		taken, err := a.ice.GetRemoteCandidates()
		if err != nil || slices.ContainsFunc(taken, func(t ice.Candidate) bool { return t.Type() == remote.Type() && addressOf(t) == c.addr }) {
			break
		}
	}
	a.routes.know(c.addr)
}

// connect starts the checks, and then the handshake.
func (a *agent) connect(theirs description) {
	start := a.ice.StartAccept
	if a.link.offers() {
		start = a.ice.StartDial
	}
	conn, err := start(theirs.ufrag, theirs.password)
	switch {
	case err != nil:
	case theirs.browser:
		a.carrier = &dataChannel{link: a.link, fingerprint: theirs.fingerprint}
	case a.link.offers():
		a.carrier, err = newNetcodeClient(a.link, theirs.token)
	}
	if err != nil {
		a.link.end(err)
		return
	}
	works := make(chan struct{})
	a.working.Go(func() { a.watch(works) })
	a.sending.Go(func() {
		select {
		case <-works:
			a.carry(conn)
		case <-a.link.ctx.Done():
		}
	})
}

// shut frees everything, once the last packets have left or closeTimeout has passed.
func (a *agent) shut() {
	if a.ice == nil {
		return
	}
	abort := time.AfterFunc(closeTimeout, func() { _ = a.ice.Close() })
	a.sending.Wait()
	abort.Stop()
	a.relays.release(netip.AddrPort{})
	_ = a.ice.GracefulClose()
	a.working.Wait()
}

func (a *agent) attach(l *link) { a.link, a.flushed = l, make(chan struct{}, 1) }
