package snapshots

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

const (
	// newsBatch is the size in bytes past which news leaves without a snapshot.
	newsBatch = 4096
	// maxRumours is the most bytes of unreliable events in one snapshot. Those
	// that do not fit are dropped.
	maxRumours = 400
)

// bulletin gathers items of news for one client, each with its tick as a step
// from the one before.
type bulletin struct {
	bits  wire.Writer
	first uint64 // the tick that the first item steps from
	tick  uint64 // of the last item
}

func (b *bulletin) add(tick uint64, item *wire.Writer) {
	b.bits.Bool(true)
	b.bits.Uint(tick - b.tick)
	b.bits.Copy(item.Bytes(), 0, item.Len())
	b.tick = tick
}

// moveTo writes the items and an end mark to w.
func (b *bulletin) moveTo(w *wire.Writer) {
	w.Copy(b.bits.Bytes(), 0, b.bits.Len())
	w.Bool(false)
	b.bits.Reset()
}

// announce passes the tick's joins, leaves and events to those who should know.
func (h *Host) announce() error {
	w := h.world
	for _, p := range w.Joined {
		h.announcePlayer(newsJoined, p)
	}
	for _, d := range w.Left {
		h.announcePlayer(newsLeft, d.Player)
	}
	for _, log := range w.Events {
		for i := range log.Entries {
			h.order = append(h.order, eventRef{log, i})
		}
	}
	slices.SortFunc(h.order, func(a, b eventRef) int { return cmp.Compare(a.entry().Serial, b.entry().Serial) })
	defer func() { h.order = h.order[:0] }()
	for _, e := range h.order {
		if err := h.announceEvent(e); err != nil {
			return err
		}
	}
	for _, g := range h.players {
		if g.playing() && g.news.bits.Len() > newsBatch*8 {
			g.flushNews()
		}
	}
	return nil
}

type eventRef struct {
	log   *state.Log
	index int
}

func (e eventRef) entry() *state.Entry { return &e.log.Entries[e.index] }

func (h *Host) announcePlayer(kind uint64, p state.Player) {
	h.out.Reset()
	h.out.Uint(kind)
	h.out.Wide(uint64(p))
	for _, g := range h.players {
		if g.playing() && g.joinedAt < h.world.Tick { // a newcomer's welcome has this
			g.news.add(h.world.Tick, &h.out)
		}
	}
}

func (h *Host) announceEvent(ref eventRef) error {
	log, e, item := ref.log, ref.entry(), &h.out
	record := h.events[log.Index]
	if err := log.Layout.Pack(record, log.Value(ref.index), state.Coarse, record); err != nil {
		return err
	}
	item.Reset()
	item.Uint(newsEvent + uint64(log.Index))
	if item.Bool(e.Source != 0) {
		e.Source.Write(item)
	}
	log.Layout.WriteDelta(item, record, log.Layout.Zero())
	for _, g := range h.players {
		if !g.playing() {
			continue
		}
		sees, predicts := g.knows(e)
		if e.Private {
			sees = slices.Contains(log.Recipients(*e), g.seat.Player)
		}
		switch {
		case !sees:
		case !log.Unreliable || predicts: // a prediction must learn its fate
			g.news.add(h.world.Tick, item)
		case g.rumours.bits.Len()+item.Len() <= maxRumours*8:
			g.rumours.add(h.world.Tick, item)
		}
	}
	return nil
}

// knows reports whether the player sees an event's source, and predicts it.
func (g *guest) knows(e *state.Entry) (sees, predicts bool) {
	h := g.host
	if e.Source == 0 {
		return true, false
	}
	if store, i := h.world.Find(e.Source); store != nil {
		priority, form := h.Relevance(g.seat.Player, store.Field, store.Meta()[i])
		return priority > 0, form.Exact()
	}
	// The source is gone. If it went on this tick, the event has its recipients already.
	table := state.TableOf(e.Source)
	if table >= len(g.tables) {
		return false, false
	}
	if t := g.tables[table].tracks.find(e.Source); t != nil && t.count > 0 {
		return t.newest().presence != hidden, t.predicted()
	}
	to, owns := h.world.Plan.Tables[table].To, e.Player == g.seat.Player
	return owns && to != state.ToHost || to == state.ToAll && h.world.Relevance == nil, owns
}

// Relevance gives a row's priority for a player, and the form in which it travels.
func (h *Host) Relevance(viewer state.Player, table *state.Field, m state.Meta) (float64, state.Form) {
	owns := m.Owner == viewer
	if table.To == state.ToHost || table.To == state.ToOwner && !owns {
		return 0, state.Coarse
	}
	r := sametick.Relevance{Priority: 1}
	if ask := h.world.Relevance; ask != nil {
		r = ask(viewer, m.ID)
	}
	form := state.Coarse
	if owns {
		form |= state.Owned
	}
	if r.Predict == sametick.PredictAlways || r.Predict == sametick.PredictOwned && owns {
		form |= state.Exact
	}
	return r.Priority, form
}

// flushNews queues the gathered reliable news as one message.
func (g *guest) flushNews() {
	if g.news.bits.Len() > 0 {
		w := g.host.message(msgNews)
		g.news.moveTo(w)
		g.batches++
		g.send(w)
	}
}
