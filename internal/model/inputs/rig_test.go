package inputs

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/plain"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

type pad struct {
	Move int8 `net:"min=-1,max=1"`
	Tap  bool `net:"press"`
}

type mover struct {
	X      fixed.Num `net:"precision=0.01,position"`
	Taps   uint32
	Orders int64  // the sum of its owner's, each weighted by its place
	Name   string `net:"max=32"`
}

type spark struct {
	From sametick.Entity
	Age  uint8
}

type order struct {
	N    int32  `net:"min=0,max=1000000"`
	Text string `net:"max=50000"`
}

type bang struct{ N int64 }

type yard struct {
	Level []uint8 `net:"const,max=2000000"`
	// Mix depends on all that any Step was given, so no slip can heal.
	Mix    uint64
	Gift   int64       // for hooks to write
	Left   []departure `net:"max=200"`
	Movers sametick.Table[mover]
	Sparks sametick.Table[spark]
	Bangs  sametick.Events[bang]
	Orders sametick.Commands[order] `net:"rate=20"`
}

type departure struct {
	Player sametick.Player
	Why    uint8
	Tick   uint64
}

type (
	tick = sametick.Tick[pad]
	game = sametick.Game[yard, pad]
)

const stride = fixed.One / 10

var models = []sametick.Model{sametick.Lockstep, sametick.Bucket, sametick.Rollback}

// roam gives each player a mover. A tap bangs, and spawns a spark that lasts a while.
func roam(s *yard, t *tick) {
	mix := func(v uint64) { s.Mix = extend(s.Mix+1, v) }
	for _, p := range t.Joined() {
		s.Movers.Spawn(p, mover{Name: t.Identity(p).Name})
		mix(uint64(len(t.Identity(p).Account)))
	}
	for p, why := range t.Left() {
		id, _ := s.Movers.OwnedBy(p)
		s.Movers.Remove(id)
		s.Left = append(s.Left[:min(len(s.Left), 199)], departure{p, uint8(why), t.Number()})
	}
	for id, sp := range s.Sparks.Simulated() {
		if sp.Age++; sp.Age > 20 {
			s.Sparks.Remove(id)
		}
	}
	for id, m := range s.Movers.Simulated() {
		owner := s.Movers.Owner(id)
		in := t.Input(owner)
		if m.X += fixed.Num(in.Move) * stride; in.Tap {
			m.Taps++
			mix(s.Sparks.SpawnPredicted(owner, 0, spark{From: id}).Key() + s.Sparks.Spawn(0, spark{}).Key() + t.Secret().Uint64())
			s.Bangs.Emit(id, bang{int64(m.Taps)})
		}
	}
	for p, o := range s.Orders.All() {
		if _, m := s.Movers.OwnedBy(p); m != nil {
			m.Orders = m.Orders*3 + int64(o.N) + int64(len(o.Text))
		}
		mix(t.Number())
	}
}

func roamAnd(more func(s *yard, t *tick)) *game {
	return &game{Name: "yard", Step: func(s *yard, t *tick) {
		if roam(s, t); more != nil {
			more(s, t)
		}
	}}
}

// rig is a host and its clients in virtual time.
type rig struct {
	t         testing.TB
	game      *game
	network   *netsim.Network
	endpoint  *plain.Endpoint
	host      *Host
	state     *yard
	hashes    map[uint64]uint64 // the host's, by tick
	desyncs   []sametick.Desync[yard]
	seats     []*seat
	wires     map[[2]*seat]*peerWire
	endpoints uint16
	now       time.Duration
	nextTick  time.Duration
	// peerLink is the spec of links between players.
	peerLink string
	random   *rand.Rand
}

// peerWire is a link between two players, with the end that the second has yet to ask for.
type peerWire struct {
	link    *netsim.Link
	waiting map[*seat]transport.Link
}

