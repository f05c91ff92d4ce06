package owners

import (
	"cmp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/plain"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

const frame = time.Second / 60

// rig is a host and its clients in virtual time.
type rig struct {
	testing.TB
	game      *game
	network   *netsim.Network
	door      *plain.Endpoint
	host      *Host
	state     *yard
	seats     []*seat
	now, due  time.Duration
	ports     uint16
	discarded map[string]int
	// ends are the links between players that one of them has yet to ask for, and wires all of those links.
	ends     map[[2]string]transport.Link
	wires    []*netsim.Link
	wireSpec string
	// sent and took count the host's events, and sums what it has seen each row take.
	sent, took map[int64]int
	sums       map[sametick.Entity]int64
}

// seat is one client of a rig.
type seat struct {
	*session.Client
	side           *Client
	rig            *rig
	view           *yard
	spec           string
	link           *netsim.Link
	input, handed  pad
	pace           time.Duration // between frames, if not the usual
	next           time.Duration
	joined         bool
	err            error
	frozen, idling bool
	trusting       bool // its idea of what it decides is not checked
	wrap           func(*Client) session.Side
	events         []sametick.Event[blow]
}

type option = func(*session.HostConfig)

func meshed(cfg *session.HostConfig) { cfg.Mesh = true }

func hooked(h sametick.Hooks[yard]) option {
	return func(cfg *session.HostConfig) { cfg.Hooks = model.BindHooks(h) }
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t testing.TB, g *game, seed uint64, options ...option) *rig {
	r := &rig{
		TB: t, game: g, network: netsim.NewNetwork(seed), discarded: map[string]int{}, ends: map[[2]string]transport.Link{},
		wireSpec: "delay=10ms", sent: map[int64]int{}, took: map[int64]int{}, sums: map[sametick.Entity]int64{},
	}
	r.door = plain.New(r.network, 0)
	cfg := sessiontest.HostConfig(t, g, 0)
	cfg.Endpoint, cfg.Recorder, cfg.Discarded = r.door, ledger{rig: r}, r.discard
	for _, f := range options {
		f(&cfg)
	}
	var err error
	r.host, err = NewHost(cfg)
	must(t, err)
	r.state = state.As[yard](r.host.World().Root())
	return r
}

func (r *rig) discard(field string) { r.discarded[field]++ }

// ledger notes the events that pass through the host.
type ledger struct {
	model.NoRecorder
	rig *rig
}

func (l ledger) AfterTick(*state.World) {
	r := l.rig
	if r.sent == nil {
		return
	}
	for e := range r.state.Sent.All() {
		r.sent[e.Value.N]++
	}
	for e := range r.state.Took.All() {
		r.took[e.Value.N]++
		r.sums[e.Source] += e.Value.N
	}
}

func (r *rig) parse(spec string) netsim.Spec { return sessiontest.Link(r, spec) }

func (r *rig) port() *plain.Endpoint {
	r.ports++
	return plain.New(r.network, r.ports)
}

// dial starts a client, with a pass if there is one.
func (r *rig) dial(spec, pass string) *seat {
	s := &seat{rig: r, spec: spec, next: r.now + time.Duration(1+3*len(r.seats))*time.Millisecond}
	hello := model.Hello{Key: "key " + strconv.Itoa(len(r.seats)), Pass: pass}
	me := cmp.Or(pass, hello.People()[0].Account)
	cfg := session.ClientConfig{Rules: sessiontest.Rules(r, r.game), Hello: hello, Discarded: r.discard}
	cfg.Dial = func() transport.Link {
		end := r.port()
		s.link = plain.Connect(r.network, end, r.door, r.parse(s.spec))
		return end
	}
	cfg.DialPeer = func(other string) transport.Link {
		if end := r.ends[[2]string{me, other}]; end != nil {
			delete(r.ends, [2]string{me, other})
			return end
		}
		near, far := r.port(), r.port()
		r.wires, r.ends[[2]string{other, me}] = append(r.wires, plain.Connect(r.network, near, far, r.parse(r.wireSpec))), far
		return near
	}
	var err error
	s.Client, err = session.NewClient(cfg, func(c *session.Client) (session.Side, error) {
		if s.side = NewClient(c); s.wrap != nil {
			return s.wrap(s.side), nil
		}
		return s.side, nil
	})
	must(r, err)
	s.view, r.seats = state.As[yard](s.View().Root()), append(r.seats, s)
	return s
}

func (r *rig) join(spec string) *seat { return r.await(r.dial(spec, "")) }

func (r *rig) await(s *seat) *seat {
	r.Helper()
	r.until("joining", func() bool { return s.joined })
	r.run(time.Second)
	return s
}

func (s *seat) setLink(spec string) {
	s.spec = spec
	s.link.Set(s.rig.now, s.rig.parse(spec))
}

func (r *rig) setWires(spec string) {
	r.wireSpec = spec
	for _, wire := range r.wires {
		wire.Set(r.now, r.parse(spec))
	}
}

func (r *rig) run(length time.Duration) {
	r.Helper()
	for end := r.now + length; r.now < end; {
		r.advance()
	}
}

// until returns how long it took.
func (r *rig) until(what string, done func() bool) time.Duration {
	r.Helper()
	start := r.now
	for ; !done(); r.advance() {
		if r.now > start+20*time.Second {
			r.Fatalf("%s did not happen (the last client's error: %v)", what, r.seats[len(r.seats)-1].err)
		}
	}
	return r.now - start
}

// advance runs whichever is next: a frame, or the host's tick.
func (r *rig) advance() {
	if len(r.seats) > 0 {
		if s := slices.MinFunc(r.seats, func(a, b *seat) int { return cmp.Compare(a.next, b.next) }); s.next < r.due {
			r.now, s.next = s.next, s.next+cmp.Or(s.pace, frame)
			s.frame()
			return
		}
	}
	r.now, r.due = r.due, r.due+r.host.Interval()
	if err := r.host.Tick(r.now); err != nil {
		r.Fatal(err)
	}
}

func (s *seat) frame() {
	switch now := s.rig.now; {
	case s.err != nil || s.frozen:
	case s.idling:
		s.Idle(now)
	case !s.joined:
		s.joined, s.err = s.Join(now)
	default:
		s.handed, s.input.Do = s.input, false
		if s.err = s.Update(now, state.RefTo(&s.handed)); s.rig.sent != nil {
			s.events = slices.AppendSeq(slices.AppendSeq(s.events, s.view.Sent.All()), s.view.Took.All())
		}
		s.checkAuthority()
	}
}

// checkAuthority fails if the client decides a row that the host has given to
// another, unless word that it has been seized is still on its way.
func (s *seat) checkAuthority() {
	h, c := s.rig.host, s.side
	if g := h.present(s.Player()); s.err != nil || s.trusting || g == nil || g.term != c.term || g.Leaving != 0 || s.replaced() {
		return
	}
	for r := range c.rows {
		if theirs := h.find(r.id); c.decides(r) && theirs != nil && theirs.decider() != s.Player() {
			s.rig.Fatalf("at %v player %d decides %v, and the host has player %d do so", s.rig.now, s.Player(), r.id, theirs.decider())
		}
	}
}

// replaced reports that a later client has the same pass.
func (s *seat) replaced() bool {
	pass, later := s.Config.Hello.Pass, s.rig.seats[slices.Index(s.rig.seats, s)+1:]
	return pass != "" && slices.ContainsFunc(later, func(o *seat) bool { return o.Config.Hello.Pass == pass })
}

func (s *seat) me() sametick.Player { return sametick.Player(s.Player()) }

// do gives an act for the next frame.
func (s *seat) do(a act, target sametick.Entity) {
	s.input.Do, s.input.Act, s.input.Target = true, a, target
}

func (s *seat) pawn(in *yard) *pawn {
	_, p := in.Pawns.OwnedBy(s.me())
	return p
}

func (s *seat) id() sametick.Entity {
	id, _ := s.rig.state.Pawns.OwnedBy(s.me())
	return id
}

func (r *rig) boxes() (ids []sametick.Entity) {
	for id := range r.state.Boxes.All() {
		ids = append(ids, id)
	}
	return ids
}

// settle lets everything come to rest, and checks that all who play agree with
// the host: on boxes that nobody owns, to the last bit.
func (r *rig) settle() {
	r.Helper()
	for _, s := range r.seats {
		s.input.Move = 0
	}
	r.run(4 * time.Second)
	for _, s := range r.seats {
		if s.err == nil && !s.frozen {
			s.checkView()
			s.checkEvents()
		}
	}
}

func (s *seat) checkView() {
	r := s.rig
	r.Helper()
	if s.view.Orders != r.state.Orders || s.view.Map != r.state.Map || s.view.Deck != 0 || !slices.Equal(s.view.Level, r.state.Level) {
		r.Errorf("player %d has other globals", s.me())
	}
	for i, store := range r.host.World().Tables[:4] {
		seen := s.View().Tables[i]
		if len(seen.Meta()) != len(store.Meta()) {
			r.Fatalf("player %d has %d %s, and the host %d", s.me(), len(seen.Meta()), store.Name, len(store.Meta()))
		}
		for j, m := range store.Meta() {
			form, _ := r.host.Shows(s.Player(), store, j)
			mine := r.host.find(m.ID).decider() == s.Player()
			if mine {
				form &^= state.Exact
			}
			want, got := store.Layout.NewRecord(), store.Layout.NewRecord()
			must(r, cmp.Or(store.Layout.Pack(want, store.Row(j), form, want), store.Layout.Pack(got, seen.Row(j), form|state.Owned, got)))
			if store.Loose() && m.Owner == 0 && !form.Exact() {
				r.Errorf("%v has no owner, and is not at rest", m.ID)
			}
			if o := seen.Meta()[j]; o.ID != m.ID || o.Owner != m.Owner || o.Predicted != mine || o.Claimed || !got.Equal(want) {
				r.Errorf("player %d has %+v as %v, and the host %+v as %v", s.me(), o, got.Words, m, want.Words)
			}
		}
	}
}

// checkEvents checks that each was shown once, or once as predicted and once with its fate.
func (s *seat) checkEvents() {
	s.rig.Helper()
	open := map[uint64]bool{}
	for _, e := range s.events {
		waits, seen := open[e.ID]
		if e.First == seen || seen && !waits || e.Status == sametick.Predicted && seen || e.Status == sametick.Cancelled && !seen {
			s.rig.Errorf("player %d was shown %+v out of turn", s.me(), e)
		}
		open[e.ID] = e.Status == sametick.Predicted
	}
	for id, waits := range open {
		if waits {
			s.rig.Errorf("player %d never learnt the fate of event %d", s.me(), id)
		}
	}
}

// fates counts the showings of a status.
func (s *seat) fates(status sametick.EventStatus) (count int) {
	for _, e := range s.events {
		if e.Status == status {
			count++
		}
	}
	return count
}
