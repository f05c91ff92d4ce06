package model

import (
	"github.com/sametick/sametick/internal/wire"
)

// Secret is what lets a client take its seat back over a new connection.
type Secret [16]byte

// The first byte of a control packet, which stands outside a connection's numbering.
const (
	ControlResume  = 1 // from a client: its Secret and a count of its attempts
	ControlQuit    = 3 // from a client
	ControlGoodbye = 5 // from a host that cannot wait for its stream
	ControlYield   = 7 // from a host that wants an heir to take over
	ControlProbe   = 9 // a Probe, or its reply
)

// ControlCopies is how often a last control packet is sent, since nothing acknowledges it.
const ControlCopies = 3

// Control is a control packet.
type Control struct {
	Kind    uint64
	Secret  Secret
	Attempt uint64
	Goodbye *Goodbye
	Leaving bool // the player of a host that yields has quit
}

// Write encodes c in place of what w holds, and returns the packet.
func (c Control) Write(w *wire.Writer) []byte {
	w.Reset()
	switch w.Bits(c.Kind, 8); c.Kind {
	case ControlResume:
		wire.Raw(w, c.Secret[:])
		w.Bits(c.Attempt, 32)
	case ControlGoodbye:
		(&Goodbye{Reason: c.Goodbye.Reason, Detail: c.Goodbye.Detail}).Write(w) // results may not fit
	case ControlYield:
		w.Bool(c.Leaving)
	}
	return w.Bytes()
}

// ReadControl decodes a control packet. A malformed one has no Kind.
func ReadControl(packet []byte) Control {
	r := wire.NewReader(packet)
	c := Control{Kind: r.Bits(8)}
	switch c.Kind {
	case ControlResume:
		r.Raw(c.Secret[:])
		c.Attempt = r.Bits(32)
	case ControlGoodbye:
		c.Goodbye = ReadGoodbye(&r)
	case ControlYield:
		c.Leaving = r.Bool()
	}
	if !r.OK() {
		return Control{}
	}
	return c
}
