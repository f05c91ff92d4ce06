package replay

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// The fair is a game with every kind of field, whose Step uses all that it can
// reach. testdata/fair.replay is a match of it, so it must not change.

type ticket struct{ stamps []byte }

func (t ticket) AppendBinary(b []byte) ([]byte, error) { return append(b, t.stamps...), nil }

func (t *ticket) UnmarshalBinary(b []byte) error {
	t.stamps = bytes.Clone(b)
	return nil
}

type prize struct {
	Rare bool
	Name string `net:"max=8"`
}

type visitor struct {
	Awake  bool
	Pos    fixed.Vec2 `net:"precision=0.01,position"`
	Name   string     `net:"max=32"`
	Mood   int16
	Heat   float32
	Coins  uint8 `net:"to=owner"`
	Friend sametick.Entity
	Prizes []prize `net:"max=3"`
}

type balloon struct {
	Height fixed.Num
	Age    int
}

type pop struct {
	Height fixed.Num
	Cry    string `net:"max=16"`
}

type shout struct {
	Text string `net:"max=16"`
}

type stroll struct {
	Dir  fixed.Vec2 `net:"precision=0.125,min=-1,max=1"`
	Blow bool
}

type fair struct {
	Plan  [40]uint16 `net:"const"`
	Stall struct {
		Sign     string `net:"const,max=16"`
		Till     int64
		Balloons sametick.Table[balloon]
	}
	Lawn     [600]bool
	Ticket   ticket
	Draw     uint64 `net:"to=host"`
	Last     sametick.Player
	Visitors sametick.Table[visitor] `net:"rewind"`
	Pops     sametick.Events[pop]
	Shouts   sametick.Commands[shout]
}

const fairTicks = 200

func fairGame() *sametick.Game[fair, stroll] {
	return &sametick.Game[fair, stroll]{Name: "fair", Version: "1", TickRate: 20, Step: stepFair, Setup: func(s *fair, setup *sametick.Setup) error {
		s.Stall.Sign = setup.Text("sign", "")
		for i := range s.Plan {
			s.Plan[i] = uint16(setup.Rand(uint64(i)).IntN(1000))
		}
		return nil
	}}
}

func stepFair(s *fair, t *sametick.Tick[stroll]) {
	if t.Number() == 150 {
		*s = fair{Stall: s.Stall, Visitors: s.Visitors}
		return
	}
	for _, p := range t.Joined() {
		s.Last = p
		s.Visitors.Spawn(p, visitor{Awake: true, Name: t.Identity(p).Name + t.Identity(p).Account})
	}
	for p, why := range t.Left() {
		id, _ := s.Visitors.OwnedBy(p)
		s.Visitors.Remove(id)
		s.Stall.Till += int64(why) + int64(len(t.Identity(p).Name))
	}
	for range s.Pops.All() {
		s.Stall.Till++
	}
	for p, shout := range s.Shouts.All() {
		id, _ := s.Visitors.OwnedBy(p)
		s.Pops.EmitTo(id, pop{Cry: shout.Text}, p)
		s.Ticket.stamps = append(s.Ticket.stamps, shout.Text[0])
	}
	s.Draw = t.Secret().Uint64() + uint64(len(t.Players()))
	s.Lawn[t.Rand(1).IntN(len(s.Lawn))] = true
	for id, v := range s.Visitors.All() {
		s.stroll(t, id, v)
	}
	for id, b := range s.Stall.Balloons.All() {
		if b.Height, b.Age = b.Height+fixed.Half, b.Age+1; b.Age == 12 {
			s.Pops.Emit(id, pop{Height: b.Height})
			s.Stall.Balloons.Remove(id)
		}
	}
	if t.Number() == fairTicks {
		t.End(sametick.Result{Player: s.Last, Rank: 1, Score: -s.Stall.Till})
	}
}

func (s *fair) stroll(t *sametick.Tick[stroll], id sametick.Entity, v *visitor) {
	p := s.Visitors.Owner(id)
	in := t.Input(p)
	v.Pos, v.Heat = v.Pos.Add(in.Dir), v.Heat+0.25
	for other, seen := range s.Visitors.SeenBy(p).All() {
		if v.Mood -= int16(seen.Pos.X.Round()); other != id {
			v.Friend = other
		}
	}
	if seen, ok := s.Visitors.SeenBy(p).Get(v.Friend); ok {
		v.Coins += uint8(seen.Pos.Y.Round())
	}
	if in.Blow {
		s.Stall.Balloons.SpawnPredicted(p, 0, balloon{})
		s.Stall.Balloons.Spawn(0, balloon{Height: fixed.Int(int(s.Plan[p]))})
		v.Prizes = append(v.Prizes[:len(v.Prizes)%3], prize{t.Number()%2 == 0, strings.Repeat("x", int(t.Number()%8))})
	}
	if t.Number()%50 == 0 {
		v.Pos = fixed.Vec2{}
		s.Visitors.Teleport(id)
	}
}

// haze is a Sight that shows the others' rows a little off, and hides some.
type haze struct {
	world  *state.World
	viewer state.Player
}

