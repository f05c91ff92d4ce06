package snapshots

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/wire"
)

func TestRewindShowsExactlyWhatThePlayerSaw(t *testing.T) {
	links := []string{"perfect", "bungie", "delay=60ms,jitter=25ms,loss=15%,burst=3,reorder=5%,dup=5%"}
	for seed := range uint64(6) {
		// Each tap notes where the shooter saw the other mover, by the tap's number.
		onHost := map[uint32]fixed.Num{}
		r := newRig(t, walkAnd(func(s *board, t *tick) {
			_, shooter := s.Movers.OwnedBy(1)
			if target, _ := s.Movers.OwnedBy(2); t.Decides(target) && t.Input(1).Tap {
				seen, _ := s.Movers.SeenBy(1).Get(target)
				onHost[shooter.Taps] = seen.X
			}
		}), seed)
		shooter, target := r.join(links[seed%3]), r.join("lan")
		random := rand.New(rand.NewPCG(seed, 0))
		target.onFrame = func() {
			if random.IntN(8) == 0 {
				target.input.Move = int8(random.IntN(3) - 1)
			}
		}
		shooter.frame = time.Second / time.Duration(50+20*seed)
		var saw []fixed.Num
		for range 200 {
			saw = append(saw, shooter.sees(target).X)
			r.tap(shooter)
			r.run(100 * time.Millisecond)
		}
		r.run(2 * time.Second)
		wrong := 0
		for i, x := range saw {
			if onHost[uint32(i+1)] != x {
				wrong++
			}
		}
		// Only a tap that comes later than the link explains is judged otherwise.
		if wrong > 2 {
			t.Errorf("seed %d: %d of %d rewinds differ from what was shown", seed, wrong, len(saw))
		}
	}
}

func TestRewindIsBoundedByTheLinkAndByTheMaximum(t *testing.T) {
	for _, c := range []struct {
		link          string
		limit, lie    time.Duration
		stale         uint64 // ticks by which the client understates its newest snapshot
		least, utmost time.Duration
	}{
		{link: "delay=10ms", lie: 700 * time.Millisecond, least: 100 * time.Millisecond, utmost: 330 * time.Millisecond},
		{link: "delay=10ms", stale: 40, utmost: 330 * time.Millisecond},
		{link: "delay=600ms", least: 790 * time.Millisecond, utmost: 810 * time.Millisecond},
		{link: "delay=200ms", limit: 100 * time.Millisecond, least: 90 * time.Millisecond, utmost: 110 * time.Millisecond},
		{link: "delay=200ms", limit: -1},
	} {
		var age time.Duration
		r := newRig(t, walkAnd(func(s *board, t *tick) {
			if id, now := s.Movers.OwnedBy(2); now != nil && t.Decides(id) {
				seen, _ := s.Movers.SeenBy(1).Get(id)
				age = time.Duration((now.X - seen.X).Div(stride).Float() * float64(time.Second) / 60)
			}
		}), 1, func(cfg *session.HostConfig) { cfg.MaxRewind = c.limit })
		s, target := r.join(c.link), r.join("lan")
		target.input.Move = 1
		s.onFrame = func() {
			s.viewer.moment.time -= s.timing.subticks(c.lie)
			s.viewer.moment.newest -= c.stale
		}
		if r.run(5 * time.Second); age < c.least || age > c.utmost {
			t.Errorf("%+v: the host looked %v back", c, age)
		}
	}
}

func TestARowIsNeverShownOnItsWayThroughATeleport(t *testing.T) {
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		for id, m := range s.Movers.Simulated() {
			if t.Number()%50 == 0 {
				m.X = 100*fixed.One - m.X
				s.Movers.Teleport(id)
			}
		}
	}), 1)
	s, other := r.join("delay=150ms,loss=20%"), r.join("lan")
	s.frame = time.Second / 144
	places := map[fixed.Num]bool{}
	s.onFrame = func() { places[s.sees(s).X], places[s.sees(other).X] = true, true }
	if r.run(10 * time.Second); len(places) != 2 {
		t.Errorf("rows were shown in %d places", len(places))
	}
}

