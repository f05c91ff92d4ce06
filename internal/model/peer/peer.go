// Package peer is one player's machine in a match that has no server: a client,
// and the host for as long as the lobby says so.
//
// Nothing here has a clock, socket or goroutine. docs/player-hosts.md explains the scheme.
package peer

import (
	"slices"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
)

// Reign is who hosts a match, as the lobby has it.
type Reign struct {
	// Epoch counts from 1, and is zero while the Reign is unknown. A match begins
	// in the first, whose Host the lobby may replace until one has begun it.
	Epoch uint64
	Host  string
	// Heirs, best first, are the only accounts that may claim the next epoch.
	Heirs []string
	// Serial is that of the host's last appointment in this epoch, or zero.
	Serial uint64
}

// Petition is what a peer wants of the lobby: the next epoch if Claim is set,
// and otherwise these heirs. The zero one is nothing.
type Petition struct {
	Epoch, Serial uint64
	Heirs         []string
	Claim         bool
}

// Grant returns the Reign after an account's Petition, and whether that is granted.
func (r Reign) Grant(account string, p Petition) (Reign, bool) {
	switch {
	case p.Epoch != r.Epoch || p.Epoch == 0:
	case p.Claim && slices.Contains(r.Heirs, account):
		return Reign{r.Epoch + 1, account, slices.DeleteFunc(slices.Clone(r.Heirs), func(heir string) bool { return heir == account }), 0}, true
	case !p.Claim && account == r.Host && p.Serial > r.Serial && len(p.Heirs) <= session.MaxHeirs:
		return Reign{r.Epoch, r.Host, slices.Clone(p.Heirs), p.Serial}, true
	}
	return r, false
}

// Network is a peer's way to the lobby and the other players. No method blocks.
type Network interface {
	// Reign is the newest that has been heard.
	Reign() Reign
	// Ask replaces the last Petition. The Network sends it until it is answered.
	Ask(p Petition)
	// Listen opens the host's door in an epoch, and Dial makes one attempt to reach it.
	// The first heir opens the next epoch's beforehand, and may close it and open it again.
	Listen(epoch uint64) Listener
	Dial(account string, epoch uint64) transport.Link
	// DialPeer is for a mesh. Both sides call it, and the two links meet.
	DialPeer(account string, epoch uint64) transport.Link
}

// Listener is a host's endpoint, whose peers count up from 1.
type Listener interface {
	transport.Endpoint
	// Account is that of a connection's player, for which the lobby has vouched.
	Account(peer transport.Peer) string
	Close()
}

// Config describes a Node.
type Config struct {
	Account string
	Network Network
	// Usher returns an account's place in the match. The player is shown the text of an error. It is asked often.
	Usher func(account string) (session.Place, error)
	// Client lacks Dial and DialPeer, and Host lacks Endpoint and Usher. Only a
	// match's first host uses the Recorder.
	Client session.ClientConfig
	Host   session.HostConfig
}
