// Package rtc connects players to each other, through whatever NATs lie between.
//
// ICE finds the path, with signals that the caller carries. Two native peers
// then speak netcode over it. If either is a browser, they use an unordered,
// unreliable data channel. docs/transport.md has the rules and the signals' format.
package rtc

import (
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// MaxSignal is the most bytes in a signal, which is printable ASCII.
const MaxSignal = 3072

// The paths that a link can take.
const (
	Direct   = "direct"
	Relay    = "relay"
	RelayTCP = "relay-tcp" // either player reaches their relay by TCP or TLS
)

// Server is a STUN or TURN server.
type Server struct {
	// URLs begin with stun:, turn: or turns:, and may end in ?transport=tcp.
	// They are ways to one server, of which a link needs only one.
	URLs                 []string
	Username, Credential string
}

// Config configures an Exchange. Its functions are called from many goroutines.
type Config struct {
	Account string
	// Servers is asked for each attempt, as credentials are short-lived.
	Servers func() []Server
	// RelayOnly keeps this player's addresses from the others, and theirs from this one.
	RelayOnly bool
	// Loopback is for players who are all on one machine: only loopback addresses
	// are offered or tried. Otherwise none are.
	Loopback bool
	// Signal passes data to the Signalled of another account, without blocking.
	// It may lose, double or reorder.
	Signal func(to, data string)
	// Wake gets a value, if it has room, whenever there is something to poll.
	Wake chan<- struct{}
}

const (
	// dialTimeout bounds an attempt, at either end.
	dialTimeout = 8 * time.Second
	// closeTimeout is how long a closed link may take over its last packets.
	closeTimeout = 500 * time.Millisecond
	// maxURLs is how many of the servers' URLs an attempt uses.
	maxURLs = 8
)

var (
	errShut       = fmt.Errorf("%w: this player has left", transport.ErrClosed)
	errHungUp     = fmt.Errorf("%w: the other player gave up the attempt", transport.ErrClosed)
	errReplaced   = fmt.Errorf("%w: the other player has made too many newer connections", transport.ErrClosed)
	errSelf       = fmt.Errorf("%w: a player cannot dial their own account", transport.ErrClosed)
	errCrowded    = fmt.Errorf("%w: a player holds at most %d connections", transport.ErrFull, maxLinks)
	errUnanswered = fmt.Errorf("%w: the other player did not answer through the lobby", transport.ErrTimedOut)
	errNoPath     = fmt.Errorf("%w: found no path to the other player", transport.ErrTimedOut)
	errNoRelay    = fmt.Errorf("%w, and no relay; check that a TURN server is set up and can be reached", errNoPath)
)

func (c *Config) servers() (servers []Server) {
	if c.Servers == nil {
		return nil
	}
	room := maxURLs
	for _, s := range c.Servers() {
		if s.URLs = s.URLs[:min(len(s.URLs), room)]; len(s.URLs) > 0 {
			servers, room = append(servers, s), room-len(s.URLs)
		}
	}
	return servers
}
