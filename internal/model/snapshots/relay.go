package snapshots

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

const (
	// A player's messages may cost the host this many bytes a second, counted
	// once for each recipient, after a burst of this long's worth.
	messageRate  = 4 << 20
	messageBurst = 12 * time.Second
	// minMessageCost is what the smallest message counts as.
	minMessageCost = 256
	// relayedQueue is how many bytes may wait for a player when another's message is added.
	relayedQueue = sametick.MaxReliable / 2
	// maxMail bounds the messages that wait for a host's tick or a client's frame.
	maxMail = 4 * sametick.MaxReliable
)

// relay is a host's part in messages.
type relay struct {
	envelope   model.Envelope
	recipients []*guest
	post       func(sametick.Message) error // Host.Post, bound once

	mu              sync.Mutex
	posted, sending model.Mailbox
}

// Post sends a message from the host on its next tick. Unlike the other
// methods, it may be called from any goroutine.
func (h *Host) Post(m sametick.Message) error {
	switch err := model.CheckMessage(m); {
	case err != nil:
		return err
	case h.cfg.Hooks.Message == nil:
		return model.ErrNoMessages
	case m.To == sametick.Host:
		return errors.New("the host's message is for nobody; set To to a player or to Everyone")
	}
	r := &h.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.posted.Size() > maxMail {
		return fmt.Errorf("%w: over %d bytes", conn.ErrOverloaded, maxMail)
	}
	m.From, m.Err = sametick.Host, nil
	r.posted.Add(m)
	return nil
}

// sendPosted sends the host's own messages. A player who has no room for a
// reliable one is too slow for the game.
func (h *Host) sendPosted() {
	r := &h.relay
	r.mu.Lock()
	r.posted, r.sending = r.sending, r.posted
	r.mu.Unlock()
	for _, m := range r.sending.Messages() {
		r.envelope.Seal(m)
		for _, g := range h.recipients(m) {
			g.checkSent(r.envelope.Send(g.conn, h.now))
		}
	}
	r.envelope.Release()
	r.sending.Clear()
}

// recipients lists the players that m is for, until the next call.
func (h *Host) recipients(m sametick.Message) []*guest {
	list := h.relay.recipients[:0]
	if m.To == sametick.Everyone {
		for _, g := range h.players {
			if g.playing() && sametick.Player(g.seat.Player) != m.From {
				list = append(list, g)
			}
		}
	} else if g := h.player(state.Player(m.To)); g != nil && g.playing() {
		list = append(list, g)
	}
	h.relay.recipients = list
	return list
}

// Reliable implements conn.ChannelHandler.
func (g *guest) Reliable(_ int, data []byte) error { return g.relay(data, true) }

// Unreliable implements conn.ChannelHandler.
func (g *guest) Unreliable(data []byte) error { return g.relay(data, false) }

func (g *guest) relay(data []byte, reliable bool) error {
	h := g.host
	m, err := model.OpenMessage(data, reliable)
	if err != nil {
		return err
	}
	m.From, m.Err = sametick.Player(g.seat.Player), nil
	cost := time.Duration(max(len(data), minMessageCost)) * time.Second / messageRate
	if g.messagesPaid = max(g.messagesPaid, h.now) + cost; g.messagesPaid > h.now+4*messageBurst {
		return model.ErrRateLimited
	}
	if !g.playing() {
		return nil
	}
	to := h.recipients(m)
	cost *= time.Duration(max(len(to)-1, 0))
	switch {
	case g.messagesPaid+cost > h.now+messageBurst:
		g.notify(m, model.ErrRateLimited)
	case len(to) == 0 && m.To != sametick.Host && m.To != sametick.Everyone:
		g.notify(m, model.ErrNoSuchPlayer)
	case h.cfg.Hooks.Message(h.world.World, m, h.relay.post):
		g.messagesPaid += cost
		g.pass(m, to)
	case m.To != sametick.Host:
		g.notify(m, model.ErrNotPassed)
	}
	return nil
}

// pass sends a player's message on. It leaves room in each recipient's queue
// for the host's own, so that nobody can have another player dropped by filling it.
func (g *guest) pass(m sametick.Message, to []*guest) {
	e := &g.host.relay.envelope
	e.Seal(m)
	to = slices.DeleteFunc(to, func(other *guest) bool {
		return (m.Delivery != sametick.Reliable || other.conn.Queued() <= relayedQueue) && e.Send(other.conn, g.host.now) == nil
	})
	e.Release()
	for _, missed := range to {
		m.To = sametick.Player(missed.seat.Player)
		g.notify(m, conn.ErrOverloaded)
	}
}

// notify tells a player why their reliable message went no further.
func (g *guest) notify(m sametick.Message, why error) {
	if m.Delivery == sametick.Reliable && g.playing() {
		m.From, m.Data, m.Err = sametick.Host, nil, why
		g.host.relay.envelope.Seal(m)
		g.checkSent(g.host.relay.envelope.Send(g.conn, g.host.now))
	}
}
