package inputs

import (
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/wire"
)

// guest is one client as the host of an input model knows it.
type guest struct {
	session.Guest
	host     *Host
	welcomed bool
	cursor   cursor
	// progress is what canReach gave when the last update was sent.
	progress uint64
	locked   uint64 // the script's, as of that update

	voice   *voice
	pledge  *pledge // nil without commit and reveal
	players []hostPlayer
	heardAt time.Duration // when its inputs last moved on
	// trying is how long its inputs have been coming without being awaited.
	trying time.Duration
	// debt is how long it has held up the match of late.
	debt     time.Duration
	excluded bool // the debt reached the match's patience, and has yet to halve

	inquest inquest
}

func (h *Host) newGuest() (session.Visitor, *session.Guest) {
	g := &guest{host: h}
	return g, &g.Guest
}

// Enter implements session.Visitor.
func (g *guest) Enter() {
	h := g.host
	g.arrive()
	h.guests, g.debt, g.excluded = append(h.guests, g), h.legacy, h.legacy > h.Config.Turns.Patience/2
}

// Succeed implements session.Visitor. What has been told of the players stands.
func (g *guest) Succeed(visitor session.Visitor) {
	h, old := g.host, visitor.(*guest)
	g.arrive()
	old.await(false)
	h.guests[slices.Index(h.guests, old)], g.debt, g.excluded = g, old.debt, old.excluded
	for i, p := range old.players {
		g.players = append(g.players, hostPlayer{part: p.part, given: g.voice.tracks[i], rates: p.rates, presses: p.presses})
	}
	if p := old.pledge; p != nil && len(old.players) > 0 {
		// The new pledge has none of the old terms, so even a reveal that has just come is not played.
		if p.usable > min(p.revealed, old.players[0].told.newest) {
			p.forfeit()
		}
		g.pledge.benched = p.benched
	}
	old.inquest, old.players = inquest{}, nil
}

// Inherit implements session.Visitor.
func (g *guest) Inherit() {
	h, s := g.host, &g.host.script
	g.tune()
	p := &part{player: g.Player(), first: g.Player(), until: math.MaxUint64, told: newTrack(s.plan)}
	p.told.newest, s.parts, s.cast, h.guests = s.closed, append(s.parts, p), append(s.cast, p), append(h.guests, g)
	g.play(p)
}

func (g *guest) arrive() {
	h := g.host
	g.tune()
	g.Conn.Terse, h.arrivals = true, append(h.arrivals, g)
}

// tune makes the voice, and under commit and reveal the pledge, that take what the guest sends.
func (g *guest) tune() {
	if g.cursor.conn, g.voice = g.Conn, newVoice(g.host.script.plan, len(g.Seats)); g.host.Config.Turns.CommitReveal {
		g.pledge = newPledge(g)
		g.voice.pledge = g.pledge
	}
}

// cast notes that the guest's players join.
func (g *guest) cast() {
	h := g.host
	for i, seat := range g.Seats {
		h.note(note{kind: noteJoin, player: seat.Player, field: i, data: encodeSeat(&h.Out, seat)})
		g.play(h.script.playing(seat.Player))
	}
}

// play gives the guest's next player a part.
func (g *guest) play(p *part) {
	plan := g.host.script.plan
	g.players = append(g.players, hostPlayer{
		part: p, given: g.voice.tracks[len(g.players)], rates: session.NewRates(plan.Commands), presses: make([]int, len(plan.Input.Presses())),
	})
}

// Exit implements session.Visitor.
func (g *guest) Exit() {
	h := g.host
	h.guests = slices.DeleteFunc(h.guests, func(other *guest) bool { return other == g })
	for _, seat := range g.Seats {
		h.leaves = append(h.leaves, note{kind: noteLeave, player: seat.Player, field: int(g.Leaving)})
	}
	g.inquest, h.legacy = inquest{}, max(h.legacy, g.debt)
}

