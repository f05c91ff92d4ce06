package sametick

// Player is a seat in a match. It is never reused, and zero is nobody.
type Player uint32

// MaxName is the most bytes in a player's name.
const MaxName = 32

// MaxAccount is the most bytes in a player's account.
const MaxAccount = 64

// Identity is who sits in a seat.
type Identity struct {
	// Account is the same whenever the same person joins, though they are then a
	// new Player. It has at most MaxAccount bytes. Without a lobby it
	// is a hash of the client's secret key, which others cannot claim. Those
	// who share that client's session have "+2", "+3" or "+4" after it.
	Account string
	// Name is what the player calls themselves: printable UTF-8 of at most
	// MaxName bytes, perhaps empty, and neither unique nor checked.
	Name string
	// Team is the one that a lobby gave the player, from 1. Without a lobby it is zero.
	Team int
	// Spectator says that they only watch. Hooks see spectators, and Step does not.
	Spectator bool
}

// LeaveReason says why a player left.
type LeaveReason uint8

// The reasons for leaving.
const (
	Quit       LeaveReason = 1 // the client closed its session
	TimedOut   LeaveReason = 2 // the client did not come back within the resume window
	Kicked     LeaveReason = 3 // Step called Kick
	Replaced   LeaveReason = 4 // the same account joined again
	Misbehaved LeaveReason = 5 // the client broke the protocol or a limit
	TooSlow    LeaveReason = 6 // the client's link could not carry its reliable data
	MatchEnded LeaveReason = 7 // only the Leave hook sees this
	Desynced   LeaveReason = 8 // the client's State differed from the host's; see Turns.DropDesynced
	Suspended  LeaveReason = 9 // the player was away for longer than Game.Suspension allows
)

var leaveReasons = [...]string{
	0: "reason 0", Quit: "quit", TimedOut: "timed out", Kicked: "kicked", Replaced: "replaced",
	Misbehaved: "misbehaved", TooSlow: "too slow", MatchEnded: "match ended", Desynced: "desynced", Suspended: "suspended",
}

// String gives the reason in a word or two.
func (r LeaveReason) String() string { return nameOf(r, "reason", leaveReasons[:]...) }

// Result is how a match ended for one player.
type Result struct {
	Player Player
	Rank   int   // 1 is best; team-mates and ties share a rank
	Score  int64 // the game's own points, which no rating depends on
}
