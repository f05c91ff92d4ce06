package lab_test

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

type cards struct {
	Deck  uint8 `net:"to=host"`
	Level uint8 `net:"const"`
	Hands sametick.Table[hand]
	Traps sametick.Table[hand]
}

type hand struct {
	Card uint8 `net:"to=owner"`
}

func TestTheBotThatStandsInSeesOnlyWhatThePlayerWould(t *testing.T) {
	bots, looks := 0, 0
	game := sametick.Game[cards, struct{}]{
		Name: "cards", Suspension: sametick.Suspension{Policy: sametick.SuspendBot},
		Setup: func(s *cards, _ *sametick.Setup) error {
			s.Deck, s.Level = 52, 3
			s.Traps.Spawn(0, hand{})
			return nil
		},
		Step: func(s *cards, t *sametick.Tick[struct{}]) {
			for _, p := range t.Joined() {
				s.Hands.Spawn(p, hand{Card: 7})
			}
		},
		Relevance: func(s *cards, _ sametick.Player, id sametick.Entity) sametick.Relevance {
			if s.Traps.Get(id) != nil {
				return sametick.Relevance{}
			}
			return sametick.Relevance{Priority: 1}
		},
		Bot: func(me sametick.Player, _ uint64) func(*cards, time.Duration) struct{} {
			bots++
			standsIn := bots > 2
			return func(view *cards, _ time.Duration) (none struct{}) {
				if !standsIn {
					return none
				}
				_, own := view.Hands.OwnedBy(me)
				_, other := view.Hands.OwnedBy(3 - me)
				if looks++; view.Deck != 0 || view.Level != 3 || view.Traps.Len() != 0 || own.Card != 7 || other.Card != 0 {
					t.Fatalf("it sees the deck %d, the level %d, %d traps, and the cards %d and %d", view.Deck, view.Level, view.Traps.Len(), own.Card, other.Card)
				}
				return none
			}
		},
	}
	if inStep(t, &game, lab.Options[cards]{Players: 2, Fault: lab.Suspend, For: time.Second}); looks < 8*60-5 {
		t.Errorf("it played %d ticks of 8 s", looks)
	}
}
