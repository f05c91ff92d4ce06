package main

import (
	"cmp"
	"slices"
	"strconv"
	"syscall/js"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/arena/scene"
)

// scoreboard rebuilds its table only when a line changes.
type scoreboard struct {
	body        js.Value
	shown, next []score
}

type score struct {
	arena.Pilot
	player sametick.Player
	own    bool
}

func newScoreboard() *scoreboard {
	setText(byID("goal"), "First to "+strconv.Itoa(arena.KillsToWin))
	return &scoreboard{body: byID("scores")}
}

func (b *scoreboard) show(view *arena.State, me sametick.Player, s *scene.Scene) {
	b.next = b.next[:0]
	for id, pilot := range view.Pilots.All() {
		owner := view.Pilots.Owner(id)
		b.next = append(b.next, score{*pilot, owner, owner == me})
	}
	slices.SortFunc(b.next, func(x, y score) int {
		return cmp.Or(cmp.Compare(y.Kills, x.Kills), cmp.Compare(x.Deaths, y.Deaths), cmp.Compare(x.player, y.player))
	})
	if slices.Equal(b.next, b.shown) {
		return
	}
	b.shown, b.next = b.next, b.shown
	b.body.Call("replaceChildren")
	for _, line := range b.shown {
		row := add(b.body, "tr", "")
		setColour(add(row, "td", line.Name), s.Colour(line.player))
		for _, n := range [...]uint16{line.Kills, line.Deaths, line.Wins} {
			add(row, "td", strconv.Itoa(int(n)))
		}
		if line.own {
			row.Set("className", "own")
			byID("name").Set("placeholder", line.Name)
		}
	}
}
