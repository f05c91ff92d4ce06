package sametick

import (
	"fmt"
	"slices"
	"strings"
)

// Techniques is a set of the ways in which Sametick hides a network. All are
// on by default. Switching some off shows what they are worth.
type Techniques uint32

// The techniques, with the names that String and UnmarshalText use.
const (
	Predict       Techniques = 1 << 0  // predict: simulate one's own rows ahead of the host
	Reconcile     Techniques = 1 << 1  // reconcile: after a correction, rerun the inputs since
	PredictSpawns Techniques = 1 << 2  // spawn: show one's own new rows at once
	Smooth        Techniques = 1 << 3  // smooth: glide to a corrected position
	Interpolate   Techniques = 1 << 4  // interpolate: blend other rows between snapshots
	AbsorbJitter  Techniques = 1 << 5  // jitter: show other rows later when snapshots come unevenly
	Extrapolate   Techniques = 1 << 6  // extrapolate: keep rows moving, briefly, when snapshots stop
	Rewind        Techniques = 1 << 7  // rewind: judge shots by what the shooter saw
	SyncClock     Techniques = 1 << 8  // clock: run ahead, so that inputs arrive just in time
	RepeatInputs  Techniques = 1 << 9  // repeat: send each input until it is acknowledged
	SendDeltas    Techniques = 1 << 10 // delta: send only what changed
	AdaptRate     Techniques = 1 << 11 // rate: send less often on a slow link
)

var techniqueNames = [...]string{
	"predict", "reconcile", "spawn", "smooth", "interpolate", "jitter", "extrapolate", "rewind", "clock", "repeat", "delta", "rate",
}

// String lists the set's names, with commas between.
func (t Techniques) String() string {
	var names []string
	for i, name := range techniqueNames {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// MarshalText gives the text of String.
func (t Techniques) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads names with commas between. The name "all" stands for every technique.
func (t *Techniques) UnmarshalText(text []byte) error {
	var set Techniques
	for name := range strings.SplitSeq(strings.ToLower(string(text)), ",") {
		name = strings.TrimSpace(name)
		switch i := slices.Index(techniqueNames[:], name); {
		case i >= 0:
			set |= 1 << i
		case name == "all":
			set |= 1<<len(techniqueNames) - 1
		case name != "":
			return fmt.Errorf("unknown technique %q; use all, or some of %s", name, strings.Join(techniqueNames[:], ", "))
		}
	}
	*t = set
	return nil
}
