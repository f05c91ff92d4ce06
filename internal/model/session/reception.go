package session

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/model"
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
	c.Terms, c.view.TickRate = terms, terms.TickRate
	c.outbox = newOutbox(c.Config.Rules.Plan.Commands, len(terms.Players))
	if largest := terms.maxMessage; largest > 0 {
		c.Conn.OpenChannels((*clientHandler)(c), model.ChannelLimits(largest, waitingUp), model.ChannelLimits(largest, waitingDown))
	}
	side, err := c.open(c)
	if err == nil {
		c.side = side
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
