package sametick_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sametick/sametick"
)

type parcel struct {
	Dents int32
	Held  bool `net:"held"`
}

type yard struct {
	Total   int32
	Parcels sametick.Table[parcel]
	Plain   sametick.Table[struct{ N int32 }]
	Knocks  sametick.Posts[int32]
}

// newYard gives a function that runs one Step.
func newYard(t *testing.T) (*sametick.Game[yard, struct{}], *sametick.Sim[yard, struct{}], func(func(s *yard))) {
	var next func(s *yard)
	game := &sametick.Game[yard, struct{}]{Name: "yard", Step: func(s *yard, _ *sametick.Tick[struct{}]) { next(s) }}
	sim, err := sametick.NewSim(game, sametick.SimOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return game, sim, func(step func(s *yard)) {
		t.Helper()
		next = step
		if err := sim.Step(); err != nil {
			t.Fatal(err)
		}
	}
}

func (s *yard) take() (values []int32) {
	for _, v := range s.Knocks.Take() {
		values = append(values, v)
	}
	return values
}

func TestPostsWaitInTheStateUntilTakenOnce(t *testing.T) {
	game, sim, step := newYard(t)
	expect := func(got []int32, want ...int32) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("took %v, want %v", got, want)
		}
	}
	step(func(s *yard) {
		a, b := s.Parcels.Spawn(0, parcel{}), s.Parcels.Spawn(0, parcel{})
		s.Knocks.Post(a, b, 1)
		expect(s.take(), 1)
		s.Knocks.Post(a, b, 2)
		s.Knocks.Post(b, a, 3)
		s.Knocks.Post(b, sametick.Entity{}, 4)
		s.Parcels.Remove(a)
	})
	clone := game.Clone(sim.State())
	saved, err := game.Save(sim.State())
	if err != nil {
		t.Fatal(err)
	}
	step(func(s *yard) { expect(s.take(), 2, 4) })
	step(func(s *yard) { expect(s.take()) })
	*sim.State() = *clone
	step(func(s *yard) { expect(s.take(), 2, 4) })
	if err := game.Load(sim.State(), saved); err != nil {
		t.Fatal(err)
	}
	step(func(s *yard) { expect(s.take(), 2, 4) })
}

func TestTouchTakesWhatIsFreeAndGrabWhatIsNotHeld(t *testing.T) {
	_, sim, step := newYard(t)
	p, q := sim.Join(sametick.Identity{}), sim.Join(sametick.Identity{})
	var id sametick.Entity
	expect := func(what string, got, want bool, owner sametick.Player, held bool) {
		t.Helper()
		if boxes := &sim.State().Parcels; got != want || boxes.Owner(id) != owner || boxes.Get(id).Held != held {
			t.Errorf("%s: %v, with owner %d and held %v", what, got, boxes.Owner(id), boxes.Get(id).Held)
		}
	}
	step(func(s *yard) {
		id = s.Parcels.Spawn(0, parcel{})
		expect("nobody's touch", s.Parcels.Touch(id, 0), false, 0, false)
		expect("first touch", s.Parcels.Touch(id, p), true, p, false)
		expect("second touch", s.Parcels.Touch(id, q), false, p, false)
		expect("first grab", s.Parcels.Grab(id, q), true, q, true)
		expect("second grab", s.Parcels.Grab(id, p), false, q, true)
		expect("the holder's touch", s.Parcels.Touch(id, q), true, q, true)
	})
	sim.Leave(q, sametick.Quit)
	step(func(s *yard) { expect("a touch of a leaver's", s.Parcels.Touch(id, p), true, p, false) })
}

func TestTouchNamesATableThatCannotBeTouched(t *testing.T) {
	_, _, step := newYard(t)
	defer func() {
		if text, _ := recover().(string); !strings.Contains(text, "Plain") || !strings.Contains(text, "held") {
			t.Errorf("panicked with %q", text)
		}
	}()
	step(func(s *yard) { s.Plain.Touch(s.Plain.Spawn(0, struct{ N int32 }{}), 1) })
}

func validate[S any]() error {
	return (&sametick.Game[S, struct{}]{Name: "g", Step: func(*S, *sametick.Tick[struct{}]) {}}).Validate()
}

func TestMisplacedOwnershipTagsAreRefused(t *testing.T) {
	for want, err := range map[string]error{
		"held is for a field of a Table's row": validate[struct {
			Held bool `net:"held"`
		}](),
		"one bool that is tagged held": validate[struct {
			Rows sametick.Table[struct {
				A [2]bool `net:"held"`
			}]
		}](),
		"use by=host": validate[struct {
			Rows sametick.Table[parcel] `net:"by=me"`
		}](),
		"it applies to a Table": validate[struct {
			Knocks sametick.Posts[int32] `net:"by=host"`
		}](),
		"Knocks[]: a map": validate[struct{ Knocks sametick.Posts[map[int]int] }](),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