func TestExtrapolationIsBounded(t *testing.T) {
	coast := func(off sametick.Techniques) fixed.Num {
		r := newRig(t, walkAnd(nil), 1)
		s, other := r.join("delay=20ms"), r.join("lan")
		s.SetOff(off)
		other.input.Move = 1
		r.run(time.Second)
		s.link.Set(r.now, r.spec("loss=100%"))
		last := r.truth(other).X
		r.run(3 * time.Second)
		return (s.sees(other).X - last).Div(stride)
	}
	if with, without := coast(0), coast(sametick.Extrapolate); with.Round() != 9 || without.Round() != 0 {
		t.Errorf("a row ran on for %v ticks with extrapolation and %v without", with, without)
	}
}

func TestTheViewWaitsLongerOnAJitteryLink(t *testing.T) {
	// frozen is the share of frames in which a walker did not move.
	frozen := func(link string, off sametick.Techniques) (share float64, behind fixed.Num) {
		r := newRig(t, walkAnd(nil), 1)
		s, other := r.join(link), r.join("lan")
		s.SetOff(off | sametick.Extrapolate)
		other.input.Move = 1
		r.run(5 * time.Second)
		last, frames := s.sees(other).X, 0
		s.onFrame = func() {
			if frames++; s.sees(other).X == last {
				share++
			}
			last = s.sees(other).X
			behind += r.truth(other).X - last
		}
		r.run(30 * time.Second)
		return share / float64(frames), behind / fixed.Num(frames)
	}
	steady, near := frozen("delay=100ms", 0)
	absorbed, far := frozen("delay=100ms,jitter=25ms", 0)
	raw, _ := frozen("delay=100ms,jitter=25ms", sametick.AbsorbJitter)
	if steady > 0 || absorbed > 0.01 || raw < 0.03 || far < near+2*stride {
		t.Errorf("frozen frames: %v steady, %v absorbed, %v raw; behind by %v and %v", steady, absorbed, raw, near, far)
	}
}

func TestARowAtRestCostsNothingAndEndsExactUnderLoss(t *testing.T) {
	for seed := range uint64(10) {
		r := newRig(t, walkAnd(nil), seed)
		s, other := r.join("delay=50ms,loss=40%"), r.join("lan")
		other.input.Move = 1
		r.run(time.Second)
		other.input.Move = 0
		r.run(2 * time.Second)
		rows := s.Stats().Rows
		if r.run(10 * time.Second); (s.sees(other).X-r.truth(other).X).Abs() > fixed.One/200 || s.Stats().Rows != rows {
			t.Fatalf("seed %d: shown at %v, resting at %v, and sent %d more times", seed, s.sees(other).X, r.truth(other).X, s.Stats().Rows-rows)
		}
		// After so long a rest, it must set off from there and not from long ago.
		other.input.Move = 1
		rest := s.sees(other).X
		if r.until("moving", time.Second, func() bool { return s.sees(other).X != rest }); s.sees(other).X-rest > 3*stride {
			t.Fatalf("seed %d: it set off with a jump of %v", seed, s.sees(other).X-rest)
		}
	}
}

