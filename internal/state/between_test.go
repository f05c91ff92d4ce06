package state_test

import (
	"math/rand/v2"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// showsAsBlendDoes holds ShowBetween to Layout.Blend, over rows that come, go and jump.
func showsAsBlendDoes[T any](t *testing.T, draw func(*rand.Rand) T) {
	p, r := planOf[rowsOf[T]](t), rand.New(rand.NewPCG(3, 4))
	from, old := state.NewWorld[rowsOf[T]](p, state.Deciding)
	to, now := state.NewWorld[rowsOf[T]](p, state.Deciding)
	view, shown := state.NewWorld[rowsOf[T]](p, state.Viewing)
	for range 600 {
		old.Rows.Spawn(0, draw(r))
	}
	from.Settle()
	must(t, to.CopyFrom(from))
	to.Tick++
	jumped, count := map[sametick.Entity]bool{}, 0
	for id, row := range now.Rows.All() {
		if count++; r.IntN(9) > 0 {
			*row = draw(r)
		}
		switch fate := r.IntN(20); {
		case count < 300: // a block whose ids stay the same
		case fate == 0:
			now.Rows.Remove(id)
		case fate == 1:
			jumped[now.Rows.Spawn(0, draw(r))] = true
		case fate == 2:
			now.Rows.Teleport(id)
			jumped[id] = true
		}
	}
	to.Settle()
	l := p.Tables[0].Whole
	sample := func(row *T) state.Sample { return state.Sample{Record: pack(t, l, *row, whole), Form: whole} }
	for _, share := range []float64{-1, 0, 0.001, 0.37, 0.999, 1, 7} {
		if must(t, view.ShowBetween(from, to, share)); shown.Rows.Len() != now.Rows.Len() || view.Tick != to.Tick {
			t.Fatalf("%d of %d rows are shown, at tick %d", shown.Rows.Len(), now.Rows.Len(), view.Tick)
		}
		for id, row := range now.Rows.All() {
			want := *row
			if !jumped[id] {
				must(t, l.Blend(state.RefTo(&want), sample(old.Rows.Get(id)), sample(row), fixed.Float(max(share, 0))))
			}
			if got := shown.Rows.Get(id); !sample(got).Equal(sample(&want).Record) {
				t.Fatalf("at %v of the way from\n%+v to\n%+v, got\n%+v, want\n%+v", share, old.Rows.Get(id), *row, *got, want)
			}
		}
	}
}

func TestRowsBetweenFramesBlendAsSnapshotsDo(t *testing.T) {
	showsAsBlendDoes(t, drawNumbers)
	showsAsBlendDoes(t, drawPose)
	showsAsBlendDoes(t, func(r *rand.Rand) item { return item{Count: r.IntN(9), Runes: []uint16{uint16(r.Uint32())}} })
}

func TestGlobalsBlendBetweenFramesAndLogsAreEmpty(t *testing.T) {
	type game struct {
		Ball  fixed.Num
		Goals uint8
		Cheer sametick.Events[uint8]
	}
	p := planOf[game](t)
	from, _ := state.NewWorld[game](p, state.Deciding)
	to, now := state.NewWorld[game](p, state.Deciding)
	view, shown := state.NewWorld[game](p, state.Viewing)
	now.Ball, now.Goals = fixed.Int(8), 1
	now.Cheer.Emit(sametick.Entity{}, 1)
	shown.Cheer.Emit(sametick.Entity{}, 1)
	if must(t, view.ShowBetween(from, to, 0.25)); shown.Ball != fixed.Int(2) || shown.Goals != 0 || len(view.Events[0].Entries) > 0 {
		t.Errorf("got %+v", shown)
	}
}
