package sametick_test

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

func TestStepLearnsOfEachJoinAndLeaveOnce(t *testing.T) {
	sc := newScript(t, 1)
	ann := sametick.Identity{Account: "1", Name: "Ann"}
	a, b := sc.Join(ann), sc.Join(sametick.Identity{})
	expect := func(players, joined []player, left map[player]sametick.LeaveReason, who sametick.Identity) {
		t.Helper()
		sc.run(func(_ *world, tk *tick) {
			if gone := maps.Collect(tk.Left()); !slices.Equal(tk.Players(), players) || !slices.Equal(tk.Joined(), joined) ||
				!maps.Equal(gone, left) || tk.Identity(a) != who {
				t.Errorf("tick %d: players %v, joined %v, left %v, identity %v", tk.Number(), tk.Players(), tk.Joined(), gone, tk.Identity(a))
			}
		})
	}
	sc.Leave(a, sametick.TimedOut)
	sc.Leave(a, sametick.Quit)
	expect([]player{a, b}, []player{a, b}, nil, ann)
	expect([]player{b}, nil, map[player]sametick.LeaveReason{a: sametick.TimedOut}, ann)
	c := sc.Join(ann)
	expect([]player{b, c}, []player{c}, nil, sametick.Identity{})
	if a == 0 || a >= b || b >= c {
		t.Errorf("the seats were %d, %d and %d", a, b, c)
	}
}

func TestNewPlayerInheritsNoLoadedRows(t *testing.T) {
	sc := newScript(t, 1)
	sc.State().Units.Spawn(9, unit{})
	if p := sc.Join(sametick.Identity{}); p != 10 {
		t.Fatalf("got player %d", p)
	}
}

func TestInputsSnapAndHoldWhilePressesLastOneTick(t *testing.T) {
	sc := newScript(t, 1)
	p := sc.Join(sametick.Identity{})
	seen := func() (in input) {
		sc.run(func(_ *world, tk *tick) { in = tk.Input(p) })
		return in
	}
	sc.SetInput(p, input{Move: fixed.Float(0.3), Aim: fixed.Pi, Fire: true})
	first := seen()
	if first.Move != fixed.One/4 || !first.Fire || (first.Aim-fixed.Float(3.142)).Abs() > 2 {
		t.Errorf("first got %+v", first)
	}
	if got := seen(); got != (input{Move: first.Move, Aim: first.Aim}) {
		t.Errorf("got %+v after %+v", got, first)
	}
	if sc.SetInput(p, input{Fire: true}); seen().Fire {
		t.Error("a held button pressed again")
	}
	sc.SetInput(p, input{})
	sc.SetInput(p, input{Fire: true})
	sc.SetInput(p, input{Move: -9 * fixed.One})
	if got := seen(); got != (input{Move: -fixed.One, Fire: true}) {
		t.Errorf("a tap and a move out of bounds gave %+v", got)
	}
	if sc.Leave(p, sametick.Quit); seen() != (input{}) {
		t.Error("a leaver still has an input")
	}
}

func TestCommandsEnterOneStepInOrder(t *testing.T) {
	sc := newScript(t, 1)
	a, b := sc.Join(sametick.Identity{}), sc.Join(sametick.Identity{})
	heard := func() (lines []string) {
		sc.run(func(s *world, _ *tick) {
			for p, command := range s.Chat.All() {
				lines = append(lines, map[player]string{a: "a:", b: "b:"}[p]+command.Text)
			}
			wantError(t, s.Chat.Send(say{}), "belongs to no player")
		})
		return lines
	}
	must(t, sc.As(a).Chat.Send(say{Text: "1"}))
	must(t, sc.As(a).Chat.Send(say{Text: "2"}))
	must(t, sc.As(b).Chat.Send(say{Text: "3"}))
	if got := heard(); !slices.Equal(got, []string{"a:1", "a:2", "b:3"}) {
		t.Errorf("got %q", got)
	}
	must(t, sc.As(b).Chat.Send(say{Text: "bye"}))
	sc.Leave(b, sametick.Quit)
	must(t, sc.As(a).Chat.Send(say{Text: "wait"}))
	sc.Leave(a, sametick.Kicked)
	if got := heard(); !slices.Equal(got, []string{"b:bye"}) {
		t.Errorf("the next tick got %q", got)
	}
}

func TestSendRefusesWhatAHostWould(t *testing.T) {
	sc := newScript(t, 1)
	p := sc.Join(sametick.Identity{})
	wantError(t, sc.State().Chat.Send(say{}), "Sim.As")
	wantError(t, sc.As(p+1).Chat.Send(say{}), "not in the match")
	wantError(t, sc.As(p).Chat.Send(say{Text: "far too long"}), "say.Text", "max=8")
	wantError(t, sc.As(p).Chat.Send(say{Text: "\xff"}), "say.Text", "UTF-8")
	wantError(t, sc.As(p).Chat.Send(say{Volume: 11}), "say.Volume", "min and max")
	sc.run(func(s *world, _ *tick) {
		for _, command := range s.Chat.All() {
			t.Errorf("Step got %+v", command)
		}
	})
}