func TestRowsThatComeAndGoEndUpRight(t *testing.T) {
	for seed := range uint64(12) {
		random, churning := rand.New(rand.NewPCG(seed, 0)), true
		g := walkAnd(func(s *board, t *tick) {
			if !t.Decides(sametick.Entity{}) || !churning {
				return
			}
			for _, table := range []*sametick.Table[mover]{&s.Movers, &s.Shells} {
				table.Spawn(0, mover{Taps: 1})
				for id, m := range table.All() {
					switch n := random.IntN(60); {
					case m.Taps == 0:
					case n == 0:
						table.Remove(id)
					case n == 1:
						table.SetOwner(id, sametick.Player(random.IntN(2)))
					case n < 6:
						m.Fate ^= 1
					case n < 20:
						m.Taps += uint32(n)
					}
				}
			}
		})
		g.Relevance = func(s *board, _ sametick.Player, id sametick.Entity) sametick.Relevance {
			m := s.Shells.Get(id)
			if m == nil {
				m = s.Movers.Get(id)
			}
			return sametick.Relevance{Priority: float64(1 - m.Fate)}
		}
		r := newRig(t, g, seed)
		s := r.join([]string{"delay=40ms,jitter=20ms,loss=30%,burst=4,reorder=5%", "delay=100ms,rate=32kbit,loss=5%"}[seed%2])
		r.run(5 * time.Second)
		s.link.Set(r.now, r.spec("loss=100%"))
		r.run(time.Duration(seed) * 400 * time.Millisecond)
		s.link.Set(r.now, r.spec("delay=40ms,loss=30%"))
		r.run(time.Second)
		churning = false
		r.run(8 * time.Second)
		must(t, s.err)
		for _, pair := range [][2]*sametick.Table[mover]{{&r.state.Movers, &s.view.Movers}, {&r.state.Shells, &s.view.Shells}} {
			visible := 0
			for id, want := range pair[0].All() {
				got := pair[1].Get(id)
				if visible += int(1 - want.Fate); (got == nil) != (want.Fate == 1) || got != nil && (got.Taps != want.Taps || pair[0].Owner(id) != pair[1].Owner(id)) {
					t.Fatalf("seed %d: row %v is %+v in the View and %+v on the host", seed, id, got, want)
				}
			}
			if pair[1].Len() != visible {
				t.Fatalf("seed %d: the View has %d rows, not %d", seed, pair[1].Len(), visible)
			}
		}
	}
}

func TestAClientTellsOutOfViewFromRemoved(t *testing.T) {
	g := walkAnd(nil)
	g.Relevance = func(s *board, _ sametick.Player, id sametick.Entity) sametick.Relevance {
		if m := s.Shells.Get(id); m != nil && m.Fate != 0 {
			return sametick.Relevance{}
		}
		return sametick.Relevance{Priority: 1}
	}
	r := newRig(t, g, 1)
	s := r.join("delay=20ms")
	hides, goes := r.state.Shells.Spawn(0, mover{}), r.state.Shells.Spawn(0, mover{})
	r.run(time.Second)
	r.state.Shells.Get(hides).Fate = 1
	r.state.Shells.Remove(goes)
	if r.run(time.Second); s.view.Shells.Len() != 0 || s.view.Shells.Removed(hides) || !s.view.Shells.Removed(goes) {
		t.Errorf("removed: the hidden row %t, the removed row %t", s.view.Shells.Removed(hides), s.view.Shells.Removed(goes))
	}
}

// leaks reports whether any packet holds the bits that a secret is sent as: in a
// whole record, or as the error of a prediction of zero.
func leaks(packets [][]byte, secret uint64) bool {
	var w wire.Writer
	w.Delta(int64(secret))
	r := wire.NewReader(w.Bytes())
	whole := r.Bits(56)
	for _, p := range packets {
		for bit := 0; bit+56 <= len(p)*8; bit++ {
			padded := append(slices.Clip(p[bit/8:]), 0)
			if got := binary.LittleEndian.Uint64(padded) >> (bit % 8) & (1<<56 - 1); got == whole || got == secret&(1<<56-1) {
				return true
			}
		}
	}
	return false
}

