package snapshots

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
)

// echo emits a note for each tap for which when is true. The payload says who ran Step.
func echo(field func(*board) *sametick.Events[note], when func(onHost bool, taps uint32) bool) *game {
	return walkAnd(func(s *board, t *tick) {
		for id, m := range s.Movers.Simulated() {
			if t.Input(s.Movers.Owner(id)).Tap && when(t.Decides(id), m.Taps) {
				field(s).Emit(id, note{N: int64(m.Taps), Text: map[bool]string{true: "host", false: "client"}[t.Decides(id)]})
			}
		}
	})
}

func notes(s *board) *sametick.Events[note] { return &s.Notes }
func puffs(s *board) *sametick.Events[note] { return &s.Puffs }

func TestEachEventShowsOnceFirstAndEachPredictionMeetsOneFate(t *testing.T) {
	for seed := range uint64(8) {
		field := []func(*board) *sametick.Events[note]{notes, puffs}[seed%2]
		// Of three taps, both sides emit for one, and each side alone for another.
		r := newRig(t, echo(field, func(onHost bool, taps uint32) bool { return taps%3 == 0 || taps%3 == 1 == onHost }), seed)
		s := r.join("delay=80ms,jitter=10ms,loss=10%")
		events := s.record(field(s.view))
		for range 60 {
			r.tap(s)
			r.run(120 * time.Millisecond)
			r.truth(s).X += stride // forces a rerun over the tap
			r.run(120 * time.Millisecond)
		}
		r.run(2 * time.Second)
		stories := map[uint64]string{}
		for _, e := range *events {
			if e.First != (stories[e.ID] == "") {
				t.Fatalf("seed %d: %+v is wrong about being first", seed, e)
			}
			stories[e.ID] += [...]string{"confirmed ", "predicted ", "cancelled "}[e.Status] + e.Value.Text + ";"
		}
		counts := map[string]int{}
		for _, story := range stories {
			counts[story]++
		}
		for _, story := range []string{"predicted client;confirmed host;", "predicted client;cancelled client;", "confirmed host;"} {
			if counts[story] != 20 {
				t.Fatalf("seed %d: the events went %v", seed, counts)
			}
		}
	}
}

func TestConfirmedEventsKeepTheirOrderAndComeWithTheirState(t *testing.T) {
	var emitted int64
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		for id, m := range s.Movers.Simulated() {
			if t.Decides(id) && len(t.Players()) == 2 && t.Number() < 900 && t.Number()%3 == 0 {
				emitted++
				m.Taps = uint32(emitted)
				s.Notes.Emit(id, note{N: emitted})
				s.Puffs.Emit(id, note{N: emitted})
			}
		}
	}), 1)
	s := r.join("delay=60ms,jitter=20ms,loss=20%,dup=10%,reorder=10%")
	s.onFrame = func() {
		for e := range s.view.Notes.All() {
			if m := s.view.Movers.Get(e.Source); m == nil || int64(m.Taps) < e.Value.N {
				t.Fatalf("event %d came before its tick was shown", e.Value.N)
			}
		}
	}
	reliable, unreliable := s.record(&s.view.Notes), s.record(&s.view.Puffs)
	r.join("lan")
	r.run(15 * time.Second)
	for i, e := range *reliable {
		if e.Value.N != int64(i+1) {
			t.Fatalf("event %d came in place %d", e.Value.N, i+1)
		}
	}
	if got, lossy := int64(len(*reliable)), int64(len(*unreliable)); got != emitted || lossy == emitted || lossy < emitted*2/3 {
		t.Errorf("of %d events, %d reliable and %d unreliable ones came", emitted, got, lossy)
	}
}

func TestCommandsRunOnceInOrderOnTheTickThatWasPredicted(t *testing.T) {
	for _, link := range []string{"delay=70ms", "delay=70ms,jitter=20ms,loss=30%,dup=10%"} {
		var ran []int32
		r := newRig(t, walkAnd(func(s *board, t *tick) {
			for p, o := range s.Orders.All() {
				id, m := s.Movers.OwnedBy(p)
				if m.X += fixed.One; t.Decides(id) {
					ran = append(ran, o.N)
				}
			}
		}), 1)
		s := r.join(link)
		var sent []int32
		for n := range int32(50) {
			must(t, s.view.Orders.Send(order{N: n}))
			sent = append(sent, n)
			if r.run(100 * time.Millisecond); s.sees(s).X != fixed.Int(len(sent)) {
				t.Fatalf("%s: 100 ms after command %d the View is at %v", link, n, s.sees(s).X)
			}
		}
		if r.run(3 * time.Second); !slices.Equal(ran, sent) || link == "delay=70ms" && s.Stats().Corrections != 0 {
			t.Errorf("%s: the host ran %v, with %d corrections", link, ran, s.Stats().Corrections)
		}
	}
}

func TestSendRefusesBadAndHastyCommands(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("lan")
	for want, o := range map[string]order{"order.N": {N: -1}, "max=16": {Text: strings.Repeat("x", 17)}, "UTF-8": {Text: "\xff"}} {
		if err := s.view.Orders.Send(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v", o, err)
		}
	}
	for range 20 {
		must(t, s.view.Orders.Send(order{}))
	}
	if err := s.view.Orders.Send(order{}); !errors.Is(err, model.ErrRateLimited) {
		t.Errorf("a 21st command gave %v", err)
	}
	r.run(time.Second)
	must(t, errors.Join(s.err, s.view.Orders.Send(order{})))
}

