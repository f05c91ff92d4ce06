package state

import (
	"slices"
	"testing"
)

func TestAPlayerMayJoinOnTheTickThatOthersLeave(t *testing.T) {
	var w World
	for p := range Player(3) {
		w.Join(&Seat{Player: p + 1})
	}
	w.EndTick()
	w.Leave(1, 1)
	w.Leave(3, 1)
	w.Join(&Seat{Player: 4})
	if w.EndTick(); !slices.Equal(w.Players, []Player{2, 4}) || w.Seat(4) == nil || w.Seat(3) != nil {
		t.Errorf("the players are %v", w.Players)
	}
}
