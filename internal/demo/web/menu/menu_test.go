package menu

import (
	"reflect"
	"slices"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
)

func list[S, I any](game *sametick.Game[S, I]) Game {
	if len(game.Models) == 0 {
		return Game{game.Name, Models[:slices.Index(Models, sametick.Owners)]}
	}
	return Game{game.Name, game.Models}
}

func TestMenuHasTheModelsThatTheGamesList(t *testing.T) {
	if want := []Game{list(&arena.Game), list(&duel.Game), list(&skirmish.Game), list(&crates.Game)}; !reflect.DeepEqual(Games, want) {
		t.Errorf("the menu is %v, and the games say %v", Games, want)
	}
}
