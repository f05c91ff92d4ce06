// Package session is what a match needs under any model: the handshake, seats
// that outlive their connections, hooks, messages, and the way that commands
// leave a View. A model's host embeds Host, and its client is a Side of Client.
//
// Nothing here has a clock, socket or goroutine. Drivers hand in the time and
// an endpoint.
package session

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// The first byte of a reliable message.
const (
	msgHello   = 1 // from the client
	msgTerms   = 2 // from the host
	msgGoodbye = 3 // from the host
	msgLimits  = 4 // from the client
	msgMailbox = 5 // from the client

	msgSuspended = 6  // from the client
	msgPause     = 7  // from the host
	msgWill      = 8  // from the host, to an heir
	msgConfirmed = 9  // from the host
	msgArrears   = 10 // from the host, to a client that returns

	// ModelMessages is the first kind that a model may use.
	ModelMessages = 16
)

const (
	// MaxPlayers is the most that one match holds.
	MaxPlayers = 4096

	// DefaultResumeWindow outlasts a change of network, or a tunnel.
	DefaultResumeWindow = 30 * time.Second
	// A resume window lies between these. A longer one would let tick numbers wrap on the wire.
	shortestResumeWindow = 3 * time.Second
	longestResumeWindow  = 5 * time.Minute

	// maxRequestedRate is more bytes a second than any connection sends.
	maxRequestedRate = 1 << 30
	// MaxCommands bounds one session's commands that have not yet run.
	MaxCommands = 256
	// MaxCommandBytes bounds their size.
	MaxCommandBytes = 256 << 10
	// MaxCommand is the most bytes of one command's encoding.
	MaxCommand = 60 << 10
)

// The limits of the reliable stream each way.
var (
	Upstream   = conn.Limits{Message: 64 << 10, Window: 64 << 10, Queue: 2 * MaxCommandBytes}
	Downstream = conn.Limits{Message: 64 << 20, Window: 1 << 20, Queue: 4 << 20}
)

// Terms are a host's first message to a client that it has admitted.
type Terms struct {
	Model    sametick.Model
	TickRate int
	// Players are the client's own. A spectator has none.
	Players []state.Player
	// Secret takes the seats back over a new connection.
	Secret model.Secret
	// Window is how long they are held.
	Window time.Duration
	// HostTimeout is zero unless the match can migrate.
	HostTimeout time.Duration

	since      uint64 // the last tick before the client came, if the match can migrate
	maxMessage int    // the most bytes in a reliable message, or zero if the client can have no messages
}

func (t *Terms) write(w *wire.Writer) {
	w.Bits(uint64(t.Model), 8)
	w.Wide(uint64(t.TickRate))
	for _, p := range t.Players {
		w.Bool(true)
		w.Bits(uint64(p), 32)
	}
	w.Bool(false)
	wire.Raw(w, t.Secret[:])
	w.Wide(uint64(t.Window / time.Millisecond))
	w.Wide(uint64(t.maxMessage))
	if w.Bool(t.HostTimeout != 0) {
		w.Wide(uint64(t.HostTimeout / time.Millisecond))
		w.Wide(t.since)
	}
}

func readTerms(r *wire.Reader, seats int) (t Terms) {
	t.Model, t.TickRate = sametick.Model(r.Bits(8)), r.Within(r.Wide(), state.MaxTickRate)
	for last := state.Player(0); r.Bool(); last = t.Players[len(t.Players)-1] {
		p := state.Player(r.Bits(32))
		if t.Players = append(t.Players, p); p <= last || len(t.Players) > seats {
			r.Fail()
		}
	}
	r.Raw(t.Secret[:])
	t.Window = time.Duration(r.Within(r.Wide(), int(longestResumeWindow/time.Millisecond))) * time.Millisecond
	if t.maxMessage = r.Within(r.Wide(), sametick.MaxReliable); t.TickRate == 0 || len(t.Players) != seats {
		r.Fail()
	}
	if r.Bool() {
		t.HostTimeout, t.since = max(time.Duration(r.Within(r.Wide(), int(longestHostTimeout/time.Millisecond)))*time.Millisecond, shortestHostTimeout), r.Wide()
	}
	return t
}
