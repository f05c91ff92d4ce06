package owners

import (
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// guest is one client as the host knows it.
type guest struct {
	session.Guest
	host  *Host
	seat  state.Seat
	input state.Ref // a bot's, since a player's own stays with them

	// deciding says that their deeds count. Each time that it ends, a term does.
	deciding  bool
	returning bool // they decide again, and are yet to be told that they have their rows
	term      uint64
	deeds     queue
	events    uint64 // how many of their events have been acted on
	seals     uint64 // likewise of seals, in this term
	minted    []state.Mint
	commands  queue
	limits

	welcomed bool
	since    uint64 // the newest version in the welcome
	news     wire.Writer
	newsTick uint64
	direct   []state.Player // whose rows reach them without the host
	outlet   outlet
	inlet    inlet
}

// limits is what a player cannot shed by coming again.
type limits struct {
	rates  session.Rates
	credit int // the bytes of deeds that may yet be acted on
	spawns int // the rows of theirs in the State, by table.bulk
	// posts counts theirs in the State, by their targets' deciders, so that one who takes none holds up no other's.
	posts map[state.Player]int
	// returns is the bytes of news that may go on giving them back their rows, and on taking those again.
	returns int
	solvent bool // returns was above zero as the tick began, so the tick gives back all their rows
}

func (h *Host) newLimits() limits {
	return limits{
		rates: session.NewRates(h.Live.Plan.Commands), credit: deedBurst,
		posts: map[state.Player]int{}, returns: deedBurst, solvent: true,
	}
}

// earn adds a tick's worth.
func (l *limits) earn(tickRate int) {
	l.credit = min(l.credit+max(deedRate/tickRate, 1), deedBurst)
	l.returns = min(l.returns+max(returnRate/tickRate, 1), deedBurst)
	l.solvent = l.returns > 0
}

func (h *Host) newGuest() (session.Visitor, *session.Guest) {
	g := &guest{host: h}
	return g, &g.Guest
}

// Enter implements session.Visitor.
func (g *guest) Enter() {
	h := g.host
	g.sit(g.Seats[0], h.newLimits())
	h.players = append(h.players, g)
	h.Live.Join(&g.seat)
}

// Succeed implements session.Visitor.
func (g *guest) Succeed(visitor session.Visitor) {
	h, old := g.host, visitor.(*guest)
	old.close()
	h.players[slices.Index(h.players, old)] = g
	h.reassignAll(old.Player())
	g.sit(old.seat, old.limits)
	h.Live.ReplaceSeat(&g.seat)
}

// Inherit implements session.Visitor.
func (g *guest) Inherit() {
	h := g.host
	g.sit(g.Seats[0], h.newLimits())
	h.players = append(h.players, g)
	h.Live.ReplaceSeat(&g.seat)
}

func (g *guest) sit(seat state.Seat, l limits) {
	h := g.host
	g.seat, g.limits, g.deciding, g.input = seat, l, g.Leaving == 0 && !g.Absent(), h.Config.Rules.NewInput()
	g.outlet, g.inlet = newOutlet(&h.roster), newInlet(&h.roster, seat.Player)
	g.newsTick = h.Live.Tick
	g.seat.SetLastSpawn(max(seat.LastSpawn(), h.Live.Tick))
	g.minted = slices.Repeat([]state.Mint{state.MintAt(g.seat.LastSpawn())}, len(h.tables))
}

// Exit implements session.Visitor.
func (g *guest) Exit() {
	h := g.host
	h.seize(g)
	h.players = slices.DeleteFunc(h.players, func(other *guest) bool { return other == g })
	h.Live.Leave(g.seat.Player, uint8(g.Leaving))
	g.close()
}

func (g *guest) close() {
	g.deciding = false
	g.outlet.trails.close()
	g.inlet.close()
}

// Part implements session.Visitor.
func (g *guest) Part() { g.flushNews(true) }

// Lingers implements session.Visitor.
func (g *guest) Lingers() bool { return len(g.commands.items) > 0 }

// Request implements session.Visitor.
func (g *guest) Request(kind uint64, r *wire.Reader) error {
	h := g.host
	switch kind {
	case msgCommand:
		field, value := r.Within(r.Bits(8), len(h.Live.Commands)-1), r.Rest()
		if len(g.commands.items) >= session.MaxCommands || len(g.commands.bytes)+len(value) > session.MaxCommandBytes {
			return model.ErrRateLimited
		}
		if r.OK() {
			g.commands.push(field, value)
		}
	case msgDeeds:
		if deeds := r.Rest(); g.deciding {
			g.deeds.push(0, deeds)
		}
		if len(g.deeds.bytes)+len(g.deeds.items)*deedOverhead > maxWaiting {
			return model.ErrRateLimited
		}
	case msgReady:
		if term := r.Wide(); term == g.term && !g.deciding {
			g.deciding, g.returning = true, true
		}
	case msgDirect:
		p, direct := readPlayer(r), r.Bool()
		g.direct = slices.DeleteFunc(g.direct, func(other state.Player) bool { return other == p || h.player(other) == nil })
		if direct {
			g.direct = append(g.direct, p)
		}
	default:
		return session.OutOfPlace(kind)
	}
	return r.Err()
}

// Update implements conn.Handler.
func (g *guest) Update(data []byte, _ time.Duration) error {
	if !g.Playing() {
		return nil
	}
	_, err := g.inlet.read(&g.host.roster, data, g.host.Live.Tick)
	return err
}

// Delivered implements conn.Handler.
func (g *guest) Delivered(tag uint64) { g.outlet.delivered(tag) }

func (g *guest) misbehaved(what string, err error) {
	g.Expel(sametick.ViolationProtocol, fmt.Errorf("%s: %w", what, err))
}

// runCommands hands Step the commands that are within their rates. A player who has
// quit stays for one more tick, in which their last commands run.
func (g *guest) runCommands() {
	h, quitting := g.host, g.Leaving == sametick.Quit
	g.commands.take(func(field int, data []byte) bool {
		if g.Leaving != 0 && !quitting || !g.rates.Allow(field, h.Now) {
			return false
		}
		if err := session.Deliver(h.Live.Commands[field], h.commandValues[field], g.Player(), h.Last, data); err != nil {
			g.ExpelForCommand(err)
		}
		g.item(newsRan)
		return true
	})
	if quitting {
		g.commands.clear()
	}
}

// standIn gives Step the input and commands of the bot that plays for the guest, if one does.
func (g *guest) standIn() {
	h, u := g.host, g.Understudy(0)
	if g.seat.Input = (state.Ref{}); u == nil {
		return
	}
	g.seat.Input = g.input
	h.Live.Plan.Input.UnpackInput(g.input, u.Input)
	u.RunCommands(&h.Host, g.Player())
}

// choose implements chooser.
func (g *guest) choose(r *row) *version {
	v, p := &r.public, g.Player()
	if r.owner == p && r.confides() {
		v = &r.private
	}
	if v.number <= g.since || r.remote && (r.owner == p || slices.Contains(g.direct, r.owner)) {
		return nil
	}
	return v
}

// send sends the welcome, or the news and an update if they are due.
func (g *guest) send() error {
	h := g.host
	if !g.Playing() || g.Absent() {
		return nil
	}
	if !g.welcomed {
		return g.welcome()
	}
	if g.returning && g.deciding {
		g.item(newsRestored)
	}
	g.returning = false
	d := dispatch{
		now: h.Now, interval: max(interval(h.timing, g.Conn.RTT()), g.Interval),
		force: g.news.Len() > 0 || g.Conn.Queued() > 0 || h.Live.Tick-g.outlet.tick >= h.timing.Ticks(pulse),
	}
	if h.Live.Tick-g.outlet.tick >= d.interval {
		g.flushNews(true)
	}
	sent, err := g.outlet.send(&h.roster, g.Conn, g, &d)
	if g.CheckSent(err); sent {
		h.Counts.SnapshotBytes += int64(d.bytes)
		h.Counts.RowsSent += int64(d.rows)
		h.Counts.RowsPostponed += int64(d.postponed)
		h.Counts.RowsUpToDate += int64(h.count - min(d.postponed, h.count))
	}
	return nil
}
