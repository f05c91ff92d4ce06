package owners

import (
	"slices"

	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// backlog is how many reliable bytes may wait for a client that is still sent unreliable events.
const backlog = 8 << 10

// item starts an item of a guest's news, or returns nil if they are to have none.
// Until their welcome they get only events, as it holds all else of its tick.
func (g *guest) item(kind uint64) *wire.Writer {
	if !g.Playing() || g.Absent() || !g.welcomed && kind != newsEvent {
		return nil
	}
	if g.news.Len() > 8*batchBytes {
		g.flushNews(false)
	}
	g.news.Uint(kind)
	return &g.news
}

// flushNews sends what has gathered, which may stop short of the end of a tick.
func (g *guest) flushNews(complete bool) {
	if g.news.Len() > 0 && g.welcomed {
		w := g.host.Message(msgNews)
		w.Bool(complete)
		w.Copy(g.news.Bytes(), 0, g.news.Len())
		w.Uint(0)
		g.news.Reset()
		g.Send(w)
	}
}

func (g *guest) refuse(id state.ID, claim uint64) {
	if w := g.item(newsRefusal); w != nil {
		id.Write(w)
		w.Wide(claim)
	}
}

func (g *guest) tellGone(id state.ID) {
	if w := g.item(newsGone); w != nil {
		id.Write(w)
	}
}

// formFor is how much of a row a player is told.
func (r *row) formFor(p state.Player) (form state.Form) {
	switch {
	case r.decider() == p:
		return whole
	case r.resting:
		form = state.Exact
	}
	return form | r.ownedBy(p)
}

func (r *row) ownedBy(p state.Player) state.Form {
	if r.owner == p {
		return state.Owned
	}
	return 0
}

// announceRow tells everyone who decides a row, and its value unless they have that.
func (h *Host) announceRow(r *row, valued bool) { h.announceRowBut(nil, r, valued) }

func (h *Host) announceRowBut(except *guest, r *row, valued bool) {
	size := 0
	for _, g := range h.players {
		if g == except {
			continue
		}
		if w := g.item(newsRow); w != nil {
			before := w.Len()
			r.write(w, g.Player(), valued)
			size = max(size, (w.Len()-before)/8)
		}
	}
	h.spent += size
	r.public.number, r.private.number = 0, 0 // outlets have nothing to add
}

func (r *row) write(w *wire.Writer, to state.Player, valued bool) {
	t := r.table
	r.id.Write(w)
	w.Wide(uint64(r.epoch))
	writePlayer(w, r.owner)
	w.Bool(r.remote)
	w.Uint(uint64(r.jumps))
	if !w.Bool(valued) {
		return
	}
	form, record := r.formFor(to), t.scratch[1]
	w.Bool(form.Exact())
	_ = t.layout.Unpack(t.Scratch(), r.value, whole) // a value is what Pack gave
	_ = t.layout.Pack(record, t.Scratch(), form, r.value)
	copy(t.tail(record), t.tail(r.value))
	t.write(w, record)
}

// echo is an event of this tick that a guest emitted.
type echo struct {
	serial uint64 // the World's
	guest  *guest
	number uint64 // among the guest's
}

// announceEvents passes on the tick's joins, leaves and events.
func (h *Host) announceEvents() error {
	w := h.Live
	for _, g := range h.players {
		for _, p := range w.Joined {
			if out := g.item(newsJoined); out != nil {
				h.writeSeat(out, p)
			}
		}
		for _, d := range w.Left {
			if out := g.item(newsLeft); out != nil {
				writePlayer(out, d.Player)
			}
		}
	}
	echoes := h.echoes
	h.order, h.echoes = model.EventsInOrder(h.order, w.World), h.echoes[:0]
	for _, e := range h.order {
		var origin echo
		if len(echoes) > 0 && echoes[0].serial == e.Entry().Serial {
			origin, echoes = echoes[0], echoes[1:]
		}
		if err := h.announceEvent(e, origin); err != nil {
			return err
		}
	}
	return nil
}

// writeSeat names a player, with the account that a mesh finds them by.
func (h *Host) writeSeat(w *wire.Writer, p state.Player) {
	if writePlayer(w, p); h.Config.Mesh {
		w.String(h.Live.Seat(p).Account)
	}
}

func (h *Host) announceEvent(ref model.EventRef, origin echo) error {
	log, e, record := ref.Log, ref.Entry(), h.eventValues[ref.Log.Index]
	if err := log.Layout.Pack(record, log.Value(ref.Index), state.Coarse, record); err != nil {
		return err
	}
	// The events of a table that the host keeps to itself are as secret.
	if t := h.tableOf(e.Source); t != nil && !t.shared() && !e.Private {
		return nil
	}
	h.named = h.named[:0]
	for _, g := range h.players {
		reached := !e.Private || slices.Contains(log.Recipients(*e), g.Player())
		if reached {
			h.named = append(h.named, g.Player())
		}
		switch {
		case g == origin.guest:
			g.tellFate(origin.number, true)
		case !reached:
		case log.Unreliable && (g.Conn.Queued() > backlog || !g.Connected()):
		default:
			if w := g.item(newsEvent); w != nil {
				start := w.Len()
				g.writeTick(w)
				w.Uint(uint64(log.Index))
				model.WriteSource(w, e.Source)
				log.Layout.WriteDelta(w, record, log.Layout.Zero())
				g.Conn.Count(meter.Event, log.Index, w.Len()-start, true)
			}
		}
	}
	if h.Config.Migration.On {
		h.Chronicle.AddEvent(h.World(), log, ref.Index, h.named)
	}
	return nil
}

func (g *guest) tellFate(number uint64, confirmed bool) {
	if w := g.item(newsFate); w != nil {
		g.writeTick(w)
		w.Wide(number)
		w.Bool(confirmed)
	}
}

// writeTick gives the present tick, as a step from the last in the guest's news.
func (g *guest) writeTick(w *wire.Writer) {
	w.Uint(g.host.Live.Tick - g.newsTick)
	g.newsTick = g.host.Live.Tick
}