func (h *haze) Len() int             { return len(h.world.Tables[1].Meta()) }
func (h *haze) Find(id state.ID) int { return h.world.Tables[1].Find(id) }

func (h *haze) Predicts(m state.Meta) bool { return m.Owner == h.viewer }

func (h *haze) Show(i int, dst state.Ref) (state.Meta, bool) {
	*state.As[visitor](dst) = visitor{Pos: fixed.Vec2{X: fixed.Int(i + int(h.viewer)), Y: fixed.Int(int(h.world.Tick))}}
	return h.world.Tables[1].Meta()[i], (uint64(i)+h.world.Tick)%5 != 0
}

// host drives a game and a Recorder by hand.
type host[S any] struct {
	*model.World
	state    *S
	recorder *Recorder
	file     bytes.Buffer
	hashes   []uint64 // by tick
	states   []*S
}

func newHost[S, I any](t testing.TB, game *sametick.Game[S, I], settings map[string]string) *host[S] {
	rules := bind(t, game)
	h := &host[S]{World: rules.NewWorld(state.Deciding)}
	h.state, h.TickRate, h.recorder = state.As[S](h.Root()), rules.TickRate, NewWaitingRecorder(rules, &h.file)
	must(t, errors.Join(h.Start(rand.NewChaCha8([32]byte{7}), settings, h.Setup), h.Freeze()))
	return h
}

func (h *host[S]) start(model string) {
	h.recorder.start(h.World.World, model)
	h.keep()
}

func (h *host[S]) close() error {
	h.recorder.End(h.World.World)
	return h.recorder.Close()
}

func (h *host[S]) keep() {
	h.hashes, h.states = append(h.hashes, h.Hash()), append(h.states, state.Clone(h.Plan, h.state))
}

// tick runs before and after as a host runs its hooks. Either may be nil.
func (h *host[S]) tick(before, after func()) {
	hook := func(run func()) {
		if run != nil {
			run()
			h.Settle()
		}
	}
	h.Tick++
	hook(before)
	h.recorder.BeforeStep(h.World.World)
	h.Step()
	h.recorder.AfterStep(h.World.World)
	hook(after)
	h.recorder.AfterTick(h.World.World)
	h.EndTick()
}

// playFair records a whole match, with hooks that write, emit and spawn on both sides of Step.
func playFair(t testing.TB, model string) *host[fair] {
	h := newHost(t, fairGame(), map[string]string{"sign": "toffee"})
	sight := &haze{world: h.World.World}
	h.Sight = func(p state.Player, _ int) state.Sight {
		if sight.viewer = p; p == 2 {
			return nil
		}
		return sight
	}
	h.recorder.keyEvery = 40
	h.start(model)
	random := rand.New(rand.NewPCG(1, 2))
	for !h.Ended {
		h.tick(func() { beforeFair(h, random) }, func() {
			if h.Tick%7 == 0 {
				h.state.Stall.Till += 100
				h.state.Pops.Emit(sametick.Entity{}, pop{Cry: "after"})
			}
		})
		h.keep()
	}
	must(t, h.close())
	return h
}

func beforeFair(h *host[fair], random *rand.Rand) {
	if h.Tick%20 == 1 && h.Tick < 100 {
		h.Enter(state.Seat{Player: state.Player(h.Tick/20 + 1), Name: "Zoë", Account: "@1", Input: state.RefTo(new(stroll))})
	}
	for _, p := range h.Players {
		seat := h.Seat(p)
		seat.InputTick = h.Tick - min(h.Tick-1, uint64(random.IntN(4)))
		*state.As[stroll](seat.Input) = stroll{fixed.Vec2{X: fixed.Int(random.IntN(3) - 1), Y: fixed.Half}, random.IntN(9) == 0}
	}
	if h.Tick%11 == 0 {
		*state.As[shout](h.Commands[0].Add(state.Entry{Player: 1})) = shout{"roll up"}
	}
	if h.Tick%3 == 0 {
		h.state.Stall.Balloons.Remove(h.state.Stall.Balloons.Spawn(0, balloon{}))
		h.state.Stall.Balloons.Remove(h.state.Stall.Balloons.SpawnPredicted(1, 9, balloon{}))
	}
	if h.Tick == 120 {
		h.state.Stall.Till = -5
		h.state.Pops.Emit(sametick.Entity{}, pop{Cry: "before"})
		h.Leave(3, uint8(sametick.Kicked))
	}
}

func bind[S, I any](t testing.TB, game *sametick.Game[S, I]) *model.Rules {
	t.Helper()
	rules, err := model.Bind(game)
	must(t, err)
	return rules
}

func openBytes(data []byte) (*File, error) { return Open(bytes.NewReader(data), int64(len(data))) }

func open(t testing.TB, data []byte) *File {
	t.Helper()
	f, err := openBytes(data)
	must(t, err)
	return f
}

func play[S, I any](t testing.TB, data []byte, game *sametick.Game[S, I], viewer state.Player) (*Playback, *S) {
	t.Helper()
	p, err := NewPlayback(open(t, data), bind(t, game), viewer)
	must(t, err)
	return p, state.As[S](p.View().Root())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, kind error, parts ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got the error %v, want %v", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
