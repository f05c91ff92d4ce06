package peer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport"
)

// throne is a Node's host, with its doors and its word to the lobby.
type throne struct {
	host     engine.Host
	pipe     transport.Pipe // for the Node's own client
	listener Listener
	next     time.Duration // when a Tick is due
	soundAt  time.Duration // when the host was last not stranded
	deadline time.Duration // for the goodbyes, or zero

	asked Petition
	// bound are those whom the lobby may have as heirs, since an appointment may arrive without its answer.
	bound, wanted []string
}

// ascend starts the match, or carries on an estate.
func (n *Node) ascend(estate *session.Estate) (err error) {
	t, cfg := new(throne), n.cfg.Host
	if n.ready.door != nil {
		t.listener, n.ready.door = n.ready.door, nil
	} else {
		t.listener = n.cfg.Network.Listen(n.reign.Epoch)
	}
	cfg.Endpoint, cfg.Estate, cfg.Migration.Self = transport.Merge(t.listener, &t.pipe), estate, n.cfg.Account
	cfg.Usher = func(from transport.Peer, pass string) (session.Place, error) {
		switch {
		case from == 0:
			return n.cfg.Usher(pass)
		case from%2 == 0: // Merge gives the pipe the even numbers
			return n.cfg.Usher(n.cfg.Account)
		}
		return n.cfg.Usher(t.listener.Account(from/2 + 1))
	}
	if estate != nil {
		cfg.Sync, cfg.Recorder, cfg.Migration.On = estate.Model, nil, true
	}
	if t.host, err = engine.NewHost(cfg); err != nil {
		t.listener.Close()
		return err
	}
	t.next, t.asked, t.bound = n.now+t.host.Interval(), Petition{Heirs: n.reign.Heirs}, slices.Clone(n.reign.Heirs)
	t.host.Bind(t.bound)
	n.throne, t.soundAt = t, n.now
	return nil
}

// rule runs the ticks that are due.
func (n *Node) rule() time.Duration {
	t := n.throne
	if n.now-t.next > engine.MaxLag {
		t.next = n.now
	}
	for ; t.next <= n.now; t.next += t.host.Interval() {
		n.fail(t.host.Tick(n.now))
		t.appoint(n)
	}
	if !t.host.Stranded() {
		t.soundAt = n.now
	}
	switch {
	case n.now-t.soundAt > cmp.Or(n.cfg.Host.ResumeWindow, session.DefaultResumeWindow):
		n.client.Fail(fmt.Errorf("%w: this host has heard from neither the players nor the lobby", transport.ErrTimedOut))
		n.vacate()
	case n.closed && (t.host.Done() || n.now >= t.deadline && t.host.Stopped()):
		n.vacate()
	case n.client.Suspended() && !t.host.Ended():
		t.host.Yield(false)
	}
	return t.next
}

// appoint keeps the lobby's heirs in step with the host's.
func (t *throne) appoint(n *Node) {
	if t.wanted = t.host.Heirs(t.wanted[:0]); !slices.Equal(t.wanted, t.asked.Heirs) && !t.host.Ended() {
		t.asked = Petition{Epoch: n.reign.Epoch, Serial: t.asked.Serial + 1, Heirs: slices.Clone(t.wanted)}
		for _, account := range t.wanted {
			if !slices.Contains(t.bound, account) {
				t.bound = append(t.bound, account)
			}
		}
		n.cfg.Network.Ask(t.asked)
	} else if n.reign.Serial == t.asked.Serial {
		t.bound = append(t.bound[:0], n.reign.Heirs...)
	}
	t.host.Bind(t.bound)
}

// leave hands the match over if the lobby has an heir who is still there, and otherwise ends it.
func (t *throne) leave(n *Node) {
	heir := slices.ContainsFunc(t.wanted, func(heir string) bool { return slices.Contains(n.reign.Heirs, heir) })
	if t.host.Stranded() || heir && !t.host.Ended() {
		t.host.Yield(true) // the next host runs the player's Leave hook
		n.vacate()
		return
	}
	n.fail(t.host.Tick(n.now)) // it takes the player's last commands
	t.host.Stop()
	n.fail(t.host.Tick(n.now))
	t.deadline = n.now + engine.GoodbyeTime
}

// vacate stops hosting. No hook runs, since the match goes on elsewhere or has ended.
func (n *Node) vacate() {
	if t := n.throne; t != nil {
		t.listener.Close()
		n.throne = nil
	}
}
