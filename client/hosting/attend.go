package hosting

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/internal/seam"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/transport/rtc"
)

const (
	// arrivalTimeout bounds the first request, with its retries.
	arrivalTimeout = 15 * time.Second
	// hostTimeout is well past the time in which a lobby that works finds a host or gives up.
	hostTimeout = 40 * time.Second
)

var errNoHost = fmt.Errorf("%w: the lobby has named no host", client.ErrTimedOut)

// attend implements seam.Attend.
func (t terms) attend(ctx context.Context, v seam.Visit) (seam.Peer, error) {
	l := &line{lobby: v.Lobby, token: v.Token, match: v.Match, news: make(chan struct{}, 1), heard: map[string]int64{}, outbox: newOutbox()}
	arrival := encode(api.Arrival{Match: v.Match, Nonce: rand.Text()})
	arriving, cancel := context.WithTimeout(ctx, arrivalTimeout)
	defer cancel()
	if err := insist(arriving, func() error { return l.ask(arriving, api.Attend, arrival) }); err != nil {
		v.Lobby.Close()
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	first := l.latest()
	l.visit, v.RelayOnly = first.Visit, v.RelayOnly || first.RelayOnly

	m := newMachine(v, l, t.log.With("match", v.Match))
	cfg, err := t.config(*first)
	if v.RelayOnly && m.verdict(first) == nil && !slices.ContainsFunc(first.Servers, relays) {
		err = fmt.Errorf("%w: RelayOnly needs a TURN server, and the lobby has none", client.ErrInvalid)
	}
	if err == nil {
		err = m.awaitHost(ctx)
	}
	if err == nil {
		err = m.start(cfg)
	}
	if err != nil {
		go m.depart(api.Report{Withdraw: true})
		m.Wait()
		return nil, err
	}
	return m, nil
}

func relays(s api.ICEServer) bool {
	return slices.ContainsFunc(s.URLs, func(url string) bool { return strings.HasPrefix(url, "turn") })
}

// awaitHost offers to be the first if there is none. A player who hosted in an
// earlier visit has lost the State, and waits for an heir to take over.
func (m *machine) awaitHost(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, hostTimeout, errNoHost)
	defer cancel()
	for offered := false; ; {
		b := m.line.latest()
		switch r := b.Reign; {
		case m.verdict(b) != nil:
			return m.verdict(b)
		case r.Epoch > 0 && (r.Host != m.Account || r.Visit == m.line.visit):
			return nil
		case r.Epoch == 0 && !offered:
			offered = true
			m.line.tell(api.Report{Fitness: m.measure(ctx, b)})
		}
		select {
		case <-m.line.news:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// verdict says why the lobby would have this visit end, if it would.
func (m *machine) verdict(b *api.Briefing) error {
	switch {
	case slices.ContainsFunc(b.Order.Places, func(p api.Place) bool { return p.Number == b.Place && p.Banned }):
		return fmt.Errorf("%w: the lobby keeps this account out of the game", client.ErrBanned)
	case b.Over && b.Notice == "":
		return client.ErrEnded
	case b.Over:
		return fmt.Errorf("%w: %w: %s", client.ErrClosed, client.ErrNoMatch, b.Notice)
	case slices.ContainsFunc(b.Order.Places, func(p api.Place) bool { return p.Number == b.Place && p.Left }):
		return fmt.Errorf("%w: %w", client.ErrKicked, errLeft)
	case b.Visit != m.line.visit:
		return client.ErrReplaced
	}
	return nil
}

func (l *line) servers() (servers []rtc.Server) {
	for _, s := range l.latest().Servers {
		servers = append(servers, rtc.Server(s))
	}
	return servers
}

// onOneMachine reports that only this machine can reach the lobby and its relays, and so the other players are here too.
func onOneMachine(lobby []string, b *api.Briefing) bool {
	urls := slices.Clone(lobby)
	for _, s := range b.Servers {
		for _, text := range s.URLs {
			urls = append(urls, strings.Replace(text, ":", "://", 1))
		}
	}
	return !b.Exposed && !slices.ContainsFunc(urls, func(text string) bool {
		u, err := url.Parse(text)
		if err != nil {
			return true
		}
		addr, _ := netip.ParseAddr(u.Hostname())
		return !addr.IsLoopback() && u.Hostname() != "localhost"
	})
}
