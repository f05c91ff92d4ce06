package sametick

// Model is a way of keeping players in step. A host picks one for each match,
// and clients learn it when they join. The zero Model stands for the first of
// Game.Models, or else Snapshots. docs/models.md helps to choose.
type Model uint8

// Under the three input models, Lockstep, Bucket and Rollback, only inputs and
// commands travel. Every peer runs Step on the whole State, so Step must be
// deterministic, and nothing in the State is secret.
const (
	// Snapshots has the host run the game, and send each client what it may see.
	Snapshots Model = 1
	// Lockstep runs a tick once every player's input for it is in.
	Lockstep Model = 2
	// Bucket runs each tick on time. A late input misses its turn.
	Bucket Model = 3
	// Rollback guesses the inputs that are late, and runs again when a guess was wrong.
	Rollback Model = 4
	// Owners has each peer run Step for the rows that it owns, and trusts it.
	// A game must be written for that, and list it in Game.Models.
	Owners Model = 5
	// Video has the server run and draw the game, and stream it to browsers. Any game
	// that runs under Snapshots can, through package video.
	Video Model = 6
)

var modelNames = [...]string{
	Snapshots: "snapshots", Lockstep: "lockstep", Bucket: "bucket", Rollback: "rollback", Owners: "owners", Video: "video",
}

func (m Model) known() bool { return m != 0 && int(m) < len(modelNames) }

// String gives the model's name in lower case, and nothing for the zero Model.
func (m Model) String() string { return nameOf(m, "model", modelNames[:]...) }

// MarshalText gives the model's name.
func (m Model) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a model's name.
func (m *Model) UnmarshalText(text []byte) error {
	return parseName(m, text, "model", modelNames[:]...)
}