func TestEventsAreDeepCopiesThatLastOneTick(t *testing.T) {
	sc := newScript(t, 1)
	var id entity
	sc.run(func(s *world, _ *tick) {
		id = s.Units.Spawn(0, unit{})
		bag := []entity{id}
		s.News.Emit(id, unit{Bag: bag})
		s.News.EmitTo(entity{}, unit{Health: 2}, 1, 2)
		clear(bag)
	})
	got := slices.Collect(sc.State().News.All())
	if len(got) != 2 || got[0].Source != id || got[0].Value.Bag[0] != id || got[1].Value.Health != 2 || got[0].ID == got[1].ID ||
		got[0].Tick != 1 || !got[0].First || got[0].Status != sametick.Confirmed {
		t.Fatalf("got %+v", got)
	}
	sc.run(idle)
	if got = slices.Collect(sc.State().News.All()); got != nil {
		t.Fatalf("the next tick has %+v", got)
	}
}

func TestOnlyTheFirstEndCounts(t *testing.T) {
	sc, want := newScript(t, 1), sametick.Result{Player: 1, Rank: 1, Score: 5}
	if _, ended := sc.Results(); ended {
		t.Error("ended before it began")
	}
	sc.run(func(_ *world, tk *tick) {
		tk.End(want)
		tk.End(sametick.Result{Player: 2})
	})
	if got, ended := sc.Results(); !ended || !slices.Equal(got, []sametick.Result{want}) {
		t.Errorf("got %v, %t", got, ended)
	}
	wantError(t, sc.try(idle), "ended")
}

func TestKickedPlayerLeavesOnTheNextTickAndRowsStay(t *testing.T) {
	sc := newScript(t, 1)
	p := sc.Join(sametick.Identity{})
	sc.run(func(s *world, tk *tick) {
		s.Units.Spawn(p, unit{})
		tk.Kick(p, "camping")
		tk.Kick(p+1, "nobody")
	})
	sc.run(func(s *world, tk *tick) {
		_, row := s.Units.OwnedBy(p)
		if left := maps.Collect(tk.Left()); len(left) != 1 || left[p] != sametick.Kicked || row == nil {
			t.Errorf("left %v, with the row %v", left, row)
		}
	})
}

func TestStepReportsWhatWouldStopAHost(t *testing.T) {
	for field, step := range map[string]func(*world, *tick){
		"unit.Name: a length of 12":  func(s *world, _ *tick) { s.Units.Spawn(0, unit{Name: "far too long"}) },
		"unit.Bag: a length of 5":    func(s *world, _ *tick) { s.News.Emit(entity{}, unit{Bag: make([]entity, 5)}) },
		"world.Walls: a const field": func(s *world, _ *tick) { s.Walls[0]++ },
	} {
		wantError(t, newScript(t, 1).try(step), field)
	}
}

func TestConstFieldsCanBeSetBetweenSteps(t *testing.T) {
	sc := newScript(t, 1)
	sc.State().Walls = []uint8{7}
	if sc.run(func(s *world, _ *tick) { *s = world{} }); !slices.Equal(sc.State().Walls, []uint8{7}) {
		t.Fatalf("got %v", sc.State().Walls)
	}
}

func TestTicksRoundToTheNearest(t *testing.T) {
	newScript(t, 1).run(func(_ *world, tk *tick) {
		for d, want := range map[time.Duration]int{
			-1: 0, 0: 0, 1: 1, 24 * time.Millisecond: 1, 25 * time.Millisecond: 2, time.Hour: 216000, math.MaxInt64: math.MaxInt32,
		} {
			if got := tk.Ticks(d); got != want {
				t.Errorf("%v is %d ticks, want %d", d, got, want)
			}
		}
		if tk.Rate() != 60 || tk.Seconds() != fixed.Ratio(1, 60) || tk.Number() != 1 || !tk.Decides(entity{}) {
			t.Errorf("tick %d of %v s at %d Hz", tk.Number(), tk.Seconds(), tk.Rate())
		}
	})
}

func TestRunningSimAllocatesNothing(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage counters keep Rand from being inlined")
	}
	sc := newScript(t, 1)
	p, total := sc.Join(sametick.Identity{}), 0
	step := func(s *world, tk *tick) {
		for id, u := range s.Units.Simulated() {
			if u.Health++; u.Health > 20 {
				s.Units.Remove(id)
			}
		}
		for range s.Units.All() {
			total += tk.Rand(1).IntN(3) + tk.Secret().IntN(3)
		}
		for id := range s.Units.SeenBy(p).All() {
			seen, _ := s.Units.SeenBy(p).Get(id)
			total += seen.Health + s.Units.Get(id).Health + int(tk.Input(p).Move)
		}
		for range tk.Left() {
			total++
		}
		for _, command := range s.Chat.All() {
			s.News.EmitTo(entity{}, unit{Name: command.Text}, p, p+1)
		}
		s.Units.SpawnPredicted(p, 0, unit{})
		s.News.Emit(s.Units.Spawn(p, unit{Name: "name"}), unit{})
		for range s.News.All() {
			total++
		}
	}
	for range 50 {
		must(t, sc.As(p).Chat.Send(say{Text: "hello"}))
		sc.run(step)
	}
	// AllocsPerRun makes one call before it measures, which must not take the command.
	measuring := false
	must(t, sc.As(p).Chat.Send(say{Text: "hello"}))
	n := testing.AllocsPerRun(1, func() {
		for i := 0; measuring && i < 50; i++ {
			sc.SetInput(p, input{Fire: true})
			sc.run(step)
		}
		measuring = true
	})
	if n != 0 || total == 0 {
		t.Fatalf("%v allocations", n)
	}
}
