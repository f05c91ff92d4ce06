// Package inputs is the engine of the models in which only inputs travel:
// lockstep, bucket and rollback.
//
// The host orders everything. It puts inputs, commands, joins and leaves on a
// tape that every client reads, and closes each tick once nothing more can be
// added to it. Every peer runs the closed ticks, and so reaches the same State.
// The models differ in when the host closes a tick, and in how far a client runs
// past that on inputs that are not yet final.
//
// Nothing here has a clock, socket or goroutine. docs/input-models.md explains the
// behaviour, and docs/protocol-models.md the format.
package inputs

import (
	"math/bits"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// The first byte of a reliable message. Each goes both ways, unless it says otherwise.
const (
	msgTape   = session.ModelMessages
	msgDesync = session.ModelMessages + 1 // from the client only: its recent hashes
	msgParcel = session.ModelMessages + 2 // a piece of a State
)

// What an entry on a tape is.
const (
	entryInput   = 0
	entryCommand = 1

	// On a client's tape.
	entryReport = 2
	entryRest   = 3
	entrySeal   = 4
	entryReveal = 5
	entryProof  = 6 // that a peer has told another story

	// On the host's.
	entryClock   = 2
	entryAwaited = 3
	entryNote    = 4
	entryStandIn = 5 // a command of the bot that plays for someone
	entryLock    = 6
	entrySealed  = 7 // a seal that is passed on, in a mesh
)

// MaxPlayers is the most in one match, since each is sent all the others' inputs.
const MaxPlayers = 256

const (
	defaultWindow, longestWindow     = 200 * time.Millisecond, time.Second
	defaultPatience, longestPatience = 3 * time.Second, time.Minute

	// sealedWindow stands in a welcome for the window, which lockstep has no use for, to announce commit and reveal.
	sealedWindow = longestWindow + time.Millisecond

	// maxLead is how far past the closed tick an input may be given.
	maxLead = 3 * time.Second
	// maxCatchUp is the most play that a peer runs or gives at one go.
	maxCatchUp = 250 * time.Millisecond
	// pressLife is how late a press still counts.
	pressLife = time.Second

	// fullPace is real time, in percent. The slowest machine may lower it to leastPace.
	fullPace, leastPace = 100, 50
	// chainBits is how much of the running hash goes with each update.
	chainBits = 8
	// maxScript bounds the bytes that a client holds of ticks that it has yet to run.
	maxScript = 128 << 20
)

// timing adds this model's spans of ticks.
type timing struct{ model.Timing }

func newTiming(rate int) timing { return timing{model.NewTiming(rate)} }

// lead is maxLead in ticks, with room for the slowest tick rates.
func (t timing) lead() uint64 { return t.Ticks(maxLead) + 4 }

// interval is how many ticks to leave between packets.
func (t timing) interval(rtt time.Duration) uint64 { return t.Interval(rtt, 7, 50*time.Millisecond) }

// slotBits is the width of an index below n.
func slotBits(n int) uint { return uint(bits.Len(uint(max(n, 1) - 1))) }

// extend adds a tick's hash to the running one, which therefore stays wrong
// after a desync, even if the States come to agree again.
func extend(chain, hash uint64) uint64 {
	z := (chain ^ hash) * 0x9e3779b97f4a7c15
	return z ^ z>>32
}

// tickHash sums up a tick: its State, and whether Step ended the match. prev may be nil.
func tickHash(w, prev *state.World) uint64 {
	if w.Ended {
		return ^w.HashAfter(prev)
	}
	return w.HashAfter(prev)
}
