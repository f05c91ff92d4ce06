package lab

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/peer"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// tcpRetry is the least that a lost segment costs, beside its round trip.
const tcpRetry = 200 * time.Millisecond

var errNoPlace = errors.New("the match has no such player")

// lobby issues the epochs of a match that players host. Its traffic is not simulated
// packet by packet: a message takes its player's delay, and longer each time that it is lost.
type lobby struct {
	match  *match
	random *rand.Rand
	reign  peer.Reign
	down   bool
	places map[string]*place
	doors  map[doorKey]*door
	asking []*lobbyLine
}

// place implements session.Place.
type place struct {
	player *player
}

func (p *place) Identity() sametick.Identity {
	return sametick.Identity{Account: p.player.account, Name: p.player.who.Name, Team: p.player.who.Team}
}
func (*place) Held() bool        { return true }
func (*place) Take(state.Player) {}
func (*place) Vacate()           {}

// lobbyLine is one player's peer.Network.
type lobbyLine struct {
	player   *player
	heard    peer.Reign
	news     []news // in order
	petition peer.Petition
	arrives  time.Duration
}

type news struct {
	reign peer.Reign
	at    time.Duration
}

// enrol gives a player a place. The first hosts.
func (l *lobby) enrol(p *player) {
	if m := p.match; l.match == nil {
		*l = lobby{
			match: m, random: rand.New(rand.NewPCG(m.seed, 0)), reign: peer.Reign{Epoch: 1, Host: p.account},
			places: map[string]*place{}, doors: map[doorKey]*door{},
		}
	}
	l.places[p.account], p.line = &place{player: p}, lobbyLine{player: p, heard: l.reign}
}

func (l *lobby) usher(account string) (session.Place, error) {
	if p := l.places[account]; p != nil {
		return p, nil
	}
	return nil, errNoPlace
}

type doorKey struct {
	account string
	epoch   uint64
}

// door returns an account's in an epoch, which has yet to close.
func (l *lobby) door(account string, epoch uint64) *door {
	key := doorKey{account, epoch}
	if d := l.doors[key]; d == nil || d.closed {
		l.doors[key], _ = l.match.openDoor(len(l.places)) // its random numbers cannot fail
	}
	return l.doors[key]
}

// tend answers the petitions that have arrived, in the order that they did.
func (l *lobby) tend() {
	now := l.match.now
	slices.SortStableFunc(l.asking, func(a, b *lobbyLine) int { return cmp.Compare(a.arrives, b.arrives) })
	l.asking = slices.DeleteFunc(l.asking, func(line *lobbyLine) bool {
		if line.cut() {
			line.arrives = now + line.trip()
		}
		if line.cut() || now < line.arrives {
			return false
		}
		var granted bool
		l.reign, granted = l.reign.Grant(line.player.account, line.petition)
		for i := 0; granted && i < len(l.match.players); i++ {
			to := &l.match.players[i].line
			to.news = append(to.news, news{l.reign, line.arrives + to.trip()})
		}
		return true
	})
}

func (l *lobbyLine) spec() netsim.Spec {
	m := l.player.match
	if own, ok := m.links.own[l.player.number]; ok {
		return own
	}
	return m.weather.spec
}

func (l *lobbyLine) cut() bool {
	m := l.player.match
	return l.player.frozen || m.weather.down || m.lobby.down || l.spec().Loss >= 1
}

// trip draws the time that a message takes, one way.
func (l *lobbyLine) trip() time.Duration {
	spec := l.spec()
	trip := spec.Trip() / 2
	for tries := 0; tries < 8 && l.player.match.lobby.random.Float64() < spec.Loss; tries++ {
		trip += tcpRetry + spec.Trip()
	}
	return trip
}

// Reign implements peer.Network.
func (l *lobbyLine) Reign() peer.Reign {
	m := l.player.match
	for m.lobby.tend(); len(l.news) > 0 && l.news[0].at <= m.now && !l.cut(); l.news = l.news[1:] {
		l.heard = l.news[0].reign
	}
	return l.heard
}

// Ask implements peer.Network.
func (l *lobbyLine) Ask(p peer.Petition) {
	lobby := &l.player.match.lobby
	lobby.tend()
	if lobby.asking = slices.DeleteFunc(lobby.asking, func(other *lobbyLine) bool { return other == l }); p.Epoch != 0 {
		l.petition, l.arrives, lobby.asking = p, lobby.match.now+l.trip(), append(lobby.asking, l)
	}
}

// Listen implements peer.Network.
func (l *lobbyLine) Listen(epoch uint64) peer.Listener {
	m := l.player.match
	return listener{m.lobby.door(l.player.account, epoch), m}
}

// Dial implements peer.Network.
func (l *lobbyLine) Dial(account string, epoch uint64) transport.Link {
	p, m := l.player, l.player.match
	return m.path(p.number, m.lobby.places[account].player.number).dial(p.number, m.lobby.door(account, epoch))
}

// DialPeer implements peer.Network.
func (l *lobbyLine) DialPeer(account string, _ uint64) transport.Link {
	return l.player.dialPeer(l.player.match.lobby.places[account].player)
}

// listener implements peer.Listener.
type listener struct {
	*door
	match *match
}

func (l listener) Account(from transport.Peer) string {
	if number := l.callers[l.Remote(from)]; number > 0 {
		return l.match.players[number-1].account
	}
	return ""
}

func (l listener) Close() {
	l.closed = true
	l.Server.Close(l.match.now)
}

// crown starts the first host, which is the first player's.
func (m *match) crown() error {
	first := m.players[0]
	first.tend()
	return first.node.Err()
}

// tend runs a player's Node, and notes whether it hosts.
func (p *player) tend() {
	m := p.match
	p.tendAt = p.node.Tend(m.now)
	switch host, ruled := p.node.Host(), slices.Contains(m.rulers, p); {
	case host != nil && !ruled:
		m.rulers = append(m.rulers, p)
		if p.node.Reign().Epoch == m.lobby.reign.Epoch {
			m.succeed(host)
		}
	case host == nil && ruled:
		m.rulers = slices.DeleteFunc(m.rulers, func(other *player) bool { return other == p })
	}
}

// nextRuler returns the player whose host is due next, or nil for a dedicated one, and when.
func (m *match) nextRuler() (next *player, at time.Duration) {
	if m.topology == Dedicated {
		return nil, m.nextTick
	}
	at = math.MaxInt64
	for _, p := range m.rulers {
		if !p.frozen && p.tendAt < at {
			next, at = p, p.tendAt
		}
	}
	return next, at
}
