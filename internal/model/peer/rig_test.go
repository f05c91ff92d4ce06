package peer_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/peer"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/plain"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

var models = []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback, sametick.Owners}

const (
	beat       = 4 * time.Millisecond
	lobbyDelay = 40 * time.Millisecond
)

// rig is a match among machines, with a lobby. It checks every View as it goes.
type rig struct {
	t       *testing.T
	game    sametick.Game[tally, input]
	host    session.HostConfig
	random  *rand.Rand
	network *netsim.Network
	now     time.Duration

	machines  []*machine
	endpoints uint16
	doors     map[doorKey]*door
	links     []link
	apart     func(a, b *machine) bool // nothing passes between them

	reign     peer.Reign
	lobbyDown bool
	left      []string        // accounts that the lobby knows to have gone
	marks     map[uint32]mark // as anyone has been shown them
	quiet     bool            // the players have stopped
}

type doorKey struct {
	account string
	epoch   uint64
}

type link struct {
	*netsim.Link
	a, b *machine
}

// machine is one player's, and their peer.Network.
type machine struct {
	*peer.Node
	rig     *rig
	account string
	spec    netsim.Spec
	view    *tally
	err     error

	joined, frozen, idle, lobbyless, unchecked bool

	heard    peer.Reign
	heardAt  time.Duration
	petition peer.Petition
	askedAt  time.Duration

	marked, sent, ran uint32
	predicted         map[uint64]bool // by id: whether it has met its fate
	input             input
}

func newRig(t *testing.T, m sametick.Model, seed uint64, options ...func(*rig)) *rig {
	r := &rig{
		t: t, game: game, random: rand.New(rand.NewPCG(seed, 0)), network: netsim.NewNetwork(seed),
		doors: map[doorKey]*door{}, marks: map[uint32]mark{}, reign: peer.Reign{Epoch: 1, Host: "1"},
		apart: func(_, _ *machine) bool { return false },
		host:  sessiontest.HostConfig(t, &game, seed),
	}
	r.host.Sync, r.host.Migration.On = m, true
	for _, option := range options {
		option(r)
	}
	return r
}

