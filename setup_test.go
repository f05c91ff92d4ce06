package sametick_test

import (
	"errors"
	"testing"

	"github.com/sametick/sametick"
)

type rules struct {
	Map   string `net:"max=8"`
	Teams bool
	Lives int
	Rate  int
	Dice  [2]uint64
}

var errNoLives = errors.New("no lives")

func start(settings map[string]string) (*sametick.Sim[rules, input], error) {
	game := gameOf[rules]()
	game.TickRate = 30
	game.Setup = func(s *rules, setup *sametick.Setup) error {
		*s = rules{
			setup.Text("map", "dust"), setup.Bool("teams", true), setup.Int("lives", 3, 0, 9), setup.TickRate(),
			[2]uint64{setup.Rand(0).Uint64(), setup.Secret().Uint64()},
		}
		if s.Lives == 0 {
			return errNoLives
		}
		return nil
	}
	return sametick.NewSim(game, sametick.SimOptions{Settings: settings})
}

func TestSetupReadsSettingsOrTheirFallbacks(t *testing.T) {
	plain, err := start(nil)
	must(t, err)
	dice := plain.State().Dice
	if got := *plain.State(); got != (rules{"dust", true, 3, 30, dice}) || dice[0] == dice[1] {
		t.Errorf("got %+v", got)
	}
	set, err := start(map[string]string{"map": "", "teams": " Off", "lives": "9 "})
	if must(t, err); *set.State() != (rules{"", false, 9, 30, dice}) {
		t.Errorf("got %+v", *set.State())
	}
}

func TestBadSettingStopsTheMatchByName(t *testing.T) {
	for want, settings := range map[string]map[string]string{
		`teams="maybe" is not true or false`:                     {"teams": "maybe", "lives": "0"},
		`lives="10" is not a whole number from 0 to 9`:           {"lives": "10"},
		`lives="1.5" is not a whole number`:                      {"lives": "1.5"},
		`unknown setting "mpa"; this game has lives, map, teams`: {"mpa": "x"},
	} {
		_, err := start(settings)
		wantError(t, err, want)
	}
	_, err := sametick.NewSim(gameOf[rules](), sametick.SimOptions{Settings: map[string]string{"map": "x"}})
	wantError(t, err, "this game has none")
	if _, err = start(map[string]string{"lives": "0"}); !errors.Is(err, errNoLives) {
		t.Errorf("got %v, want Setup's own error", err)
	}
}
