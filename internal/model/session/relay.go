package session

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
	// A player's messages may cost the host this many bytes a second, after a
	// burst of this long's worth.
	messageRate  = 4 << 20
	messageBurst = 12 * time.Second
	// minMessageCost is what the smallest message counts as for each recipient, and
	// minSendCost as it is received, which makes 1,024 a second.
	minMessageCost, minSendCost = 256, 4 << 10
	// chatterRate is how many a player may send to others in a second, and at once. One who keeps
	// past it has none passed on, as even a short flood fills the queue of a slow recipient's link.
	chatterRate = 1024
	// Messages up to smallMessage bytes are limited apart from larger ones, so
	// that chat and voice go on during a file. Each sender may have smallQueue
	// bytes of them waiting for each recipient.
	smallMessage = 4 << 10
	smallQueue   = 64 << 10

	// In largest messages: what may wait from a client, for one from the host,
	// and for one from all other players.
	waitingUp, waitingPosted, waitingRelayed = 2, 2, 2
	// waitingDown is more than those checks ever let a client's queue reach.
	waitingDown = 64
	// maxMail bounds the messages that wait for a host's tick or a client's
	// frame. Past fullMail a client asks for no more from other players.
	maxMail  = 8 * sametick.MaxReliable
	fullMail = sametick.MaxReliable / 2
)

// postage is one player's account of messages.
type postage struct {
	// When what they sent is paid for: as received, and as passed on, by whether it was large.
	received time.Duration
	passed   [2]time.Duration
	// chatter is the same for the number of their messages to other players.
	chatter time.Duration

	full    bool      // their client has no room for other players' reliable messages
	relayed []relayed // those that it has not yet acknowledged
}

type relayed struct {
	from    state.Player
	channel int
	mark    uint64
	size    int
	queued  int // as it counts in the connection
}

// relay is a host's part in messages.
type relay struct {
	envelope   model.Envelope
	recipients []*Guest
	post       func(sametick.Message) error // Host.Post, bound once

	mu              sync.Mutex
	posted, sending model.Mailbox
}

