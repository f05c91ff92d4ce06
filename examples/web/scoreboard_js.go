package web

import (
	"cmp"
	"slices"
	"strconv"
	"syscall/js"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/draw"
)

// scoreboard rebuilds its table only when a line changes.
type scoreboard struct {
	body        js.Value
	shown, next []score
}

// score has a number for each column. The most in the first leads, and then the least in the second.
type score struct {
	player  sametick.Player
	name    string
	numbers [3]int
}

func newScoreboard() *scoreboard { return &scoreboard{body: byID("scores")} }

// setGoal starts the table afresh.
func (b *scoreboard) setGoal(words string, number int) {
	setText(byID("goal"), words+" "+strconv.Itoa(number))
	b.shown = b.shown[:0]
	b.body.Call("replaceChildren")
}

// add gives a line for the next show.
func (b *scoreboard) add(p sametick.Player, name string, first, second, third int) {
	b.next = append(b.next, score{p, name, [...]int{first, second, third}})
}

func (b *scoreboard) show(me sametick.Player) {
	slices.SortFunc(b.next, func(x, y score) int {
		return cmp.Or(cmp.Compare(y.numbers[0], x.numbers[0]), cmp.Compare(x.numbers[1], y.numbers[1]), cmp.Compare(x.player, y.player))
	})
	same := slices.Equal(b.next, b.shown)
	if b.shown, b.next = b.next, b.shown[:0]; same {
		return
	}
	b.body.Call("replaceChildren")
	for _, line := range b.shown {
		row := add(b.body, "tr", "")
		setColour(add(row, "td", line.name), draw.Colour(me, line.player))
		for _, n := range line.numbers {
			add(row, "td", strconv.Itoa(n))
		}
		if line.player == me {
			row.Set("className", "own")
			byID("name").Set("placeholder", line.name)
		}
	}
}
