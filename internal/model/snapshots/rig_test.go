package snapshots

import (
	"cmp"
	"context"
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
	Friend sametick.Entity
	Wallet uint64 `net:"to=owner"`
	Fate   uint64 `net:"to=host"`
}

type note struct {
	N    int64
	Text string `net:"max=70000"`
}

type order struct {
	N    int32  `net:"min=0,max=1000000"`
	Text string `net:"max=16"`
	Who  sametick.Player
}

type board struct {
	Level  []uint8 `net:"const,max=2000000"`
	Clock  uint64
	Map    [6000]uint8
	Deck   uint64                `net:"to=host"`
	Movers sametick.Table[mover] `net:"rewind"`
	Shells sametick.Table[mover]
	Hands  sametick.Table[note] `net:"to=owner"`
	Notes  sametick.Events[note]
	Puffs  sametick.Events[note]    `net:"unreliable"`
	Orders sametick.Commands[order] `net:"rate=20"`
}

type (
	tick = sametick.Tick[pad]
	game = sametick.Game[board, pad]
)

// stride is how far a mover goes in a tick.
const stride = fixed.One / 10

// walk gives each player a mover, which their input moves.
func walk(s *board, t *tick) {
	for _, p := range t.Joined() {
		s.Movers.Spawn(p, mover{})
	}
	for id, m := range s.Movers.Simulated() {
		in := t.Input(s.Movers.Owner(id))
		if m.X += fixed.Num(in.Move) * stride; in.Tap {
			m.Taps++
		}
	}
}

// walkAnd is a game of walk and then more.
func walkAnd(more func(s *board, t *tick)) *game {
	return &game{Name: "rig", Step: func(s *board, t *tick) {
		if walk(s, t); more != nil {
			more(s, t)
		}
	}}
}

// rig is a host and its clients in virtual time.
type rig struct {
	t         testing.TB
	bind      func() (*model.Rules, error)
	network   *netsim.Network
	endpoint  *plain.Endpoint
	host      *Host
	state     *board // nil for a game with another State, as each seat's view is
	hostErr   error
	seats     []*seat
	endpoints uint16
	now       time.Duration
	nextTick  time.Duration
	// jobs holds off-tick jobs back while it is not nil.
	jobs []func(context.Context)
	// onTick runs after each of the host's.
	onTick func()
}

// seat is one client of a rig.
type seat struct {
	*Client
	wiretap  wiretap
	endpoint *plain.Endpoint
	link     *netsim.Link
	// redials lets the client connect again, over a link of this spec.
	redials *netsim.Spec
	view    *board
	err     error
	joined  bool
	input   pad
	handed  pad
	frame   time.Duration
	next    time.Duration
	asleep  bool // nothing runs
	idle    bool // only Idle does
	mute    bool // what it sends is lost
	// onFrame runs after each Update.
	onFrame func()
}

// seatLink is a seat's end of its link.
type seatLink struct {
	*plain.Endpoint
	seat *seat
}