// Post sends a message from the host on its next tick. Unlike the other
// methods, it may be called from any goroutine.
func (h *Host) Post(m sametick.Message) error {
	switch err := model.CheckMessage(m, h.Config.MaxMessage); {
	case err != nil:
		return err
	case h.Config.Hooks.Message == nil:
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
	if h.Config.Hooks.Message == nil {
		return
	}
	r := &h.relay
	r.mu.Lock()
	r.posted, r.sending = r.sending, r.posted
	r.mu.Unlock()
	for _, m := range r.sending.Messages() {
		r.envelope.Seal(m)
		for _, g := range h.recipients(m) {
			g.CheckSent(g.post(m))
		}
	}
	r.envelope.Release()
	r.sending.Clear()
}

// post queues the host's sealed message. What other players sent does not count
// against it, so that nobody can have a player dropped by filling their queue.
func (g *Guest) post(m sametick.Message) error {
	h := g.host
	if limit := model.ChannelLimits(h.Config.MaxMessage, waitingPosted).Queue; m.Delivery == sametick.Reliable && g.Conn.QueuedOnChannels() > limit {
		own := g.Conn.QueuedOnChannels()
		for _, r := range g.waitingFromPlayers() {
			own -= r.queued
		}
		if own > limit {
			return fmt.Errorf("%w: over %d bytes", conn.ErrOverloaded, limit)
		}
	}
	return h.relay.envelope.Send(g.Conn, h.Now)
}

func (g *Guest) waitingFromPlayers() []relayed {
	g.relayed = slices.DeleteFunc(g.relayed, func(r relayed) bool {
		_, reached := g.Conn.Progress(r.channel)
		return reached >= r.mark
	})
	return g.relayed
}

// accept queues another player's sealed message, if there is room for it.
func (g *Guest) accept(m sametick.Message) bool {
	h, e := g.host, &g.host.relay.envelope
	if m.Delivery != sametick.Reliable {
		return e.Send(g.Conn, h.Now) == nil
	}
	size, small, large := max(len(m.Data), minMessageCost), 0, 0
	for _, r := range g.waitingFromPlayers() {
		if r.size > smallMessage {
			large += r.size
		} else if r.from == state.Player(m.From) {
			small += r.size
		}
	}
	fits := small+size <= smallQueue
	if size > smallMessage {
		fits = large+size <= model.ChannelLimits(h.Config.MaxMessage, waitingRelayed).Queue
	}
	before := g.Conn.QueuedOnChannels()
	if g.full || !fits || len(g.relayed) >= maxRelayed || e.Send(g.Conn, h.Now) != nil {
		return false
	}
	mark, _ := g.Conn.Progress(m.Channel)
	g.relayed = append(g.relayed, relayed{state.Player(m.From), m.Channel, mark, size, g.Conn.QueuedOnChannels() - before})
	return true
}

// maxRelayed bounds the reliable messages of other players that wait for one.
const maxRelayed = 1024

// recipients lists the players that m is for, until the next call.
func (h *Host) recipients(m sametick.Message) []*Guest {
	list := h.relay.recipients[:0]
	if m.To == sametick.Everyone {
		for _, g := range h.seated {
			if g.Playing() && !g.absent && len(g.Seats) > 0 && sametick.Player(g.Player()) != m.From {
				list = append(list, g)
			}
		}
	} else if g := h.Guest(state.Player(m.To)); g != nil && g.Playing() && !g.absent {
		list = append(list, g)
	}
	h.relay.recipients = list
	return list
}

// Reliable implements conn.ChannelHandler.
func (g *Guest) Reliable(_ int, data []byte) error { return g.relay(data, true) }

// Unreliable implements conn.ChannelHandler.
func (g *Guest) Unreliable(data []byte) error { return g.relay(data, false) }

func (g *Guest) relay(data []byte, reliable bool) error {
	h := g.host
	m, err := model.OpenMessage(data, reliable)
	if err != nil {
		return err
	}
	m.From, m.Err = sametick.Player(g.Player()), nil
	cost := time.Duration(max(len(data), minMessageCost)) * time.Second / messageRate
	if g.received = max(g.received, h.Now) + max(cost, minSendCost*time.Second/messageRate); g.received > h.Now+4*messageBurst {
		return fmt.Errorf("%w: messages, long after their rate was spent", model.ErrRateLimited)
	}
	if !g.Playing() {
		return nil
	}
	to, paid := h.recipients(m), &g.passed[0]
	if len(m.Data) > smallMessage {
		paid = &g.passed[1]
	}
	if len(to) > 0 {
		g.chatter = min(max(g.chatter, h.Now)+time.Second/chatterRate, h.Now+2*time.Second)
	}
	switch {
	case max(g.received, *paid) > h.Now+messageBurst, len(to) > 0 && g.chatter > h.Now+time.Second:
		g.notify(m, model.ErrRateLimited)
		h.Report(g.Player(), sametick.ViolationRate, "a message past the rate was not passed on")
	case len(to) == 0 && m.To != sametick.Host && m.To != sametick.Everyone:
		g.notify(m, model.ErrNoSuchPlayer)
	case h.Config.Hooks.Message(h.World(), m, h.relay.post):
		// Any one message may go to everyone. The next waits until it is paid for.
		*paid = max(*paid, h.Now) + cost*time.Duration(len(to))
		g.pass(m, to)
	case m.To != sametick.Host:
		g.notify(m, model.ErrNotPassed)
	}
	return nil
}

func (g *Guest) pass(m sametick.Message, to []*Guest) {
	if len(to) == 0 {
		return
	}
	g.host.relay.envelope.Seal(m)
	to = slices.DeleteFunc(to, func(other *Guest) bool { return other.accept(m) })
	g.host.relay.envelope.Release()
	for _, missed := range to {
		m.To = sametick.Player(missed.Player())
		g.notify(m, conn.ErrOverloaded)
	}
}

// notify tells a player why their reliable message went no further.
func (g *Guest) notify(m sametick.Message, why error) {
	if m.Delivery == sametick.Reliable && g.Playing() {
		m.From, m.Data, m.Err = sametick.Host, nil, why
		g.host.relay.envelope.Seal(m)
		g.CheckSent(g.post(m))
	}
}
