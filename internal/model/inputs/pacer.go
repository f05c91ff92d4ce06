package inputs

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

const (
	// stallSlack is how long clients may stall before the match clock waits for
	// them. They make up for less by running a little fast.
	stallSlack = 100 * time.Millisecond
	// forgiveness is how many times longer a debt takes to fade than to run up.
	forgiveness = 10
	// probation is how long a player whose inputs come late goes unawaited, while the delay adapts.
	probation = 2 * time.Second
	// gentleDelay is the most input delay that rollback takes on just to guess less.
	gentleDelay = 34 * time.Millisecond
	// delayHold is how long rollback's input delay stays after it was last needed.
	delayHold = 3 * time.Second
	wayGrain  = 10 * time.Millisecond
	// Clients hear of a change in the clock of over clockGrain, at most once in clockGap.
	clockGrain, clockGap = 2 * time.Millisecond, 50 * time.Millisecond
)

// pacer is a host's match clock, which every client follows. It stands still
// while the match waits for a player, and runs slow for a slow machine.
type pacer struct {
	match, keptAt time.Duration
	started       bool
	// legacy is the debt of those who have left, which newcomers start with, so
	// that coming back under another name gains nothing.
	legacy   time.Duration
	late     state.Player  // for whom the clock stands still
	neededAt time.Duration // when the advised delay last was
}

// keepTime moves the clock on, and charges the time that is lost to those who are awaited.
func (h *Host) keepTime(waiting bool) {
	if !h.started {
		h.started, h.keptAt = true, h.Now
	}
	elapsed := min(h.Now-h.keptAt, maxCatchUp) // beyond that, the host itself has stalled
	if h.keptAt = h.Now; waiting {
		return
	}
	h.match += elapsed * time.Duration(h.script.clock.pace) / fullPace
	next, due, lost := h.script.closed+1, h.match, time.Duration(0)
	for _, g := range h.guests {
		lost = max(lost, min(g.overdue(due), elapsed))
	}
	h.match -= lost
	h.match = min(h.match, h.timing.Start(next)+h.Config.Turns.Window+maxLead/2)
	h.legacy, h.late = max(h.legacy-elapsed/forgiveness, 0), 0
	for _, g := range h.guests {
		if g.debt = max(g.debt-elapsed/forgiveness, 0); lost > 0 && g.overdue(due) > 0 {
			g.debt, g.Drag.Waited, h.late = g.debt+lost+lost/forgiveness, g.Drag.Waited+lost, g.Player()
		}
		g.Drag.Need, g.Drag.Speed = g.voice.report.need, g.voice.report.pace
		if patience := h.Config.Turns.Patience; g.debt >= patience && !g.excluded {
			g.excluded = true
			h.Config.Log.Info("no longer waiting for a player", "player", g.Player())
		} else if g.debt <= patience/2 {
			g.excluded = false
		}
		g.await(h.Config.Sync != sametick.Bucket && g.giving() && !g.excluded && (g.awaited() || g.keepsUp(next, elapsed)))
	}
}

// overdue is how far a match time is past that at which the clock stops for the guest.
// One who commits late is charged then, so that the others are not for the reveals that follow.
func (g *guest) overdue(match time.Duration) time.Duration {
	h, p, next := g.host, g.pledge, g.host.script.closed+1
	var by time.Duration
	if !g.awaited() {
		return 0
	}
	if p == nil && g.voice.tick < next || p != nil && p.withholds(next) {
		by = match - h.deadline(next) - h.leeway() - stallSlack
	}
	if p != nil && g.voice.tick <= h.script.locked {
		by = max(by, match-h.lockDeadline(h.script.locked+1)-stallSlack)
	}
	return by
}

// keepsUp reports that waiting for a guest would hold nobody up. One whose
// inputs keep coming a little late is given the benefit of the doubt.
func (g *guest) keepsUp(next uint64, elapsed time.Duration) bool {
	if g.trying += elapsed; !g.live() || g.voice.tick+g.host.timing.Ticks(maxLead/2) < next {
		g.trying = 0
	}
	return g.trying > 0 && g.voice.tick >= next || g.trying > probation
}

// counts reports that the match allows for the guest's link and machine.
func (g *guest) counts() bool { return g.awaited() || g.trying > 0 && g.live() && !g.excluded }

func (g *guest) awaited() bool { return len(g.players) > 0 && g.players[0].awaited }

func (g *guest) await(awaited bool) {
	for _, p := range g.players {
		if p.awaited != awaited {
			g.trying = 0
			p.awaited = awaited
			g.host.script.about(&g.host.tape, entryAwaited, p.part)
		}
	}
}

// waitsFor reports whether any of some guests has yet to give a tick's input.
func (h *Host) waitsFor(tick uint64, among func(*guest) bool) bool {
	for _, g := range h.guests {
		if among(g) && g.voice.tick < tick {
			return true
		}
	}
	return false
}

