package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// admission is a run of the Admit hook for each of a guest's people, up to the
// first whom it refuses. Its job sets the results, then done.
type admission struct {
	seated []model.Seated // of those who passed
	err    error
	done   atomic.Bool
	spent  bool // the host has acted on it
}

// save is a run of what the Leave hook left to do off the tick.
type save struct {
	account string // the guest's
	done    atomic.Bool
}

func (g *Guest) greet(r *wire.Reader) {
	h := g.host
	hello, goodbye := model.ReadHello(r, h.Config.Rules)
	switch {
	case goodbye != nil:
		g.Dismiss(sametick.Misbehaved, goodbye)
		return
	case h.draining:
		g.Dismiss(sametick.Quit, &model.Goodbye{Reason: model.ErrDraining})
		return
	case (h.Config.Sync == sametick.Snapshots || h.Config.Sync == sametick.Owners) && hello.Seats() != 1:
		g.Dismiss(sametick.Quit, model.Because(model.ErrRefused, "under %v a session has one player, and no companions or spectators", h.Config.Sync))
		return
	}
	people, place, goodbye := h.identify(g.peer, hello)
	if goodbye = cmp.Or(goodbye, h.barred(people)); goodbye == nil {
		goodbye = h.makeRoom(people, place)
	}
	if goodbye != nil {
		g.Dismiss(sametick.Quit, goodbye)
		return
	}
	g.hello, g.people, g.account, g.place = &hello, people, people[0].Account, place
	if g.account == h.Config.Migration.Self {
		g.Conn.Meter = nil
	}
}

// makeRoom ends the newcomer's earlier visit, and says if there is still no room.
func (h *Host) makeRoom(people []sametick.Identity, place Place) *model.Goodbye {
	who, taken := people[0], 0
	for _, other := range h.guests {
		switch {
		case other.hello == nil:
		case other.holds(place): // the newcomer will succeed it
		case other.account == who.Account:
			other.Dismiss(sametick.Replaced, &model.Goodbye{Reason: model.ErrReplaced})
		case !other.seated && slices.ContainsFunc(h.seated, func(g *Guest) bool { return g.holds(other.place) }): // its seat is counted
		case other.hello.Spectator == who.Spectator && (other.Leaving == 0 || other.admitting()):
			taken += len(other.people)
		}
	}
	switch seats, places := h.Config.MaxPlayers, h.Config.Turns.MaxSpectators; {
	case who.Spectator && taken >= places:
		return model.Because(transport.ErrFull, "the match takes %d spectators", places)
	case who.Spectator:
	case taken >= seats:
		return model.Because(transport.ErrFull, "all %d seats are taken", seats)
	case taken+len(people) > seats:
		return model.Because(transport.ErrFull, "%d players asked for seats, and %d are free", len(people), seats-taken)
	}
	return nil
}

func (g *Guest) admitting() bool { return g.admission != nil && !g.admission.spent }

// joinBytes is about how much a host encodes for newcomers in one tick.
const joinBytes = 256 << 10

// Admit starts the Admit hook for newcomers, and seats those whom it has passed.
func (h *Host) Admit() {
	h.saves = slices.DeleteFunc(h.saves, func(s *save) bool { return s.done.Load() })
	// Encoding a large world for many at once would hold up the tick.
	seats := max(joinBytes/max(h.JoinSize, 1), 1)
	for _, g := range h.guests {
		if g.place != nil && g.Leaving == 0 && !g.place.Held() {
			g.Dismiss(sametick.Quit, loss(g.place))
		}
		if g.hello != nil && g.admission == nil && g.Leaving == 0 {
			if busy := h.busy(g.account); !busy && g.hello.Return != nil {
				g.Dismiss(sametick.Quit, h.seatless(g.hello.Return.Player))
			} else if !busy {
				g.ask()
			} else if seats > 0 && g.succeed() {
				seats--
			}
		}
		if !g.admitting() || !g.admission.done.Load() || seats == 0 {
			continue
		}
		// One who has quit may still have the seat, for their last commands.
		if len(h.seats)+min(len(g.admission.seated), g.hello.Seats()) > h.Config.MaxPlayers {
			continue
		}
		g.admission.spent = true
		if err := g.admission.err; err != nil {
			g.Dismiss(sametick.Quit, model.Because(model.ErrRefused, "%v", err))
		}
		// Even if the client has gone, so that Leave follows Admit.
		if g.people = g.people[:len(g.admission.seated)]; len(g.people) > 0 {
			h.seat(g)
			seats--
		}
	}
}

