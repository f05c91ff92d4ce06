// Package menu lists what the demo can play, for its page and its server alike.
package menu

import (
	"slices"
	"strings"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
)

// StartPath is where a POST, with a Choice's name after it, has the server start that match.
const StartPath = "/matches/"

// Game is a game's name, and its models with the best first.
type Game struct {
	Name   string
	Models []sametick.Model
}

// Models are those that the page has a button for.
var Models = []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback}

// Games begin with the one that the page opens on.
var Games = []Game{list(&arena.Game), list(&duel.Game), list(&skirmish.Game)}

func list[S, I any](game *sametick.Game[S, I]) Game {
	if len(game.Models) == 0 {
		return Game{game.Name, Models}
	}
	return Game{game.Name, game.Models}
}

// Best is the game under its first model.
func (g Game) Best() Choice { return Choice{g.Name, g.Models[0]} }

// Choice is a game under a model. The demo has at most one match of each.
type Choice struct {
	Game  string
	Model sametick.Model
}

// String names the choice and its match, as in duel-rollback.
func (c Choice) String() string { return c.Game + "-" + c.Model.String() }

// Offered reports whether the game is on the menu, and runs under the model.
func (c Choice) Offered() bool {
	return slices.ContainsFunc(Games, func(g Game) bool { return g.Name == c.Game && slices.Contains(g.Models, c.Model) })
}

// Parse reads what String wrote. For anything that is not on offer it gives the first choice, and false.
func Parse(name string) (Choice, bool) {
	var c Choice
	game, model, _ := strings.Cut(name, "-")
	if c.Game = game; c.Model.UnmarshalText([]byte(model)) != nil || !c.Offered() {
		return Games[0].Best(), false
	}
	return c, true
}