func TestSecretsAreNeverOnAnotherPlayersWire(t *testing.T) {
	const wallet, fate, deck, hand, whisper, public = 0x1a2b3c4d5e6f7081, 0x2b3c4d5e6f708192, 0x3c4d5e6f708192a3, 0x0d5e6f708192a3b4, 0x1e6f708192a3b4c5, 0x2f708192a3b4c5d6
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		if id, m := s.Movers.OwnedBy(1); m != nil && t.Decides(id) && len(t.Players()) == 2 && s.Deck == 0 {
			m.Wallet, m.Fate, s.Deck, s.Clock = wallet, fate, deck, public
			s.Notes.Emit(s.Hands.Spawn(1, note{N: hand}), note{N: hand})
			s.Notes.EmitTo(id, note{N: whisper}, 1)
		}
	}), 1)
	owner := r.join("delay=20ms")
	var sent [2][][]byte
	r.network.Tap = func(_ time.Duration, from, to netip.AddrPort, payload []byte) {
		if from.Port() == 1 {
			sent[to.Port()-2] = append(sent[to.Port()-2], bytes.Clone(payload))
		}
	}
	other := r.join("delay=20ms")
	for secret, want := range map[uint64][2]bool{
		wallet: {true, false}, hand: {true, false}, fate: {}, deck: {}, public: {true, true}, whisper: {true, false},
	} {
		if got := [2]bool{leaks(sent[0], secret), leaks(sent[1], secret)}; got != want {
			t.Errorf("%#x was sent to the owner and the other: %v, not %v", secret, got, want)
		}
	}
	if owner.sees(owner).Wallet != wallet || other.sees(owner).Wallet != 0 || owner.view.Hands.Len() != 1 || other.view.Hands.Len() != 0 {
		t.Error("the Views do not match what was sent")
	}
}

func TestALargeWorldArrivesWholeWhileOthersPlayOn(t *testing.T) {
	g := walkAnd(nil)
	g.Setup = func(s *board, setup *sametick.Setup) error {
		random := setup.Rand(0)
		s.Level = make([]uint8, 1<<20)
		for i := range s.Level {
			s.Level[i], s.Map[i%len(s.Map)] = uint8(random.Uint64()), uint8(random.Uint64())
		}
		for i := range 2000 {
			s.Shells.Spawn(0, mover{Taps: uint32(i)})
		}
		return nil
	}
	r := newRig(t, g, 1)
	first := r.join("delay=20ms")
	start, before := r.now, first.Stats().Snapshots
	s := r.join("delay=30ms,loss=5%,rate=10Mbit")
	r.until("the rows", 5*time.Second, func() bool { return s.view.Shells.Len() == 2000 })
	if !bytes.Equal(s.view.Level, r.state.Level) || s.view.Map != r.state.Map {
		t.Error("the level or the map differs")
	}
	if got, ticks := first.Stats().Snapshots-before, int64((r.now-start)/r.host.TickLength()); got < ticks*95/100 {
		t.Errorf("the first player got %d snapshots in %d ticks", got, ticks)
	}
	r.run(time.Second)
	received := s.Stats().BytesReceived
	r.state.Map[3000]++
	if r.run(time.Second); s.view.Map != r.state.Map || s.Stats().BytesReceived-received > 6000 {
		t.Errorf("a change to one cell took %d bytes", s.Stats().BytesReceived-received)
	}
}

func TestNoRowStarvesOnASlowLink(t *testing.T) {
	g := walkAnd(func(s *board, t *tick) {
		for _, m := range s.Shells.Simulated() {
			m.Taps = uint32(t.Number())
		}
	})
	g.Setup = func(s *board, _ *sametick.Setup) error {
		for i := range 400 {
			s.Shells.Spawn(0, mover{Fate: uint64(i % 2)})
		}
		return nil
	}
	g.Relevance = func(s *board, _ sametick.Player, id sametick.Entity) sametick.Relevance {
		if m := s.Shells.Get(id); m != nil && m.Fate == 1 {
			return sametick.Relevance{Priority: 4}
		}
		return sametick.Relevance{Priority: 1}
	}
	r := newRig(t, g, 1)
	s := r.join("delay=30ms,rate=64kbit")
	r.run(20 * time.Second)
	var ages [2]uint64
	for range 30 {
		r.run(300 * time.Millisecond)
		for id, m := range s.view.Shells.All() {
			age := s.viewer.moment.time/subticks - uint64(m.Taps) // beyond the View's own delay
			if ages[r.state.Shells.Get(id).Fate] += age; age > 180 {
				t.Fatalf("row %v is %d ticks old", id, age)
			}
		}
	}
	if s.view.Shells.Len() != 400 || ages[1] > ages[0]*6/10 || s.Stats().RTT > 400*time.Millisecond {
		t.Errorf("%d rows, with total ages %v by priority, at a round trip of %v", s.view.Shells.Len(), ages, s.Stats().RTT)
	}
}