// deadline is the match time at which a tick closes without those who are not awaited.
func (h *Host) deadline(tick uint64) time.Duration { return h.timing.Start(tick) + h.leeway() }

// leeway is how long after its deadline a tick can close with nobody stalled.
// Under rollback that is half of the window, and the deadline lies as far after the tick is due.
func (h *Host) leeway() time.Duration {
	if h.Config.Sync == sametick.Rollback {
		return h.Config.Turns.Window / 2
	}
	return 0
}

// closes reports whether it is time to close a tick.
func (h *Host) closes(tick uint64) bool {
	if h.Config.Sync == sametick.Bucket {
		return h.match >= h.timing.Start(tick)
	}
	if h.Config.Turns.CommitReveal {
		return h.revealed(tick)
	}
	if h.waitsFor(tick, (*guest).awaited) {
		return false
	}
	if slices.ContainsFunc(h.guests, (*guest).live) && !h.waitsFor(tick, (*guest).live) {
		return h.match+session.MaxInputDelay+maxCatchUp >= h.timing.Start(tick) // a fast clock gains no more than this
	}
	if h.Config.Sync == sametick.Lockstep && !h.Config.Mesh {
		return h.match+h.script.clock.delay/2 >= h.timing.Start(tick) // it has yet to travel
	}
	return h.match >= h.deadline(tick)
}

// advise tells the clients of the clock, its pace and the input delay, as those change.
func (h *Host) advise() {
	told := h.script.clock
	now := clock{at: h.Now.Truncate(time.Millisecond), pace: fullPace, late: h.late}
	for _, g := range h.guests {
		if g.counts() && !h.Config.Turns.FullSpeed {
			now.pace = min(now.pace, g.voice.report.pace)
		}
		if g.counts() && h.Config.Sync == sametick.Lockstep {
			now.delay = max(now.delay, g.voice.report.need)
		}
	}
	switch {
	case h.Config.Sync == sametick.Rollback:
		now.delay, now.way = h.rollbackDelay()
	case now.delay == 0:
		now.delay = told.delay
	}
	now.delay = min(now.delay, h.Config.Turns.MaxDelay.Truncate(time.Millisecond))
	now.match = max(h.match-(h.Now-now.at), 0).Round(time.Millisecond)
	changed := now.late != told.late || now.pace != told.pace || now.delay != told.delay || now.way != told.way || (told.read(h.Now)-h.match).Abs() > clockGrain
	if changed && (h.Now-told.at >= clockGap || told.at == 0) {
		h.script.clock = now
		now.write(h.tape.entry(entryClock))
	}
}

// wayOver is the time in which nearly every input gets across a connection. A
// link that has just changed seems to jitter far more than it does.
func (t timing) wayOver(c *conn.Conn) time.Duration {
	gap := min(t.Start(t.interval(c.RTT())), 50*time.Millisecond)
	return min((c.RTT()+min(c.Jitter(), c.RTT()/8+5*time.Millisecond))/2+time.Duration(float64(gap)*(0.5+8*c.Loss())), session.MaxInputDelay)
}

// rollbackDelay is the same for all, so that all guess equally far: a little, to
// spare short links most rollbacks, or whatever keeps a long one within the
// window. Among three or more, it leaves the furthest to fend for themselves.
func (h *Host) rollbackDelay() (delay, way time.Duration) {
	var first, second, direct, trip time.Duration
	t, told, meshed, sessions := h.timing, h.script.clock, h.Config.Mesh, 0
	for _, g := range h.guests {
		if g.counts() {
			way := t.wayOver(g.Conn)
			first, second = max(first, way), max(second, min(first, way))
			direct, meshed = max(direct, g.voice.report.need), meshed && g.voice.report.need > 0
			trip, sessions = trip+g.Conn.RTT(), sessions+1
		}
	}
	if sessions > 2 {
		first = second
	}
	between := first + second
	if meshed {
		between = min(between, direct)
	}
	if sessions > 1 {
		ticks := t.At(min(trip/time.Duration(sessions), between, gentleDelay))
		if short := between + t.Tick - h.Config.Turns.Window; short > t.Start(ticks) {
			ticks = t.At(short + t.Tick)
		}
		delay = min((t.Start(ticks) + time.Millisecond).Truncate(time.Millisecond), session.MaxInputDelay)
	}
	// The window has room for this much more, if all that it must cover is one player's way and another's.
	way = min(first+max(h.Config.Turns.Window+delay-between-t.Tick, 0), session.MaxInputDelay).Round(wayGrain)
	if (way - told.way).Abs() <= wayGrain+told.way/8 {
		way = told.way
	}
	if delay < told.delay && h.Now-h.neededAt < delayHold {
		return told.delay, way
	}
	h.neededAt = h.Now
	return delay, way
}
