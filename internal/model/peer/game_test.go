package peer_test

import (
	"time"

	"github.com/sametick/sametick"
)

// tally is a game in which anything that is lost, doubled or undone shows.
type tally struct {
	Marked  uint32
	Counted [16]uint32 // each player's commands so far
	Skipped uint32     // commands that came out of turn
	Left    [16]uint8  // why each player left

	Pawns  sametick.Table[pawn]
	Marks  sametick.Events[mark]
	Taps   sametick.Events[tap]
	Counts sametick.Commands[count]
}

type pawn struct {
	X int32
}

// mark is the match's next event. Chance differs between two runs of one tick.
type mark struct{ Number, Chance uint32 }

type tap struct{}

// count is a player's next command. A bot's has no Number.
type count struct {
	Number uint32
	Kick   sametick.Player
	End    bool
}

type input struct {
	Move int8
	Tap  bool `net:"press"`
}

func step(s *tally, t *sametick.Tick[input]) {
	for _, p := range t.Joined() {
		s.Pawns.Spawn(p, pawn{})
	}
	for p, why := range t.Left() {
		s.Left[p] = uint8(why)
	}
	var chance uint32
	for id, pawn := range s.Pawns.Simulated() {
		in := t.Input(s.Pawns.Owner(id))
		if pawn.X += int32(in.Move); in.Tap {
			s.Taps.Emit(id, tap{})
		}
		chance = 31*chance + uint32(pawn.X)
	}
	if !t.Decides(sametick.Entity{}) {
		return
	}
	for p, c := range s.Counts.All() {
		switch {
		case c.Number == 0:
			s.Counted[0]++
			continue
		case c.Number != s.Counted[p]+1:
			s.Skipped++
		case c.End:
			t.End(sametick.Result{Player: p, Rank: 1, Score: int64(s.Marked)})
		case c.Kick != 0:
			t.Kick(c.Kick, "out")
		}
		s.Counted[p] = c.Number
		s.Marked++
		s.Marks.Emit(sametick.Entity{}, mark{s.Marked, chance ^ uint32(t.Number())<<8 ^ uint32(p)})
	}
}

var game = sametick.Game[tally, input]{
	Name: "tally", TickRate: 30, Step: step, Models: models,
	Bot: func(sametick.Player, uint64) func(*tally, time.Duration) input {
		return func(view *tally, _ time.Duration) input {
			_ = view.Counts.Send(count{})
			return input{Move: 100}
		}
	},
}
