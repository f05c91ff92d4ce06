package peer

import (
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
)

// watchInterval is how often a Node that does not host looks at the Reign and at its host.
const watchInterval = 20 * time.Millisecond

// gatherTime is how long players take to hear of a new host, if the lobby's word is lost once.
const gatherTime = 300 * time.Millisecond

// Node is one player's machine. One goroutine at a time uses it and its Client.
type Node struct {
	cfg    Config
	client *session.Client
	reign  Reign // that it follows
	throne *throne
	// standby is for the next epoch, and ready for the present one, until it has been put to use.
	standby, ready standby
	now            time.Duration

	err error

	claiming, closed bool
}

// New starts to join. If the Reign says so, the first Tend starts the match.
func New(cfg Config) (_ *Node, err error) {
	if err := cfg.Host.Migration.Complete(cfg.Host.ResumeWindow); err != nil {
		return nil, err
	}
	n := &Node{cfg: cfg}
	cfg.Client.Dial, cfg.Client.DialPeer, cfg.Client.Persistent = n.dial, n.dialPeer, true
	n.client, err = engine.NewClient(cfg.Client)
	return n, err
}

// Client is the player's session, which carries on through migrations.
func (n *Node) Client() *session.Client { return n.client }

// Host is nil unless the Node hosts.
func (n *Node) Host() engine.Host {
	if n.throne == nil {
		return nil
	}
	return n.throne.host
}

// Reign is the one that the Node follows.
func (n *Node) Reign() Reign { return n.reign }

// dial returns nil while there is nobody to dial.
func (n *Node) dial() transport.Link {
	switch {
	case n.throne != nil:
		return n.throne.pipe.Dial()
	case n.reign.Epoch == 0 || n.reign.Host == n.cfg.Account:
		return nil
	case n.ready.link != nil:
		defer func() { n.ready.link = nil }()
		return n.ready.link
	}
	return n.cfg.Network.Dial(n.reign.Host, n.reign.Epoch)
}

func (n *Node) dialPeer(account string) transport.Link {
	if n.throne != nil || account == n.reign.Host {
		return nil
	}
	return n.cfg.Network.DialPeer(account, n.reign.Epoch)
}

// Tend follows the Reign, and runs the host's Tick if that is due. It returns when to call it again, at the latest.
func (n *Node) Tend(now time.Duration) time.Duration {
	n.now = max(n.now, now)
	if r := n.cfg.Network.Reign(); r.Epoch > n.reign.Epoch || r.Epoch == 1 && n.reign.Epoch == 1 && r.Host != n.reign.Host {
		n.follow(r)
	} else if r.Epoch == n.reign.Epoch {
		n.reign = r
	}
	if n.throne != nil {
		return n.rule()
	}
	n.standby.tend(n)
	if claim := n.orphaned(); claim != n.claiming {
		var p Petition
		if n.claiming = claim; claim {
			p = Petition{Epoch: n.reign.Epoch, Claim: true}
		}
		n.cfg.Network.Ask(p)
	}
	return n.now + watchInterval
}

// orphaned reports that it is this player's turn to take over.
func (n *Node) orphaned() bool {
	rank := 0
	for _, heir := range n.reign.Heirs {
		if heir == n.cfg.Account {
			return n.client.Orphaned(rank, n.left(n.reign.Host))
		} else if !n.left(heir) {
			rank++
		}
	}
	return false
}

func (n *Node) left(account string) bool {
	place, err := n.cfg.Usher(account)
	return err != nil || !place.Held()
}

// follow leaves the last host, who may be this one, for that of a Reign.
func (n *Node) follow(r Reign) {
	last, c := n.reign, n.client
	n.vacate()
	n.reign, n.claiming = r, false
	if n.ready.close(); n.standby.suits(r) {
		n.ready, n.standby = n.standby, standby{}
	}
	n.standby.close()
	if n.cfg.Network.Ask(Petition{}); n.closed {
		return
	}
	departed, estate := c.Forsaken(), (*session.Estate)(nil)
	patience := n.cfg.Host.Migration.Timeout
	if n.ready.door != nil && c.Conn != nil { // those who are still there have links already
		patience = min(patience, gatherTime+2*c.Conn.RTT())
	}
	if last.Epoch != 0 {
		estate = c.Turn(n.now)
	}
	// A host that has lost the match, by starting again, waits for an heir to take over.
	if r.Host != n.cfg.Account || c.Err != nil || estate == nil && (r.Epoch > 1 || r.Serial > 0) {
		return
	}
	if estate != nil {
		estate.Heirs, estate.Deposed, estate.Departed, estate.Now, estate.Patience = r.Heirs, last.Host, departed, n.now, patience
	}
	if err := n.ascend(estate); err != nil {
		n.fail(err)
	}
}

// Err is why the Node's host could not start or go on, or nil. It also ends the Client.
func (n *Node) Err() error { return n.err }

func (n *Node) fail(err error) {
	if err != nil && n.err == nil {
		n.err = err
		n.client.Fail(fmt.Errorf("hosting the match: %w", err))
	}
}

// Close leaves the match. A host hands it over, or if it has no heir ends it, and
// then needs Tend until Done to tell the players.
func (n *Node) Close() {
	if n.closed {
		return
	}
	n.closed = true
	n.client.Close()
	n.standby.close()
	n.ready.close()
	if t := n.throne; t != nil {
		t.leave(n)
	}
	if n.claiming {
		n.cfg.Network.Ask(Petition{})
	}
}

// Done reports that the Node is closed, and has nothing left to do.
func (n *Node) Done() bool { return n.closed && n.throne == nil }
