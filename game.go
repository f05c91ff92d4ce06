package sametick

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// Game is the rules of a game whose State is S and whose Input is I.
type Game[S, I any] struct {
	// Name and Version must be the same on a host and its clients. Name is
	// required, and each has at most 64 bytes.
	Name, Version string

	// TickRate is the number of Steps in a second, from 1 to 1,000. Zero means 60.
	TickRate int

	// Models lists the models that the game can run under, the best first.
	// Empty means all of them but Owners, with Snapshots first.
	Models []Model

	// Setup, if set, builds the first State of a match. It runs on the host.
	Setup func(s *S, setup *Setup) error

	// PureSetup promises that Setup depends on nothing but its arguments, and is
	// safe with any settings. Under the input models, early joiners are then sent
	// the settings and run it themselves, in place of downloading the State.
	PureSetup bool

	// Step advances s by one tick. It runs on the host, and again on clients,
	// so it does no I/O and keeps nothing outside s. Under an input model, a
	// Session whose Update is not being called runs it on a goroutine of its own.
	Step func(s *S, t *Tick[I])

	// Relevance, if set, says what a row is to a player. It runs on the host,
	// for each player and each row that Replication.Radius leaves them, and must
	// not change s. Without it a player is sent all of those rows, and predicts
	// the ones that they own.
	Relevance func(s *S, viewer Player, id Entity) Relevance

	// AllowMove, if set, says whether an owner may move a row so, in a table with
	// a Replication.OwnerSpeed. It runs on the host after Step, and must not
	// change s. The axes that the position lacks are zero.
	AllowMove func(s *S, id Entity, from, to fixed.Vec3) bool

	// Bot, if set, makes a player for the lab, the bots command and SuspendBot. The function
	// that it returns is called once a frame, with that player's View and the
	// time since it joined. It may send commands through the View.
	Bot func(me Player, seed uint64) func(view *S, elapsed time.Duration) I

	// Score, if set, gives a player's points so far, for the lab to tell how well the
	// bots play. The lab adds up its rises, so it may start again with each round.
	// It runs on the host after each tick, and must not change s.
	Score func(s *S, p Player) int64

	// Cheats is what the lab needs to know to cheat at the game.
	Cheats Cheats[S, I]

	// Suspension says what a host does about a player who is away.
	Suspension Suspension
}

// Relevance is what one row is to one player.
type Relevance struct {
	// Priority is the row's share of a link that cannot carry every row. One is
	// ordinary, and it counts from 0.001 to 1,000. Zero hides the row: it is never
	// sent to that player.
	Priority float64
	// Predict says whether the player's client simulates the row.
	Predict Prediction
}

// Prediction says whether a client simulates a row, and so shows it in the
// present instead of a little in the past.
type Prediction uint8

// PredictOwned has a row's owner predict it, unless its table is tagged unpredicted.
// PredictAlways suits a shared ball, and PredictNever a row that its owner does not steer just now.
const (
	PredictOwned  Prediction = 0
	PredictAlways Prediction = 1
	PredictNever  Prediction = 2
)

// Validate reports what keeps g from running, such as a field that cannot be
// synchronised. Everything that runs a Game calls it first.
func (g *Game[S, I]) Validate() error {
	_, err := g.compile()
	return err
}

func (g *Game[S, I]) compile() (*state.Plan, error) {
	switch {
	case g.Name == "":
		return nil, errors.New("the Game has no Name; give it one")
	case len(g.Name) > state.MaxGameName || len(g.Version) > state.MaxGameName:
		return nil, fmt.Errorf("a Game's Name and Version have at most %d bytes each; shorten them", state.MaxGameName)
	case g.Step == nil:
		return nil, fmt.Errorf("the Game %q has no Step; give it one", g.Name)
	}
	for _, m := range g.Models {
		if !m.known() {
			return nil, fmt.Errorf("the Models of the Game %q hold the number %d, which is no model", g.Name, m)
		}
	}
	if err := cmp.Or(state.CheckTickRate(g.tickRate()), g.Suspension.check(g.Bot != nil)); err != nil {
		return nil, err
	}
	return state.Compile[S, I]()
}

func (g *Game[S, I]) tickRate() int { return cmp.Or(g.TickRate, state.DefaultTickRate) }

// Clone returns a deep copy of s, in which rows keep their ids and there are no
// events or commands. Assigning a State is no copy: the two share their tables.
// Clone panics if g is not valid.
func (g *Game[S, I]) Clone(s *S) *S {
	plan, err := g.compile()
	if err != nil {
		panic("sametick: " + err.Error())
	}
	return state.Clone(plan, s)
}

// Save encodes s, secrets included, with its fields keyed by name, so that a
// later version of the game can Load it.
func (g *Game[S, I]) Save(s *S) ([]byte, error) {
	plan, err := g.compile()
	if err != nil {
		return nil, err
	}
	return state.Save(plan, g.Name, s)
}

// Load reads what Save wrote into s, as a rule in the Start hook. Fields that
// are new since the save keep their values, and fields that are gone are
// skipped. Rows get new ids, and references to them follow. A value that no
// longer fits its field is an error, which leaves s as it was.
func (g *Game[S, I]) Load(s *S, data []byte) error {
	plan, err := g.compile()
	if err != nil {
		return err
	}
	return state.Load(plan, g.Name, s, data)
}
