// Package menu lists what the demo can play, for its page and its server alike.
package menu

import (
	"slices"
	"strings"

	"github.com/sametick/sametick"
)

// StartPath is where a POST, with a Choice's name after it, has the server start that match.
const StartPath = "/matches/"

// HostingClient names the one client that can host, and so play in a room with no server. It has every game.
const HostingClient = "hosting"

// Game is a game's name, and its models with the best first.
type Game struct {
	Name   string
	Models []sametick.Model
}

// Models are those that the page has a button for.
var Models = []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback, sametick.Owners, sametick.Video}

// Games begin with the one that the page opens on. They are spelt out, since
// naming a game's package here would link it into every client.
var Games = []Game{
	{"arena", []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback, sametick.Owners}},
	{"duel", []sametick.Model{sametick.Rollback, sametick.Lockstep, sametick.Bucket, sametick.Snapshots}},
	{"skirmish", []sametick.Model{sametick.Lockstep, sametick.Bucket, sametick.Rollback}},
	{"crates", []sametick.Model{sametick.Owners, sametick.Snapshots}},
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

// Offered reports whether the game is on the menu, and runs under the model. One that runs under snapshots can be streamed.
func (c Choice) Offered() bool {
	if c.Model == sametick.Video {
		c.Model = sametick.Snapshots
	}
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