// forge sends a command that skips the client's own checks.
func (s *seat) forge(t *testing.T, n int64, text string) {
	l := s.View().Commands[0].Layout
	record := l.NewRecord()
	record.Words[0], record.Blobs[0] = n, text
	w := s.Message(msgCommand)
	w.Uint(0)
	w.Bits(s.replica.newest, tickBits)
	w.Bits(0, uint(-w.Len()&7))
	l.WriteDelta(w, record, l.Zero())
	must(t, s.Conn.Send(w.Bytes()))
	s.commands.push(1<<40, 0, nil)
}

func TestTheHostHoldsAModifiedClientToTheTags(t *testing.T) {
	var ran []order
	var left sametick.LeaveReason
	g := walkAnd(func(s *board, t *tick) {
		for _, o := range s.Orders.All() {
			ran = append(ran, o)
		}
		for _, why := range t.Left() {
			left = why
		}
	})
	for name, c := range map[string]struct {
		count, runs int
		text        string
		leaves      sametick.LeaveReason
	}{
		"out of range": {count: 1, runs: 1},
		"too fast":     {count: 200, runs: 40},
		"a flood":      {count: 1000, leaves: sametick.Misbehaved},
		"not UTF-8":    {count: 1, text: "\xff", leaves: sametick.Misbehaved},
		"too long":     {count: 1, text: strings.Repeat("x", 17), leaves: sametick.Misbehaved},
	} {
		r := newRig(t, g, 1)
		s := r.join("lan")
		ran, left = nil, 0
		for range c.count {
			s.forge(t, -5, c.text)
		}
		r.run(time.Second)
		if left != c.leaves || c.leaves == 0 && (len(ran) > c.runs || len(ran) < c.runs-2 || ran[0].N != 0) || c.text != "" && len(ran) > 0 {
			t.Errorf("%s: %d commands ran, and the player left as %v", name, len(ran), left)
		}
		if errors.Is(s.err, model.ErrProtocol) != (c.leaves != 0) {
			t.Errorf("%s: the client got %v", name, s.err)
		}
	}
}

func TestTheLastEventOfARowGoesToThoseWhoWouldSeeIt(t *testing.T) {
	g := walkAnd(func(s *board, t *tick) {
		if t.Decides(sametick.Entity{}) && t.Number() > 300 && t.Number() <= 400 {
			id := s.Shells.Spawn(0, mover{Fate: t.Number() % 2})
			s.Shells.Remove(id)
			s.Notes.Emit(id, note{N: int64(t.Number() % 2)})
		}
	})
	g.Relevance = func(s *board, _ sametick.Player, id sametick.Entity) sametick.Relevance {
		if m := s.Shells.Get(id); m != nil {
			return sametick.Relevance{Priority: float64(m.Fate)}
		}
		return sametick.Relevance{Priority: 1}
	}
	r := newRig(t, g, 1)
	s := r.join("bungie")
	events := s.record(&s.view.Notes)
	r.run(8 * time.Second)
	if hidden := slices.ContainsFunc(*events, func(e sametick.Event[note]) bool { return e.Value.N == 0 }); len(*events) != 50 || hidden {
		t.Errorf("%d of 50 events came, and a hidden one: %t", len(*events), hidden)
	}
}

func TestTheEventOfALateCommandShowsFirstOnce(t *testing.T) {
	for seed := range uint64(5) {
		r := newRig(t, walkAnd(func(s *board, _ *tick) {
			for p, o := range s.Orders.All() {
				id, m := s.Movers.OwnedBy(p)
				m.Taps++
				s.Notes.Emit(id, note{N: int64(o.N)})
			}
		}), seed)
		s := r.join("delay=50ms,loss=10%,burst=5")
		events := s.record(&s.view.Notes)
		for n := range int32(60) {
			must(t, s.view.Orders.Send(order{N: n}))
			r.run(700 * time.Millisecond)
		}
		r.run(2 * time.Second)
		if firsts := len(slices.DeleteFunc(*events, func(e sametick.Event[note]) bool { return !e.First })); firsts != 60 {
			t.Errorf("seed %d: 60 commands made %d first showings", seed, firsts)
		}
	}
}

func TestACommandCannotUseUpPlayerNumbers(t *testing.T) {
	r := newRig(t, walkAnd(func(s *board, _ *tick) {
		for _, o := range s.Orders.All() {
			s.Shells.Spawn(o.Who, mover{})
		}
	}), 1)
	s := r.join("lan")
	must(t, s.view.Orders.Send(order{Who: 1 << 30}))
	r.run(time.Second)
	r.state.Shells.Spawn(7, mover{}) // as from a save
	if next := r.join("lan"); next.me() != 8 {
		t.Errorf("the next player is %d", next.me())
	}
}

func TestACommandIsPendingUntilASnapshotSaysThatItRan(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1)
	s := r.join("delay=50ms")
	var shown []sametick.Sent[order]
	s.onFrame = func() { shown = slices.AppendSeq(shown, s.view.Orders.Sent()) }
	must(t, s.view.Orders.Send(order{N: 3}))
	r.run(time.Second)
	if len(shown) < 6 || len(shown) > 12 {
		t.Fatalf("it showed on %d frames", len(shown))
	}
	for i, c := range shown {
		if c.Value.N != 3 || c.First != (i == 0) || (c.Status == sametick.CommandRan) != (i == len(shown)-1) {
			t.Errorf("frame %d: %+v", i, c)
		}
	}
}
