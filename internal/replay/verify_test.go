package replay

import (
	"errors"
	"math"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

func TestRerunGetsAllThatStepHad(t *testing.T) {
	must(t, open(t, playFair(t, "snapshots").file.Bytes()).Verify(bind(t, fairGame())))
}

func TestChangedRulesAreNamedByTickAndField(t *testing.T) {
	file := playFair(t, "snapshots").file.Bytes()
	second := func(s *fair) (sametick.Entity, *visitor) { return s.Visitors.OwnedBy(2) }
	for field, change := range map[string]func(*fair, *sametick.Tick[stroll]){
		"Stall.Till":        func(s *fair, _ *sametick.Tick[stroll]) { s.Stall.Till++ },
		"Lawn[599]":         func(s *fair, _ *sametick.Tick[stroll]) { s.Lawn[599] = !s.Lawn[599] },
		"Visitors[1].Pos.Y": func(s *fair, _ *sametick.Tick[stroll]) { _, v := second(s); v.Pos.Y++ },
		"Visitors[4]":       func(s *fair, _ *sametick.Tick[stroll]) { s.Visitors.Spawn(0, visitor{}) },
		"Pops[2]":           func(s *fair, _ *sametick.Tick[stroll]) { s.Pops.Emit(sametick.Entity{}, pop{}) },
		"the const fields":  func(s *fair, _ *sametick.Tick[stroll]) { s.Plan[3]++ },
		"Step":              func(*fair, *sametick.Tick[stroll]) { panic("a new bug") },
	} {
		game := fairGame()
		game.Step = func(s *fair, t *sametick.Tick[stroll]) {
			if stepFair(s, t); t.Number() == 61 {
				change(s, t)
			}
		}
		var d *Difference
		if err := open(t, file).Verify(bind(t, game)); !errors.As(err, &d) || d.Tick != 61 || d.Field != field || !errors.Is(err, ErrDiffers) {
			t.Errorf("want a difference in %s at tick 61, got %v", field, err)
		}
	}
}

type gauge struct {
	Level float64
	Rings sametick.Events[pop]
}

func TestEventsAndResultsAreCompared(t *testing.T) {
	game := func(height fixed.Num, score int64, last uint64) *sametick.Game[gauge, stroll] {
		return &sametick.Game[gauge, stroll]{Name: "gauge", Step: func(s *gauge, t *sametick.Tick[stroll]) {
			if height != 0 {
				s.Rings.Emit(sametick.Entity{}, pop{Height: height})
			}
			if t.Number() == last {
				t.End(sametick.Result{Score: score})
			}
		}}
	}
	file := record(t, game(fixed.One, 5, 3), 3)
	verify := func(g *sametick.Game[gauge, stroll]) error { return open(t, file).Verify(bind(t, g)) }
	must(t, verify(game(fixed.One, 5, 3)))
	wantError(t, verify(game(fixed.Half, 5, 3)), ErrDiffers, "tick 1: Rings[0].Height: 0.5 in the rerun, 1 in the replay")
	wantError(t, verify(game(0, 5, 3)), ErrDiffers, "Rings[0]: none in the rerun")
	wantError(t, verify(game(fixed.One, 6, 3)), ErrDiffers, "tick 3: the results", "Score:6")
	wantError(t, verify(game(fixed.One, 5, 9)), ErrDiffers, "no end in the rerun")
	wantError(t, verify(game(fixed.One, 5, 2)), ErrDiffers, "tick 3: the match: over")
}

func TestMachinesMayMakeDifferentNaNs(t *testing.T) {
	game := func(bits uint64) *sametick.Game[gauge, stroll] {
		return &sametick.Game[gauge, stroll]{Name: "gauge", Step: func(s *gauge, _ *sametick.Tick[stroll]) { s.Level = math.Float64frombits(bits) }}
	}
	must(t, open(t, record(t, game(0xfff8<<48), 3)).Verify(bind(t, game(0x7ff8<<48))))
}

// record plays a match with no players.
func record[S, I any](t testing.TB, game *sametick.Game[S, I], ticks int) []byte {
	h := newHost(t, game, nil)
	h.start("lockstep")
	for range ticks {
		h.tick(nil, nil)
	}
	must(t, h.close())
	return h.file.Bytes()
}

func TestVerifySaysWhyItCannot(t *testing.T) {
	f := open(t, playFair(t, "rollback").file.Bytes())
	game := fairGame()
	game.Version = "2"
	wantError(t, f.Verify(bind(t, game)), ErrUnverifiable, `version "1"`, `this is "2"`)
	game.Name = "fete"
	wantError(t, f.Verify(bind(t, game)), model.ErrWrongGame, "cannot be verified", `of "fair", not "fete"`)
	other := &sametick.Game[gauge, stroll]{Name: "fair", Version: "1", Step: func(*gauge, *sametick.Tick[stroll]) {}}
	wantError(t, f.Verify(bind(t, other)), model.ErrWrongSchema, "cannot be verified")

	owned := playFair(t, "owners")
	wantError(t, open(t, owned.file.Bytes()).Verify(bind(t, fairGame())), ErrUnverifiable, `the model "owners"`)
	p, _ := play(t, owned.file.Bytes(), fairGame(), 0)
	if must(t, p.Seek(fairTicks)); p.View().Hash() != owned.Hash() {
		t.Error("a replay of another model does not play")
	}
}

type gallery struct {
	Walls    sametick.Table[[4096]byte] `net:"rewind"`
	Pictures int
}

// glare shows one row as if it were very many.
type glare struct{ haze }

func (*glare) Len() int { return 5000 }
func (*glare) Show(i int, _ state.Ref) (state.Meta, bool) {
	return state.Meta{ID: state.ID(i + 1)}, true
}

func TestTooManySightsSpoilOnlyVerifying(t *testing.T) {
	game := &sametick.Game[gallery, stroll]{Name: "gallery", Step: func(s *gallery, _ *sametick.Tick[stroll]) {
		for range s.Walls.SeenBy(1).All() {
			s.Pictures++
		}
	}}
	h := newHost(t, game, nil)
	h.Sight = func(state.Player, int) state.Sight { return &glare{} }
	h.start("snapshots")
	h.tick(nil, nil)
	must(t, h.close())
	wantError(t, open(t, h.file.Bytes()).Verify(bind(t, game)), ErrUnverifiable, "tick 1", "SeenBy")
	p, view := play(t, h.file.Bytes(), game, 0)
	if must(t, p.Seek(1)); view.Pictures != 5000 {
		t.Errorf("the View has %d", view.Pictures)
	}
}
