package sametick

import (
	"math"
	"time"

	"github.com/sametick/sametick/internal/state"
)

// Violation is a sign that a player cheats. A host hands each to its Violation
// hook. docs/fair-play.md has the details.
type Violation struct {
	// Player is the suspect, who may have left, and Who their identity.
	Player Player
	Who    Identity
	// Tick is the host's when it noticed.
	Tick uint64
	// Kind is one of the constants below, or a game's own of up to 32 bytes.
	Kind string
	// Evidence says what happened, in up to 400 bytes of printable text.
	Evidence string
	// Count is how many of this Kind the account has had in the match, with this one.
	// After the first 10, the hook hears only of the newest in each second.
	Count int
	// Sanction is what will be done, unless the hook returns another.
	Sanction Sanction
}

// The kinds of Violation that Sametick finds by itself. The first four end the
// player's session whatever the hook says, as it cannot go on.
const (
	ViolationProtocol     = "protocol"     // data that no honest client sends
	ViolationCommand      = "command"      // a command that breaks its tags
	ViolationFlood        = "flood"        // more commands or messages than the host can hold
	ViolationEquivocation = "equivocation" // inputs other than those committed to, under Turns.CommitReveal
	ViolationRate         = "rate"         // messages past their rate, which were not passed on
	ViolationSpeed        = "speed"        // inputs from a clock that runs fast
	ViolationMovement     = "movement"     // moves far past Replication.OwnerSpeed
	ViolationOutlier      = "outlier"      // a Statistic past its limit, which flags the match for review
)

// Sanction is what a host does about a Violation. The zero Sanction only logs it.
type Sanction struct {
	// Review flags the player, so that the match's replay is kept for people to judge.
	Review bool
	// Kick removes the player, who may join again.
	Kick bool
	// Ban, if positive, removes the player and keeps their account out for that long:
	// out of this match, and if a lobby has placed it, out of the game. It is
	// ignored for ViolationOutlier, as a statistic is no proof.
	Ban time.Duration
}

// Forever is a Ban that never ends.
const Forever time.Duration = math.MaxInt64

// Statistic is a number that a game measures of each player, such as accuracy or
// turn speed. A player whose recent mean passes a limit is a ViolationOutlier.
type Statistic struct {
	// Name tells it from the game's others, of which there may be 64 in all.
	Name string
	// Samples is how many of the latest make the mean, up to 10,000. Zero means 30.
	Samples int
	// Above and Below are the limits. Zero is none, so for a limit of zero give a tiny one.
	Above, Below float64
}

// Report adds a Violation to the match's stream, of a player who is there or has
// lately left. It counts only on the host, and changes nothing in the State.
func (t *Tick[I]) Report(p Player, kind, evidence string) {
	if r := t.world.Referee; r != nil {
		r.Report(state.Player(p), kind, evidence)
	}
}

// Measure gives a player's Statistic one more sample, unless that is not finite.
// It counts only on the host, and changes nothing in the State.
func (t *Tick[I]) Measure(p Player, s Statistic, sample float64) {
	if r := t.world.Referee; r != nil {
		r.Measure(state.Player(p), state.Statistic(s), sample)
	}
}