// seat is one client of a rig.
type seat struct {
	*session.Client
	side   *Client
	rig    *rig
	spec   netsim.Spec
	link   *netsim.Link
	view   *yard
	err    error
	joined bool
	inputs [sametick.MaxLocal]pad
	handed [sametick.MaxLocal]pad
	refs   []state.Ref
	frame  time.Duration
	next   time.Duration
	// drift is how many thousandths its clock runs fast, and cost the time that a Step takes it.
	drift   int64
	cost    time.Duration
	steps   int
	asleep  bool // nothing runs
	idle    bool // only Idle does
	restive bool // it plays at random
	checked uint64
	// trusting says that it is expected to desync.
	trusting bool
	events   []sametick.Event[bang]
	onFrame  func()
	// spoil changes the next update before it is read, and onUpdate follows each.
	spoil    func(data []byte)
	onUpdate func()
}

type wiretap struct {
	*Client
	seat *seat
}

func (w wiretap) Arrived(data []byte, at time.Duration) error {
	if s := w.seat; s.spoil != nil {
		s.spoil(data)
		s.spoil = nil
	}
	if w.seat.onUpdate != nil {
		defer w.seat.onUpdate()
	}
	return w.Client.Arrived(data, at)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eachModel runs a test under all three.
func eachModel(t *testing.T, test func(t *testing.T, m sametick.Model)) {
	for _, m := range models {
		t.Run(m.String(), func(t *testing.T) { test(t, m) })
	}
}

type option = func(*session.HostConfig)

func meshed(cfg *session.HostConfig) { cfg.Mesh = true }

func with(turns sametick.Turns) option { return func(cfg *session.HostConfig) { cfg.Turns = turns } }

func withHooks(h sametick.Hooks[yard]) option {
	return func(cfg *session.HostConfig) { cfg.Hooks = model.BindHooks(h) }
}

func (r *rig) config(m sametick.Model, seed uint64, options ...option) session.HostConfig {
	cfg := sessiontest.HostConfig(r.t, r.game, seed)
	cfg.Sync, cfg.MaxPlayers, cfg.Turns.MaxSpectators, cfg.Endpoint, cfg.Recorder = m, 12, 2, r.endpoint, (*hashLog)(r)
	for _, f := range options {
		f(&cfg)
	}
	cfg.Hooks.Desync = func(d *model.Desync) { r.desyncs = append(r.desyncs, model.TypedDesync[yard](d)) }
	return cfg
}

func newRig(t testing.TB, g *game, m sametick.Model, seed uint64, options ...option) *rig {
	t.Helper()
	r := &rig{
		t: t, game: g, network: netsim.NewNetwork(seed), hashes: map[uint64]uint64{}, wires: map[[2]*seat]*peerWire{},
		peerLink: "delay=20ms", random: rand.New(rand.NewPCG(seed, 1)),
	}
	r.endpoint = plain.New(r.network, 0)
	var err error
	r.host, err = NewHost(r.config(m, seed, options...))
	must(t, err)
	r.state = state.As[yard](r.host.World().Root())
	return r
}

// hashLog keeps the host's hash of each tick.
type hashLog rig

func (*hashLog) Start(*state.World, sametick.Model) {}
func (*hashLog) BeforeStep(*state.World)            {}
func (*hashLog) AfterStep(*state.World)             {}
func (l *hashLog) AfterTick(w *state.World) {
	if l.hashes != nil {
		l.hashes[w.Tick] = w.Hash()
	}
}

func (r *rig) parse(link string) netsim.Spec { return sessiontest.Link(r.t, link) }

func (r *rig) newEndpoint() *plain.Endpoint {
	r.endpoints++
	return plain.New(r.network, r.endpoints)
}

// dial starts a client, whose config's zero fields get defaults.
func (r *rig) dial(link string, cfg session.ClientConfig) *seat {
	r.t.Helper()
	number := len(r.seats) + 1
	s := &seat{rig: r, spec: r.parse(link), frame: time.Second / 60, next: r.now + time.Duration(number)*time.Millisecond}
	cfg.Dial = func() transport.Link {
		endpoint := r.newEndpoint()
		s.link = plain.Connect(r.network, endpoint, r.endpoint, s.spec)
		return drifting{endpoint, s}
	}
	cfg.DialPeer, cfg.Hello.Key = s.dialPeer, cmp.Or(cfg.Hello.Key, "key "+strconv.Itoa(number))
	counted := *r.game
	counted.Step = func(y *yard, t *tick) {
		s.steps++
		r.game.Step(y, t)
	}
	cfg.Rules = sessiontest.Rules(r.t, &counted)
	var err error
	s.Client, err = session.NewClient(cfg, func(c *session.Client) (session.Side, error) {
		s.side = NewClient(c)
		return wiretap{s.side, s}, nil
	})
	must(r.t, err)
	for i := range cfg.Hello.Seats() {
		s.refs = append(s.refs, state.RefTo(&s.handed[i]))
	}
	r.seats, s.view = append(r.seats, s), state.As[yard](s.View().Root())
	return s
}

func (s *seat) dialPeer(account string) transport.Link {
	r := s.rig
	for _, other := range r.seats {
		if account != other.Config.Hello.People()[0].Account {
			continue
		}
		w := r.wires[[2]*seat{s, other}]
		if w == nil || w.waiting[s] == nil {
			near, far := r.newEndpoint(), r.newEndpoint()
			w = &peerWire{plain.Connect(r.network, near, far, r.parse(r.peerLink)), map[*seat]transport.Link{s: near, other: far}}
			r.wires[[2]*seat{s, other}], r.wires[[2]*seat{other, s}] = w, w
		}
		defer delete(w.waiting, s)
		return peerEnd{drifting{w.waiting[s], s}, w}
	}
	return nil
}

type peerEnd struct {
	transport.Link
	wire *peerWire
}

func (e peerEnd) Close() { clear(e.wire.waiting) }

// join returns a client that has joined and found its pace.
func (r *rig) join(link string) *seat { return r.joinAs(link, session.ClientConfig{}) }

func (r *rig) joinAs(link string, cfg session.ClientConfig) *seat {
	r.t.Helper()
	s := r.dial(link, cfg)
	r.until("joining", 2*time.Minute, func() bool { return s.joined })
	r.run(2 * time.Second)
	return s
}

var watching = session.ClientConfig{Hello: model.Hello{Spectator: true}}

func (s *seat) setLink(link string) {
	s.spec = s.rig.parse(link)
	s.link.Set(s.rig.now, s.spec)
}

func (r *rig) run(length time.Duration) {
	r.t.Helper()
	for until := r.now + length; r.now < until; {
		r.advance()
	}
}

func (r *rig) until(what string, limit time.Duration, done func() bool) {
	r.t.Helper()
	for deadline := r.now + limit; !done(); r.advance() {
		if r.now > deadline {
			r.t.Fatalf("%s did not happen in %v (the last client's error: %v)", what, limit, r.seats[len(r.seats)-1].err)
		}
	}
}

// advance runs the host's next Tick or the next frame.
func (r *rig) advance() {
	var first *seat
	r.now = r.nextTick
	for _, s := range r.seats {
		if s.next < r.now {
			first, r.now = s, s.next
		}
	}
	if first != nil {
		first.runFrame()
		return
	}
	if err := r.host.Tick(r.now); err != nil {
		r.t.Fatal(err)
	}
	r.nextTick += r.host.Interval()
}

func (s *seat) runFrame() {
	r := s.rig
	now := s.clock(r.now)
	switch s.steps = 0; {
	case s.err != nil:
		s.next += time.Hour
	case s.asleep:
	case s.idle:
		s.Idle(now)
	case !s.joined:
		s.joined, s.err = s.Join(now)
	default:
		s.fidget()
		s.handed = s.inputs
		s.err = s.Update(now, s.refs...)
		for e := range s.view.Bangs.All() {
			if r.hashes != nil {
				s.events = append(s.events, e)
			}
		}
		if s.onFrame != nil {
			s.onFrame()
		}
	}
	s.next += max(s.frame, time.Duration(s.steps)*s.cost)
	s.checkFinal()
}

func (s *seat) fidget() {
	for i := 0; s.restive && i < len(s.refs); i++ {
		if s.inputs[i].Tap = s.rig.random.IntN(20) == 0; s.rig.random.IntN(10) == 0 {
			s.inputs[i].Move = int8(s.rig.random.IntN(3) - 1)
		}
	}
}

// checkFinal compares the client's final frames with the host's, by whole hashes of the test's own.
func (s *seat) checkFinal() {
	if s.side == nil || len(s.side.timeline.frames) == 0 || s.trusting || s.rig.hashes == nil {
		return
	}
	t := &s.side.timeline
	if want, known := s.rig.hashes[t.final]; t.final != s.checked && known && t.at(t.final).Hash() != want {
		s.rig.t.Fatalf("player %d has another State on tick %d", s.Player(), t.final)
	}
	if s.checked = t.final; s.Counts.Desyncs > 0 {
		s.rig.t.Fatalf("player %d saw a desync that is none, by tick %d", s.Player(), t.final)
	}
}

// settle stops all play, and requires every client that has not left to come to show the host's State.
func (r *rig) settle() {
	r.t.Helper()
	for _, s := range r.seats {
		s.restive, s.inputs = false, [sametick.MaxLocal]pad{}
	}
	r.run(time.Second)
	r.until("agreement", 30*time.Second, func() bool {
		for _, s := range r.seats {
			if s.err != nil && !errors.Is(s.err, transport.ErrClosed) {
				r.t.Fatalf("player %d: %v", s.Player(), s.err)
			}
			if s.err == nil && !s.asleep && (!s.joined || s.View().Hash() != r.host.World().Hash() || s.View().Tick+200 < r.host.World().Tick) {
				return false
			}
		}
		return true
	})
}

func (s *seat) me() sametick.Player { return sametick.Player(s.Player()) }

// sees returns the mover of another seat, or of this one, as this seat's View has it.
func (s *seat) sees(other *seat) *mover {
	_, m := s.view.Movers.OwnedBy(other.me())
	return m
}

func (r *rig) truth(s *seat) *mover {
	_, m := r.state.Movers.OwnedBy(s.me())
	return m
}

func (s *seat) oneFrame() {
	next := s.next
	s.rig.until("a frame", 5*time.Second, func() bool { return s.next > next })
}

// tap holds the button for one frame, and lets go for one.
func (s *seat) tap() {
	for _, s.inputs[0].Tap = range [...]bool{true, false} {
		s.oneFrame()
	}
}

// delay measures the time from a tap to the View that shows it.
func (s *seat) delay() time.Duration {
	s.rig.t.Helper()
	s.oneFrame()
	taps, start := s.sees(s).Taps, s.next
	s.inputs[0].Tap = true
	s.rig.until("the tap", 10*time.Second, func() bool { return s.sees(s).Taps > taps })
	took := s.rig.now - start
	s.inputs[0].Tap = false
	s.oneFrame()
	return took
}

// over returns how a seat's figures moved while the rig ran.
func (s *seat) over(length time.Duration) session.ClientStats {
	was := s.Stats()
	s.rig.run(length)
	now := s.Stats()
	now.Ticks, now.Stalls, now.Included = now.Ticks-was.Ticks, now.Stalls-was.Stalls, now.Included-was.Included
	now.Rollbacks, now.RerunTicks = now.Rollbacks-was.Rollbacks, now.RerunTicks-was.RerunTicks
	return now
}

func between[T cmp.Ordered](t testing.TB, what string, got, low, high T) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s is %v, and should be %v to %v", what, got, low, high)
	}
}

func (s *seat) clock(at time.Duration) time.Duration { return at + at/1000*time.Duration(s.drift) }

// drifting is a link on a seat's own clock.
type drifting struct {
	transport.Link
	seat *seat
}

func (d drifting) Flush(time.Duration) { d.Link.Flush(d.seat.rig.now) }

func (d drifting) Poll(time.Duration) []transport.Event {
	events := d.Link.Poll(d.seat.rig.now)
	for i := range events {
		events[i].At = d.seat.clock(events[i].At)
	}
	return events
}