func (g *Guest) ask() {
	a, people, credential, admit := new(admission), g.people, g.hello.Credential, g.host.Config.Hooks.Admit
	g.admission = a
	g.host.offTick(&a.done, func(ctx context.Context) {
		for _, who := range people {
			var seated model.Seated
			if seated, a.err = admit(ctx, who, credential); a.err != nil {
				return
			}
			a.seated = append(a.seated, seated)
		}
	})
}

// busy reports whether an account's last visit is still under way.
func (h *Host) busy(account string) bool {
	return slices.ContainsFunc(h.saves, func(s *save) bool { return s.account == account }) ||
		slices.ContainsFunc(h.guests, func(g *Guest) bool { return g.account == account && (g.seated || g.admitting()) })
}

func (h *Host) seat(g *Guest) {
	for _, who := range g.people[:min(len(g.people), g.hello.Seats())] {
		p := h.nextPlayer()
		g.Seats = append(g.Seats, state.Seat{Player: p, Account: who.Account, Name: who.Name, Team: who.Team})
		h.seats = append(h.seats, sitter{p, g})
		h.Counts.Joins++
		h.Config.Log.Info("player joined", "player", p, "name", who.Name)
	}
	if g.Leaving != 0 {
		g.place = nil // the player never got to play, and may try again
	} else if g.place != nil {
		g.place.Take(g.Player())
	}
	if c := h.records[g.account]; c != nil {
		g.received = c.received
	}
	g.seated, h.seated, h.joiners = true, append(h.seated, g), append(h.joiners, g)
	if g.Leaving == 0 {
		g.sendTerms()
	}
	g.Visitor.Enter()
}

func (g *Guest) sendTerms() {
	h := g.host
	terms := Terms{Model: h.Config.Sync, TickRate: h.Config.TickRate, Window: h.Config.ResumeWindow}
	terms.HostTimeout, terms.since = h.Config.Migration.hostTimeout(), h.Chronicle.through
	back := g.hello.Return
	if back != nil {
		terms.since = min(back.Confirmed, terms.since)
	}
	g.confirmed, g.toldConfirmed = terms.since, terms.since
	for _, seat := range g.Seats {
		terms.Players = append(terms.Players, seat.Player)
	}
	// Start has read from the same source, and the system's does not fail.
	_, _ = io.ReadFull(h.Config.Random, g.secret[:])
	h.bySecret[g.secret], terms.Secret, g.Conn.ChannelsAfter = g, g.secret, math.MaxUint64
	if largest := h.Config.MaxMessage; h.Config.Hooks.Message != nil && len(g.Seats) > 0 {
		g.Conn.OpenChannels(g, model.ChannelLimits(largest, waitingDown), model.ChannelLimits(largest, waitingUp))
		terms.maxMessage = largest
	}
	w := h.Message(msgTerms)
	terms.write(w)
	if g.Send(w); back != nil {
		g.sendArrears(back)
	}
}

func (h *Host) nextPlayer() state.Player {
	sharesSlot := func(other sitter) bool { return other.player%state.Slots == h.Last%state.Slots }
	// A hook may have loaded a save since the last player came.
	for h.Last = max(h.Last, h.Live.HighestPlayer()) + 1; slices.ContainsFunc(h.seats, sharesSlot); {
		h.Last++
	}
	return h.Last
}

// Unseat takes those who are leaving out of the match.
func (h *Host) Unseat() { h.seated = slices.DeleteFunc(h.seated, (*Guest).unseat) }

func (g *Guest) unseat() bool {
	h := g.host
	if g.Leaving == 0 || g.Leaving == sametick.Quit && !h.ended && g.Visitor.Lingers() {
		return false
	}
	for i, who := range g.people {
		var p state.Player
		if !who.Spectator {
			p = g.Seats[i].Player
			h.noteLeaver(p, who)
			h.Counts.Leaves[g.Leaving]++
			h.Config.Log.Info("player left", "player", p, "reason", g.Leaving.String(), "cause", g.cause)
		}
		if job := h.Config.Hooks.Leave(h.World(), p, who, g.Leaving); job != nil {
			s := &save{account: g.account}
			h.saves = append(h.saves, s)
			h.offTick(&s.done, func(ctx context.Context) { h.hookFailed(fmt.Sprintf("saving the account %q", who.Account), job(ctx)) })
		}
	}
	if g.place != nil && g.Leaving != sametick.MatchEnded {
		g.place.Vacate()
	}
	if g.received > h.Now {
		h.conductOf(g.account).received = g.received
	}
	g.seated, h.seats = false, slices.DeleteFunc(h.seats, func(s sitter) bool { return s.guest == g })
	g.Visitor.Exit()
	return true
}