// Part implements session.Visitor.
func (g *guest) Part() {
	if h := g.host; g.welcomed {
		h.writeMark()
		_ = g.cursor.hand(&h.Out, &h.tape, h.script.closed, &h.mark) // the goodbye follows anyway
	}
}

// Lingers implements session.Visitor.
func (g *guest) Lingers() bool {
	if g.pledge != nil && g.pledge.holdsLast() {
		return true
	}
	lingers := false
	for i := range g.players {
		p := &g.players[i]
		g.passCommands(p, p.told.newest+1, maxTick)
		p.given.commands = nil
		n := len(p.told.commands)
		lingers = lingers || n > 0 && p.told.commands[n-1].tick > g.host.script.closed
	}
	return lingers
}

// Delivered implements conn.Handler.
func (g *guest) Delivered(tag uint64) { g.cursor.delivered(tag) }

// Update implements conn.Handler.
func (g *guest) Update(data []byte, _ time.Duration) error {
	if !g.Playing() {
		return nil
	}
	defer g.listen()()
	return g.voice.hear(data)
}

// Request implements session.Visitor.
func (g *guest) Request(kind uint64, r *wire.Reader) error {
	switch kind {
	case msgTape:
		defer g.listen()()
		return g.voice.hearMessage(r)
	case msgDesync:
		return g.inquest.open(g, r)
	case msgParcel:
		return g.inquest.hear(g, r)
	}
	return session.OutOfPlace(kind)
}

// listen readies the voice, and returns what to call once it has spoken.
func (g *guest) listen() func() {
	h, was := g.host, g.voice.tick
	g.voice.latest = h.script.closed + h.timing.lead()
	return func() {
		if g.voice.tick > was {
			g.heardAt = h.Now
		}
	}
}

// giving reports that the guest has players, and has not said that they rest.
func (g *guest) giving() bool {
	return g.Playing() && len(g.players) > 0 && g.voice.tick > g.voice.resting &&
		(g.host.Config.Rules.Suspension.Policy == sametick.SuspendIdle || !g.Suspended())
}

// live reports that inputs are coming.
func (g *guest) live() bool { return g.giving() && g.host.Now-g.heardAt < model.InputHold }

// serve sends what is due.
func (g *guest) serve() error {
	h, c := g.host, &g.cursor
	if !g.Playing() || g.Absent() {
		return nil
	}
	if c.settle(); c.open {
		g.Has = c.acked.tick
	}
	if err := g.inquest.tend(g); err != nil {
		return err
	}
	progress, interval := g.canReach(), h.timing.interval(g.Conn.RTT())
	if len(g.players) == 0 { // a player's limit would slow the others
		interval = max(interval, g.Interval)
	}
	if progress >= g.progress+interval || h.script.locked > g.locked && len(g.players) > 0 || c.overdue(h.Now, h.timing.Start(interval), &h.tape, h.script.closed) {
		sent, err := c.send(h.Now, &h.Out, &h.tape, h.script.closed, &h.mark)
		if g.CheckSent(err); sent {
			g.progress, g.locked = progress, h.script.locked
		}
	}
	if c.backlogged(&h.tape) {
		g.CheckSent(c.hand(&h.Out, &h.tape, h.script.closed, &h.mark))
	}
	return nil
}

// canReach is the tick up to which the guest can know the others' inputs. An
// update goes each time that this moves on, and so never waits for the next.
func (g *guest) canReach() uint64 {
	h := g.host
	if !h.early || len(g.players) == 0 || h.Config.Sync == sametick.Bucket {
		return h.script.closed
	}
	least, most := uint64(maxTick), uint64(0)
	for _, other := range h.guests {
		if other != g && other.live() {
			least, most = min(least, other.players[0].told.newest), max(most, other.players[0].told.newest)
		}
	}
	if h.Config.Mesh {
		least = most // that of the host's own player, the only one who has no other way
	}
	return max(min(least, most), h.script.closed)
}