func (r *rig) must(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

// start adds a machine for each link, and returns all once the match has settled.
func (r *rig) start(links ...string) []*machine {
	r.t.Helper()
	for _, link := range links {
		m := r.add(strconv.Itoa(len(r.machines)+1), link)
		r.until("joining", 10*time.Second, func() bool { return m.joined })
	}
	r.run(4 * time.Second)
	return r.machines
}

func (r *rig) add(account, link string) *machine {
	r.t.Helper()
	spec, err := netsim.Parse(link)
	r.must(err)
	rules, err := model.Bind(&r.game)
	r.must(err)
	m := &machine{rig: r, account: account, spec: spec, heard: r.reign, predicted: map[uint64]bool{}}
	host, places := r.host, map[string]session.Place{}
	host.Rules = rules
	m.Node, err = peer.New(peer.Config{
		Account: account, Network: network{m}, Host: host, Client: session.ClientConfig{Rules: rules, Hello: model.Hello{Key: account}},
		Usher: func(account string) (session.Place, error) {
			if slices.Contains(r.left, account) {
				return nil, errors.New("they have left")
			}
			if places[account] == nil {
				places[account] = place(account)
			}
			return places[account], nil
		},
	})
	r.must(err)
	m.view, r.machines = state.As[tally](m.Client().View().Root()), append(r.machines, m)
	return m
}

type place string

func (p place) Identity() sametick.Identity { return sametick.Identity{Account: string(p)} }
func (place) Held() bool                    { return true }
func (place) Take(state.Player)             {}
func (place) Vacate()                       {}

// named returns the newest machine of an account.
func (r *rig) named(account string) *machine {
	for _, m := range slices.Backward(r.machines) {
		if m.account == account {
			return m
		}
	}
	return nil
}

func (r *rig) ruler() *machine { return r.named(r.reign.Host) }

func (r *rig) run(d time.Duration) {
	r.t.Helper()
	for end := r.now + d; r.now < end; {
		r.now += beat
		for i, m := range r.machines {
			m.tendLobby()
			if !m.frozen {
				if m.Tend(r.now); (int(r.now/beat)+i)%4 == 0 {
					m.frame()
				}
			}
		}
	}
}

func (r *rig) until(what string, limit time.Duration, done func() bool) {
	r.t.Helper()
	start := r.now
	for ; !done(); r.run(beat) {
		if r.now-start > limit {
			r.t.Fatalf("%s took over %v", what, limit)
		}
	}
}

func (m *machine) frame() {
	r, c := m.rig, m.Client()
	switch {
	case m.err != nil:
		return
	case !m.joined:
		if m.joined, m.err = c.Join(r.now); m.joined {
			m.sent, m.ran = m.view.Counted[c.Player()], m.view.Counted[c.Player()]
		}
		return
	case m.idle:
		c.Idle(r.now)
		return
	}
	if m.input = (input{}); !r.quiet {
		m.input = input{Move: int8(r.random.IntN(3)), Tap: r.random.IntN(10) == 0}
		if r.random.IntN(8) == 0 && !c.Suspended() {
			m.send(count{})
		}
	}
	m.err = c.Update(r.now, state.RefTo(&m.input))
	if m.check(); m.err != nil {
		m.Close() // as a game does
	}
}

func (m *machine) send(c count) {
	if c.Number = m.sent + 1; m.view.Counts.Send(c) == nil {
		m.sent++
	}
}

// check holds a View to the promises of events and commands.
func (m *machine) check() {
	r := m.rig
	if m.unchecked {
		return
	}
	for e := range m.view.Marks.All() {
		if was, shown := r.marks[e.Value.Number]; shown && was != e.Value || m.marked != 0 && e.Value.Number != m.marked+1 {
			r.t.Fatalf("at %v, %s was shown %+v after number %d; another was shown %+v", r.now, m.account, e, m.marked, was)
		}
		m.marked, r.marks[e.Value.Number] = e.Value.Number, e.Value
	}
	for e := range m.view.Taps.All() {
		if settled, shown := m.predicted[e.ID]; settled || shown == e.First {
			r.t.Fatalf("at %v, %s was shown %+v again, or with no prediction", r.now, m.account, e)
		}
		m.predicted[e.ID] = e.Status != sametick.Predicted
	}
	for c := range m.view.Counts.Sent() {
		if c.Status == sametick.CommandRan {
			if m.ran++; c.Value.Number != m.ran {
				r.t.Fatalf("at %v, %s was told that command %d ran after %d", r.now, m.account, c.Value.Number, m.ran-1)
			}
		}
	}
}

// settle lets the match come to rest, and checks that these players have everything, and that nothing was run twice.
func (r *rig) settle(players ...*machine) {
	r.t.Helper()
	r.quiet = true
	r.run(6 * time.Second)
	r.quiet = false
	if r.ruler().Host() == nil {
		r.t.Fatalf("nobody hosts in %+v: %v", r.reign, r.ruler().err)
	}
	truth := state.As[tally](r.ruler().Host().World().Root())
	for _, m := range players {
		r.must(m.err)
		if counted := truth.Counted[m.Client().Player()]; m.marked != truth.Marked || m.view.Marked != truth.Marked || m.ran != m.sent || counted != m.sent || m.sent == 0 {
			r.t.Fatalf("%s was shown %d of %d events; of its %d commands, %d ran and it knows of %d; it follows %+v in %+v, with %+v",
				m.account, m.marked, truth.Marked, m.sent, counted, m.ran, m.Reign(), r.reign, m.Client().Stats())
		}
		for id, settled := range m.predicted {
			if !settled {
				r.t.Fatalf("%s never learnt the fate of event %d", m.account, id)
			}
		}
	}
	for _, m := range r.machines {
		if m.Host() != nil && !m.frozen && m != r.ruler() {
			r.t.Fatalf("%s hosts beside %s", m.account, r.reign.Host)
		}
	}
	if truth.Skipped != 0 {
		r.t.Fatalf("%d commands ran out of turn", truth.Skipped)
	}
}

func (r *rig) wantEpoch(epoch uint64) {
	if r.t.Helper(); r.reign.Epoch != epoch {
		r.t.Fatalf("the reign is %+v; want epoch %d", r.reign, epoch)
	}
}

func (m *machine) wantErr(target error) {
	if m.rig.t.Helper(); !errors.Is(m.err, target) {
		m.rig.t.Fatalf("%s ended with %v; want %v", m.account, m.err, target)
	}
}

func (m *machine) freeze(frozen bool) {
	m.frozen = frozen
	m.rig.rewire()
}

func (r *rig) part(apart func(a, b *machine) bool) {
	r.apart = apart
	r.rewire()
}

func (r *rig) heal() { r.part(func(_, _ *machine) bool { return false }) }

func (r *rig) cut(a, b *machine) bool { return a.frozen || b.frozen || r.apart(a, b) || r.apart(b, a) }

func (r *rig) rewire() {
	for _, l := range r.links {
		spec := l.a.spec
		if spec.Delay += l.b.spec.Delay; r.cut(l.a, l.b) {
			spec.Loss = 1
		}
		l.Set(r.now, spec)
	}
}

func (m *machine) tendLobby() {
	r := m.rig
	if m.frozen || m.lobbyless || r.lobbyDown {
		m.askedAt, m.heardAt = r.now, r.now
		return
	}
	if m.petition.Epoch != 0 && r.now-m.askedAt >= lobbyDelay {
		r.reign, _ = r.reign.Grant(m.account, m.petition)
		m.petition = peer.Petition{}
	}
	if m.heard.Epoch == r.reign.Epoch && m.heard.Serial == r.reign.Serial {
		m.heardAt = r.now
	} else if r.now-m.heardAt >= lobbyDelay {
		m.heard = r.reign
	}
}

// network implements peer.Network.
type network struct{ *machine }

func (n network) Reign() peer.Reign                    { return n.heard }
func (n network) Ask(p peer.Petition)                  { n.petition, n.askedAt = p, n.rig.now }
func (network) DialPeer(string, uint64) transport.Link { return nil }

func (n network) Listen(epoch uint64) peer.Listener {
	n.rig.endpoints++
	d := &door{Endpoint: plain.New(n.rig.network, n.rig.endpoints), owner: n.machine}
	n.rig.doors[doorKey{n.account, epoch}] = d
	return d
}

func (n network) Dial(account string, epoch uint64) transport.Link {
	n.rig.endpoints++
	return &call{Endpoint: plain.New(n.rig.network, n.rig.endpoints), from: n.machine, to: doorKey{account, epoch}, since: n.rig.now}
}

type door struct {
	*plain.Endpoint
	owner   *machine
	callers []string
	closed  bool
}

func (d *door) Account(p transport.Peer) string { return d.callers[p-1] }
func (d *door) Close()                          { d.closed = true }

// call opens once the lobby has carried its signals, and gives up as a transport does.
type call struct {
	*plain.Endpoint
	from  *machine
	to    doorKey
	since time.Duration
	door  *door
	over  bool
}

func (c *call) Poll(now time.Duration) []transport.Event {
	r := c.from.rig
	d := r.doors[c.to]
	switch {
	case c.over:
		return nil
	case c.door != nil && !c.door.closed && !r.cut(c.from, c.door.owner):
		c.since = now
	case now-c.since > 5*time.Second:
		c.over = true
		return []transport.Event{{Kind: transport.Closed, Peer: 1, At: now, Err: transport.ErrTimedOut}}
	case c.door == nil && d != nil && !d.closed && now-c.since >= 4*lobbyDelay && !r.lobbyDown && !r.cut(c.from, d.owner):
		c.door, d.callers = d, append(d.callers, c.from.account)
		r.links = append(r.links, link{plain.Connect(r.network, c.Endpoint, d.Endpoint, netsim.Spec{}), c.from, d.owner})
		r.rewire()
	}
	return c.Endpoint.Poll(now)
}
