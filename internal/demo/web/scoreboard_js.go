package web

import (
	"cmp"
	"slices"
	"strconv"
	"syscall/js"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/demo/web/scores"
	"github.com/sametick/sametick/internal/display/draw"
)

// scoreboard rebuilds its table only when a line changes.
type scoreboard struct {
	body js.Value
	// next gathers the lines for the next show.
	shown, next []scores.Line
}

// goal heads the table, as in "First to 10".
type goal struct {
	words  string
	number int
}

func newScoreboard() *scoreboard { return &scoreboard{body: byID("scores")} }

// setGoal starts the table afresh.
func (b *scoreboard) setGoal(g goal) {
	setText(byID("goal"), g.words+" "+strconv.Itoa(g.number))
	b.shown = b.shown[:0]
	b.body.Call("replaceChildren")
}

func (b *scoreboard) show(me sametick.Player) {
	same := slices.Equal(b.next, b.shown)
	if b.shown, b.next = b.next, b.shown[:0]; same {
		return
	}
	// Every sort of pointers shares its code, which keeps the download small.
	ranked := make([]*scores.Line, len(b.shown))
	for i := range ranked {
		ranked[i] = &b.shown[i]
	}
	slices.SortFunc(ranked, func(x, y *scores.Line) int {
		return cmp.Or(cmp.Compare(y.Numbers[0], x.Numbers[0]), cmp.Compare(x.Numbers[1], y.Numbers[1]), cmp.Compare(x.Player, y.Player))
	})
	b.body.Call("replaceChildren")
	for _, line := range ranked {
		row := add(b.body, "tr", "")
		setColour(add(row, "td", line.Name), draw.Colour(me, line.Player))
		for _, n := range line.Numbers {
			add(row, "td", strconv.Itoa(n))
		}
		if line.Player == me {
			row.Set("className", "own")
			byID("name").Set("placeholder", line.Name)
		}
	}
}
