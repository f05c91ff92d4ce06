package session

import (
	"time"

	"github.com/sametick/sametick/internal/state"
)

// Lies are what the lab's cheater has a client do. The zero value is honest.
type Lies struct {
	// Input, if set, may change each tick's input once it has been packed.
	Input func(packed state.Record)
	// Backdate is taken off the view time that goes with an input. It must not grow.
	Backdate time.Duration
	// Unsteered has inputs follow the client's own clock, however far ahead that runs.
	Unsteered bool
	// Unblended has a View of snapshots show predicted rows at their newest tick.
	Unblended bool
}

// Forge applies Input.
func (l *Lies) Forge(packed state.Record) {
	if l.Input != nil {
		l.Input(packed)
	}
}

// Side is the model's part of the client, or nil.
func (c *Client) Side() Side { return c.side }

// Usurp sends the host a message that only a host may send.
func (c *Client) Usurp() error { return c.Conn.Send(c.Message(msgPause).Bytes()) }