func (l seatLink) Send(peer transport.Peer, payload []byte) {
	if !l.seat.mute {
		l.Endpoint.Send(peer, payload)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t testing.TB, g *game, seed uint64, configure ...func(*session.HostConfig)) *rig {
	t.Helper()
	r, s := newRigOf(t, g, seed, configure...)
	r.state = s
	return r
}

// newRigOf is newRig for any State, and also returns the host's.
func newRigOf[S any](t testing.TB, g *sametick.Game[S, pad], seed uint64, configure ...func(*session.HostConfig)) (*rig, *S) {
	t.Helper()
	r := &rig{t: t, bind: func() (*model.Rules, error) { return model.Bind(g) }, network: netsim.NewNetwork(seed)}
	r.endpoint = plain.New(r.network, 0)
	cfg := sessiontest.HostConfig(t, g, seed)
	cfg.ResumeWindow, cfg.Debug, cfg.Endpoint = 10*time.Second, true, r.endpoint
	cfg.Go = func(job func(context.Context)) {
		if r.jobs != nil {
			r.jobs = append(r.jobs, job)
		} else {
			job(t.Context())
		}
	}
	for _, f := range configure {
		f(&cfg)
	}
	var err error
	r.host, err = NewHost(cfg)
	must(t, err)
	return r, state.As[S](r.host.World().Root())
}

func viewOf[S any](s *seat) *S { return state.As[S](s.View().Root()) }

// seeds is how many of them a test tries, which is one in a short run.
func seeds(n uint64) uint64 {
	if testing.Short() {
		return 1
	}
	return n
}

func withHooks[S any](h sametick.Hooks[S]) func(*session.HostConfig) {
	return func(cfg *session.HostConfig) { cfg.Hooks = model.BindHooks(h) }
}

func (r *rig) spec(link string) netsim.Spec { return sessiontest.Link(r.t, link) }

// dial starts a client, whose config's zero fields get defaults.
func (r *rig) dial(link string, cfg session.ClientConfig) *seat {
	r.t.Helper()
	number := len(r.seats) + 1
	s := &seat{frame: r.host.TickLength(), next: r.now + time.Duration(number)*time.Millisecond}
	cfg.Dial = func() transport.Link {
		r.endpoints++
		endpoint := plain.New(r.network, r.endpoints)
		switch {
		case s.endpoint == nil:
			s.endpoint, s.link = endpoint, plain.Connect(r.network, endpoint, r.endpoint, r.spec(link))
		case s.redials != nil:
			s.endpoint, s.link = endpoint, plain.Connect(r.network, endpoint, r.endpoint, *s.redials)
		}
		return seatLink{endpoint, s}
	}
	var err error
	if cfg.Rules == nil {
		cfg.Rules, err = r.bind()
		must(r.t, err)
	}
	cfg.Hello.Key = cmp.Or(cfg.Hello.Key, "key "+strconv.Itoa(number))
	s.Client = new(Client)
	s.Client.Client, err = session.NewClient(cfg, func(c *session.Client) (session.Side, error) {
		s.Client = NewClient(c)
		s.wiretap.Client = s.Client
		return &s.wiretap, nil
	})
	must(r.t, err)
	if r.seats = append(r.seats, s); r.state != nil {
		s.view = viewOf[board](s)
	}
	return s
}

// join returns a client that has joined and found its pace.
func (r *rig) join(link string) *seat {
	r.t.Helper()
	s := r.dial(link, session.ClientConfig{})
	r.until("joining", 2*time.Minute, func() bool { return s.joined })
	r.run(2 * time.Second)
	return s
}

func (r *rig) run(length time.Duration) {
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

// advance runs the next tick or frame.
func (r *rig) advance() {
	var first *seat
	r.now = r.nextTick
	for _, s := range r.seats {
		if s.next < r.now {
			first, r.now = s, s.next
		}
	}
	if first == nil {
		r.nextTick += r.host.TickLength()
		if r.hostErr = cmp.Or(r.hostErr, r.host.Tick(r.now)); r.onTick != nil {
			r.onTick()
		}
		return
	}
	switch first.next += first.frame; {
	case first.err != nil || first.asleep:
	case first.idle:
		first.Idle(r.now)
	case !first.joined:
		first.joined, first.err = first.Join(r.now)
	default:
		first.handed = first.input
		if first.err = first.Update(r.now, state.RefTo(&first.handed)); first.onFrame != nil {
			first.onFrame()
		}
	}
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

// tap holds the button for one frame, and lets go for one.
func (r *rig) tap(s *seat) {
	for _, s.input.Tap = range [...]bool{true, false} {
		next := s.next
		r.until("a frame", time.Second, func() bool { return s.next > next })
	}
}

// record gathers every event of a field that a seat is shown.
func (s *seat) record(field *sametick.Events[note]) *[]sametick.Event[note] {
	events, earlier := new([]sametick.Event[note]), s.onFrame
	s.onFrame = func() {
		for e := range field.All() {
			*events = append(*events, e)
		}
		if earlier != nil {
			earlier()
		}
	}
	return events
}
