// Package owners is distributed authority: every peer runs Step for the rows
// that it decides, and dead-reckons the rest. docs/owners.md has the rules.
//
// Values travel unreliably, through an outlet to an inlet. All else goes by the
// host's reliable streams: a client's deeds up, and the host's news down. A
// row's epoch counts its deciders, and ties a value to the one who gave it.
package owners

import (
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// The first byte of a reliable message.
const (
	msgCommand = session.ModelMessages + iota // from the client
	msgDeeds                                  // from the client: what one tick did
	msgReady                                  // from the client: it will decide again
	msgDirect                                 // from the client: whether a peer's rows reach it without the host
	msgNews                                   // from the host
)

// What a client has done. Zero ends the list.
const (
	deedEvent = iota + 1
	deedClaim
	deedHandover
	deedValue
	deedPost
	deedTook
	deedSpawn
	deedRemove
	deedKeep
	deedAmended
	deedAway
	deedSeal
)

// What the host has to tell. Zero ends the list.
const (
	newsRow = iota + 1
	newsEvent
	newsFate
	newsPost
	newsGone
	newsRan
	newsRefusal
	newsRecall
	newsAmend
	newsJoined
	newsLeft
	newsSeized
	newsRestored
	newsGlobals
)

const (
	// MaxPlayers is the most in a match.
	MaxPlayers = 256
	// maxRows bounds a match's rows. Clients may spawn while there are under a quarter of that.
	maxRows = 1 << 16
	// maxSpawns and maxPosts bound what one client has put in the host's State: of posts, for each decider.
	maxSpawns, maxPosts = 1024, 1024
	// maxValue is the most bytes in a row, an event or a post that a client may send.
	maxValue = 8 << 10
	// batchBytes is the size past which a list of deeds or news is sent, and another begun.
	batchBytes = 24 << 10

	// A client's deeds may cost deedRate bytes a second, with deedBurst saved up.
	// The rest waits, up to maxWaiting.
	deedRate, deedBurst, maxWaiting = 64 << 10, 256 << 10, 1 << 20
	// Of that, so much may go on the rows that are sent with a seal.
	sealRate, sealBurst = deedRate / 4, deedBurst / 4
	// returnRate is the bytes a second that a client's going away and coming back may put in each other's news.
	returnRate = deedRate / 2
)

const (
	// maxReckoning is how long a row moves on with no word of it.
	maxReckoning = 600 * time.Millisecond
	// refresh is the longest that Replication.Reckon holds back word of a moving row.
	refresh = 200 * time.Millisecond
	// settling is how long a row must be still before the host sends it exactly.
	settling = 100 * time.Millisecond
	// patience is how long, beyond two round trips, the host waits for a row that it has recalled.
	patience = time.Second
	// maxLead is how long a client plays on without hearing from the host.
	maxLead = 3 * time.Second
	// maxCatchUp is the most time that one frame makes up for. Earlier ticks are skipped.
	maxCatchUp = 250 * time.Millisecond
	// pulse is the longest that a host leaves between updates, which set the clients' clocks.
	pulse = 100 * time.Millisecond
)

// whole is the form in which a decider has a row.
const whole = state.Exact | state.Hosted

// interval is how many ticks to leave between updates on a link.
func interval(t model.Timing, rtt time.Duration) uint64 {
	return t.Interval(rtt, 3, 33*time.Millisecond)
}

func readPlayer(r *wire.Reader) state.Player { return state.Player(r.Within(r.Wide(), 1<<31-1)) }

// writePlayer takes a number that a game uses as a marker for nobody.
func writePlayer(w *wire.Writer, p state.Player) {
	if p >= 1<<31 {
		p = 0
	}
	w.Wide(uint64(p))
}
