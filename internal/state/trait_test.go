package state_test

import (
	"slices"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

func TestTraitsTellWhatMovesAndGroupAnArraysElements(t *testing.T) {
	type row struct {
		Path   [2]fixed.Vec2
		Cells  [2]int16
		Count  uint8
		Frame  float32 `net:"discrete"`
		On     bool
		Who    sametick.Player
		Target sametick.Entity
	}
	want := []state.Trait{
		{true, 0}, {true, 1}, {true, 0}, {true, 1}, {true, 2}, {true, 2}, {true, 3}, {false, 4}, {false, 5}, {false, 6}, {false, 7},
	}
	if got := layoutOf[row](t).Traits(); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}
