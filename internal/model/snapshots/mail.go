package snapshots

import "github.com/sametick/sametick/internal/model"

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
	if full := c.arriving.Size() > fullMail; full != c.mailboxFull && c.err == nil {
		c.mailboxFull = full
		w := c.message(msgMailbox)
		w.Bool(full)
		c.fail(c.conn.Send(w.Bytes()))
	}
}
