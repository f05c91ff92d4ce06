package session

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// clientHandler is a Client as its connection sees it.
type clientHandler Client

// Delivered implements conn.Handler. Only a Side sends updates.
func (h *clientHandler) Delivered(tag uint64) { h.side.Delivered(tag) }

// Message implements conn.Handler.
func (h *clientHandler) Message(data []byte) error {
	c, r := (*Client)(h), wire.NewReader(data)
	switch kind := r.Bits(8); {
	case kind == msgGoodbye:
		goodbye := model.ReadGoodbye(&r)
		c.results = goodbye.Results
		return cmp.Or(r.Err(), error(goodbye))
	case kind == msgTerms && c.side == nil:
		return c.accept(&r)
	case kind == msgPause && c.side != nil:
		if c.pausedFor = state.Player(r.Uint()); c.pausedFor == 0 && c.Unpaused != nil && c.welcomed {
			c.Unpaused()
		}
		return r.Err()
	case kind < ModelMessages && (c.side == nil || c.Terms.HostTimeout == 0): // the rest are for a match that migrates
		return OutOfPlace(kind)
	case kind == msgConfirmed:
		return c.readConfirmed(&r)
	case kind == msgArrears && c.joined:
		return c.readArrears(&r)
	case kind == msgWill:
		c.reader = r
		return c.readWill(&c.reader)
	case kind >= ModelMessages && c.welcomed:
		c.reader = r // the one on the stack would escape
		return c.side.Told(kind, &c.reader)
	default:
		return OutOfPlace(kind)
	}
}

// OutOfPlace is the error of a message that should not have come.
func OutOfPlace(kind uint64) error { return fmt.Errorf("a message of kind %d is out of place", kind) }

func (c *Client) accept(r *wire.Reader) error {
	terms := readTerms(r, c.Config.Hello.Seats())
	if !r.OK() {
		return r.Err()
	}
	plan := c.Config.Rules.Plan
	if !c.joined {
		c.view.TickRate, c.outbox, c.joinConfirmed = terms.TickRate, newOutbox(plan.Commands, len(terms.Players)), false
		c.gate.seen = terms.since
		if terms.HostTimeout != 0 || c.gate.base != 0 {
			c.gate.store = NewEventStore(plan.Events, 16)
		}
		c.Terms = terms
	} else if terms.Model != c.Model() || terms.TickRate != c.TickRate() || !slices.Equal(terms.Players, c.Players()) {
		return errors.New("the new host's terms differ from the last one's")
	}
	// The game reads the rest without a lock.
	c.Terms.Secret, c.Terms.Window, c.Terms.HostTimeout, c.Terms.maxMessage = terms.Secret, terms.Window, terms.HostTimeout, terms.maxMessage
	if c.gate.confirmed = terms.since; terms.HostTimeout == 0 {
		c.gate.confirmed = math.MaxUint64
	}
	if largest := terms.maxMessage; largest > 0 {
		c.Conn.OpenChannels((*clientHandler)(c), model.ChannelLimits(largest, waitingUp), model.ChannelLimits(largest, waitingDown))
	}
	c.Unpaused = nil
	side, err := c.open(c)
	if err == nil {
		if c.side = side; c.away {
			c.tellSuspended()
		}
	}
	return err
}

// Update implements conn.Handler.
func (h *clientHandler) Update(data []byte, at time.Duration) error {
	if h.side == nil {
		return errors.New("an update came before the terms")
	}
	err := h.side.Arrived(data, at)
	if !h.welcomed && err == nil {
		h.welcomed, h.joinSize = true, cmp.Or(h.joinSize, len(data))
	}
	return err
}
