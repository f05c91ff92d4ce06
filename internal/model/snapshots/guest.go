package snapshots

import (
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// guest is one client as a host of snapshots knows it.
type guest struct {
	session.Guest
	host *Host
	seat state.Seat

	off        sametick.Techniques
	inputs     inputBuffer
	commands   commandQueue
	movement   movement
	hastySince uint64 // the tick since which all inputs have come far too early, or zero
	handicap
	feed
}

func (h *Host) newGuest() (session.Visitor, *session.Guest) {
	g := &guest{host: h}
	return g, &g.Guest
}

func asGuest(g *session.Guest) *guest {
	if g == nil {
		return nil
	}
	return g.Visitor.(*guest)
}

// Enter implements session.Visitor.
func (g *guest) Enter() {
	h := g.host
	g.sit(g.Seats[0])
	h.players = append(h.players, g)
	h.Live.Join(&g.seat)
}

// Succeed implements session.Visitor. What limits a player is kept, so that coming again gains nothing.
func (g *guest) Succeed(visitor session.Visitor) {
	h, old := g.host, visitor.(*guest)
	g.sit(old.seat)
	g.commands.Rates, g.movement.rows = old.commands.Rates, old.movement.rows
	h.players[slices.Index(h.players, old)] = g
	h.Live.ReplaceSeat(&g.seat)
	old.closeFeed()
}

// Inherit implements session.Visitor.
func (g *guest) Inherit() {
	h := g.host
	g.sit(g.Seats[0])
	h.players = append(h.players, g)
	h.Live.ReplaceSeat(&g.seat)
}

func (g *guest) sit(seat state.Seat) {
	h, plan := g.host, g.host.Live.Plan
	g.seat = seat
	g.seat.Input = h.Config.Rules.NewInput()
	g.inputs, g.commands, g.feed = newInputBuffer(plan, h.format, h.timing), newCommandQueue(plan.Commands), h.newFeed()
}

// Exit implements session.Visitor.
func (g *guest) Exit() {
	h := g.host
	h.players = slices.DeleteFunc(h.players, func(other *guest) bool { return other == g })
	if h.Live.Leave(g.seat.Player, uint8(g.Leaving)); h.Ended() {
		h.departed[g.seat.Player] = g
		return
	}
	g.closeFeed()
}

func (g *guest) closeFeed() {
	for i := range g.tables {
		g.tables[i].closeAll()
	}
	g.feed = feed{}
}

// Part implements session.Visitor.
func (g *guest) Part() { g.flushNews() }

// Lingers implements session.Visitor.
func (g *guest) Lingers() bool { return len(g.commands.list) > 0 }

// Request implements session.Visitor.
func (g *guest) Request(kind uint64, r *wire.Reader) error {
	if kind != msgCommand {
		return session.OutOfPlace(kind)
	}
	return g.queueCommand(r)
}

// Update implements conn.Handler.
func (g *guest) Update(data []byte, at time.Duration) error {
	if !g.Playing() {
		return nil
	}
	r := wire.NewReader(data)
	g.off = 0
	if r.Bool() {
		g.off = sametick.Techniques(r.Bits(techniqueBits))
	}
	if !g.host.Config.Debug {
		g.off &^= sametick.SendDeltas | sametick.AdaptRate
	}
	g.Conn.Unpaced = g.off&sametick.AdaptRate != 0
	newest, afresh := g.inputs.read(&r, g.host.Live.Tick+1, at, g.host.Now-at)
	if g.checkClock(newest); afresh {
		g.commands.hasten()
		g.movement.waiting, g.movement.received = g.movement.waiting[:0], 0
	}
	if g.host.format.claims {
		g.readClaims(&r, newest)
	}
	return r.Err()
}

// hastyTime is how long inputs must come far too early to be a violation. An honest
// client's do after the host has stood still, but only until it hears of that.
const hastyTime = 5 * time.Second

func (g *guest) checkClock(newest uint64) {
	h := g.host
	switch tick := h.Live.Tick; {
	case newest <= tick+h.timing.Ticks(2*maxPrediction):
		g.hastySince = 0
	case g.hastySince == 0 || g.Conn.Unanswered(h.Now) > time.Second:
		g.hastySince = tick
	case tick > g.hastySince+h.timing.Ticks(hastyTime):
		g.hastySince = tick
		h.Report(g.seat.Player, sametick.ViolationSpeed, fmt.Sprintf("inputs have come too early for %v, and are now %d ticks ahead", hastyTime, newest-tick))
	}
}

func (g *guest) queueCommand(r *wire.Reader) error {
	h := g.host
	field := r.Within(r.Uint(), len(h.Live.Commands)-1)
	tick := conn.Expand(r.Bits(tickBits), tickBits, h.Live.Tick)
	value := r.Rest()
	if !r.OK() {
		return r.Err()
	}
	if !g.commands.hasRoom(len(value)) {
		return fmt.Errorf("%w: %d commands wait", model.ErrRateLimited, len(g.commands.list))
	}
	if g.inputs.hold > 0 {
		tick = max(tick, h.Live.Tick+1+g.inputs.hold)
	}
	g.commands.push(min(tick, h.Live.Tick+h.timing.Ticks(maxPrediction)), field, value)
	return nil
}

// runCommands hands Step the commands that are due. One that is over its rate
// waits, since a bad link can bunch up an honest client's. A player who has
// quit stays for one more tick, in which their last commands run.
func (g *guest) runCommands() {
	h, q := g.host, &g.commands
	quitting := g.Leaving == sametick.Quit
	for len(q.list) > 0 && (g.Leaving == 0 || quitting) {
		c := q.list[0]
		if c.tick > h.Live.Tick && !quitting || !q.Allow(c.field, h.Now) {
			break
		}
		if err := q.run(h.World(), g.seat.Player, h.Last, c, 0); err != nil {
			g.ExpelForCommand(err)
		}
		q.pop()
	}
	if quitting {
		q.list = nil
	}
}

// standIn gives Step the bot's input and commands, if one plays for the guest.
func (g *guest) standIn() {
	u, w := g.Understudy(0), g.host.Live
	if u == nil {
		return
	}
	w.Plan.Input.UnpackInput(g.seat.Input, u.Input)
	g.seat.InputTick, g.movement.claimed = w.Tick, g.movement.claimed[:0]
	g.inputs.used = stamp{tick: w.Tick, saw: moment{time: w.Tick * subticks, newest: w.Tick}, at: g.host.Now}
	u.RunCommands(&g.host.Host, g.seat.Player)
}
