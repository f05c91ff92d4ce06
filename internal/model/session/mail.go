package session

import (
	"cmp"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

// Send queues a message.
func (c *Client) Send(m sametick.Message) error {
	if c.Terms.maxMessage == 0 {
		return model.ErrNoMessages
	}
	if err := cmp.Or(model.CheckMessage(m, c.Terms.maxMessage), c.Err); err != nil {
		return err
	}
	if c.side == nil {
		return model.ErrMigrating
	}
	m.From, m.Err = 0, nil // the host knows who sends
	c.envelope.Seal(m)
	defer c.envelope.Release()
	return c.envelope.Send(c.Conn, c.Now)
}

// Messages are those that the last Update brought.
func (c *Client) Messages() []sametick.Message { return c.arrived.Messages() }

// Reliable implements conn.ChannelHandler.
func (h *clientHandler) Reliable(_ int, data []byte) error { return (*Client)(h).mail(data, true) }

// Unreliable implements conn.ChannelHandler.
func (h *clientHandler) Unreliable(data []byte) error { return (*Client)(h).mail(data, false) }

// mail keeps a message for the next Update. Unreliable ones do not pile up while there is none.
func (c *Client) mail(data []byte, reliable bool) error {
	m, err := model.OpenMessage(data, reliable)
	switch {
	case err != nil:
		return err
	case c.arriving.Size() > maxMail:
		return model.Because(model.ErrTooSlow, "over %d bytes of messages wait for an Update", maxMail)
	case reliable || !c.idle:
		c.arriving.Replace(m)
	}
	return nil
}

// reportMailbox tells the host when messages have piled up, and when they have been taken.
func (c *Client) reportMailbox() {
	if full := c.arriving.Size() > fullMail; full != c.mailboxFull && c.Err == nil && c.side != nil {
		c.mailboxFull = full
		w := c.Message(msgMailbox)
		w.Bool(full)
		c.Fail(c.Conn.Send(w.Bytes()))
	}
}
