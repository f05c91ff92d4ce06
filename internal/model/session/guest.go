package session

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// Visitor is a model's side of a Guest, which it embeds.
type Visitor interface {
	conn.Handler
	// Request takes a reliable message of the model's own, from a guest who plays.
	Request(kind uint64, r *wire.Reader) error
	// Enter follows the giving of seats, and Exit their taking back. The model
	// sends a first update reliably, and then lets the connection's channels go.
	Enter()
	Exit()
	// Succeed is Enter for a guest who takes over the seats of old, which gets no Exit.
	Succeed(old Visitor)
	// Inherit is Enter for a guest who is absent, and whose seat is in the World already. It is sent nothing.
	Inherit()
	// Part is the last chance to send a guest what it is owed before its goodbye.
	Part()
	// Lingers reports that a guest who has quit has commands yet to run.
	Lingers() bool
}

// Guest is one client as its host knows it. It outlives the transport's connections.
type Guest struct {
	Visitor Visitor
	Conn    *conn.Conn
	// Seats are set just before Enter. A spectator has none, and room for a zero one.
	Seats   []state.Seat
	Leaving sametick.LeaveReason // set once there is no way back
	seated  bool
	// Tended is when the model last flushed Conn, and found it in good health.
	Tended time.Duration
	// Interval is the fewest ticks between updates, as the client asked.
	Interval uint64
	Drag     Drag
	// Has is the last tick that the client is known to have, under a model that is Mirrored.
	Has uint64

	host *Host
	peer transport.Peer // while Conn is attached
	// since is when the client came, and later when it was dismissed.
	since time.Duration

	secret  model.Secret
	attempt uint64 // of the last resume
	resumes int

	hello     *model.Hello
	people    []sametick.Identity
	account   string
	place     Place // or nil
	admission *admission
	cause     error
	goodbye   *model.Goodbye
	parting   parting
	postage

	absent       bool // its seat is inherited, and its client has yet to return
	away         bool // its client has said that it is suspended
	awayFor      time.Duration
	understudies []*Understudy // by seat

	will       will
	passedOver time.Duration // until when it is not to be an heir
	// confirmed is the tick up to which the client knows of all that concerns it, and toldConfirmed the last that it was told.
	confirmed, toldConfirmed uint64
	joinConfirmed            bool
	kickedOn                 uint64 // a tick
}

// Absent reports that the guest only keeps an inherited seat, and is to be sent nothing.
func (g *Guest) Absent() bool { return g.absent }

// Playing reports that the guest is in the match, and not on the way out.
func (g *Guest) Playing() bool { return g.seated && g.Leaving == 0 }

func (g *Guest) receive(e transport.Event) {
	switch {
	case !conn.IsControl(e.Data):
		if err := g.Conn.Receive(e.Data, e.At); err != nil {
			g.Expel(sametick.ViolationProtocol, err)
		}
	case e.Data[0] == model.ControlQuit:
		g.parting = clientKnows
		g.abandon(sametick.Quit, transport.ErrClosed)
	}
}

// detach notes that the transport's connection is gone.
func (g *Guest) detach() {
	if g.Conn.Attached() {
		g.Conn.Detach()
		g.host.byPeer.Set(g.peer, nil)
	}
}

// hangUp closes the transport's connection, if there is one.
func (g *Guest) hangUp() {
	if g.Conn.Attached() {
		g.host.Config.Endpoint.Disconnect(g.peer)
		g.detach()
	}
}

// Send queues a reliable message.
func (g *Guest) Send(message *wire.Writer) { g.CheckSent(g.Conn.Send(message.Bytes())) }

// Message implements conn.Handler.
func (g *Guest) Message(data []byte) error {
	r := wire.NewReader(data)
	switch kind := r.Bits(8); {
	case g.Leaving != 0:
	case kind == msgHello && g.hello == nil:
		g.greet(&r)
	case kind >= ModelMessages && g.seated:
		g.host.reader = r // the one on the stack would escape
		return g.Visitor.Request(kind, &g.host.reader)
	case kind == msgMailbox && g.seated:
		g.full = r.Bool()
	case kind == msgSuspended && g.seated:
		g.away = r.Bool()
	case kind == msgLimits && g.hello != nil:
		updates, bytes := r.Within(r.Wide(), state.MaxTickRate), r.Within(r.Wide(), maxRequestedRate)
		if g.Interval = 0; updates > 0 {
			g.Interval = uint64((g.host.Config.TickRate + updates - 1) / updates)
		}
		g.Conn.Limit(bytes)
		return r.Err()
	default:
		return OutOfPlace(kind)
	}
	return nil
}

// Player is the guest's first, who speaks for them all, or zero.
func (g *Guest) Player() state.Player { return g.Seats[:1][0].Player }

// Connected reports whether the client has answered lately.
func (g *Guest) Connected() bool { return connected(g.Conn, g.host.Now) }
