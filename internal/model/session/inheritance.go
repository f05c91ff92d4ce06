package session

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// Estate is all that an heir needs to host a match.
type Estate struct {
	Model sametick.Model
	World *model.World
	// Heirs are the accounts of the other heirs, and Deposed is that of the last host.
	Heirs   []string
	Deposed string
	// Departed says that the last host's player has quit, and so is not kept a seat.
	Departed bool
	// The new host starts at Now, and waits up to Patience for the players.
	Now, Patience time.Duration

	chronicle Chronicle
	last      state.Player
	confirmed uint64
}

// Inherit seats the players of the config's Estate, if it has one, as guests
// who are absent. Each one's client then succeeds them. The model calls it once it is ready for guests.
func (h *Host) Inherit() {
	e := h.Config.Estate
	if e == nil {
		return
	}
	now := e.Now
	h.Now, h.Last, h.confirmed = now, e.last, min(e.confirmed, h.Live.Tick)
	h.Chronicle.extend(&e.chronicle, h.Live.Tick)
	h.gatherUntil = now + e.Patience
	for _, p := range h.Live.Players {
		seat := *h.Live.Seat(p)
		visitor, g := h.newVisitor()
		*g = Guest{Visitor: visitor, Seats: []state.Seat{seat}, host: h, since: now, seated: true, absent: true, account: seat.Account}
		g.people, g.hello = []sametick.Identity{{Account: seat.Account, Name: seat.Name, Team: seat.Team}}, new(model.Hello)
		g.admission, g.will.held = &admission{spent: true}, h.confirmed
		g.Conn = conn.New(nil, 0, visitor, Downstream, Upstream, now)
		h.guests, h.seated, h.seats, h.Last = append(h.guests, g), append(h.seated, g), append(h.seats, sitter{p, g}), max(h.Last, p)
		visitor.Inherit()
		var err error
		if g.place, err = h.Config.Usher(0, seat.Account); err != nil || e.Departed && seat.Account == e.Deposed {
			g.abandon(sametick.Quit, err)
		} else {
			g.place.Take(p)
		}
	}
	for _, d := range h.Chronicle.entries {
		if d.field != kickEntry {
			continue
		}
		if g := h.Guest(h.Chronicle.playersOf(d)[0]); g != nil {
			g.abandon(sametick.Kicked, model.ErrKicked)
		}
	}
	for _, account := range e.Heirs {
		if i := slices.IndexFunc(h.seated, func(g *Guest) bool { return g.account == account }); i >= 0 && len(h.heirs) < MaxHeirs {
			h.seated[i].will.proved, h.heirs = true, append(h.heirs, h.seated[i])
		}
	}
}

// gathering reports that a new host waits for the players, so that none plays on alone.
func (h *Host) gathering() bool {
	if h.gatherUntil != 0 && (h.Now >= h.gatherUntil || !slices.ContainsFunc(h.seated, h.awaits)) {
		h.gatherUntil = 0
	}
	return h.gatherUntil != 0
}

func (h *Host) awaits(g *Guest) bool {
	return g.absent && g.Playing() && g.account != h.Config.Estate.Deposed && !h.relieves(g)
}

// relieves reports that a newcomer is about to succeed a guest.
func (h *Host) relieves(old *Guest) bool {
	return slices.ContainsFunc(h.guests, func(g *Guest) bool { return g.admission == nil && g.Leaving == 0 && old.holds(g.place) })
}

// sendArrears gives a player who returns the events that they have missed, and says how many of their commands ran.
func (g *Guest) sendArrears(back *model.Return) {
	h := g.host
	w := h.Message(msgArrears)
	for _, seat := range g.Seats {
		w.Uint(h.Chronicle.commands(h.Chronicle.after(back.Confirmed), seat.Player))
	}
	h.Chronicle.write(w, back.Events, g.Seats)
	g.Send(w)
}

// seatless is the goodbye of a player who returns to find their seat gone.
func (h *Host) seatless(p state.Player) *model.Goodbye {
	for _, d := range h.Chronicle.entries {
		if d.field == kickEntry && h.Chronicle.playersOf(d)[0] == p {
			return &model.Goodbye{Reason: model.ErrKicked, Detail: string(h.Chronicle.valueOf(d))}
		}
	}
	return model.Because(transport.ErrTimedOut, "the new host holds no seat for this player")
}
