package snapshots

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/model"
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

// write writes the items and an end mark to w.
func (b *bulletin) write(w *wire.Writer) {
	w.Copy(b.bits.Bytes(), 0, b.bits.Len())
	w.Bool(false)
}

// announce passes the tick's joins, leaves and events to those who should know.
func (h *Host) announce() error {
	w := h.Live
	for _, p := range w.Joined {
		h.announcePlayer(newsJoined, p)
	}
	for _, d := range w.Left {
		h.announcePlayer(newsLeft, d.Player)
	}
	h.order = model.EventsInOrder(h.order, w.World)
	for _, e := range h.order {
		if err := h.announceEvent(e); err != nil {
			return err
		}
	}
	for _, g := range h.players {
		if g.Playing() && g.news.bits.Len() > newsBatch*8 {
			g.flushNews()
		}
	}
	return nil
}

func (h *Host) announcePlayer(kind uint64, p state.Player) {
	h.Out.Reset()
	h.Out.Uint(kind)
	h.Out.Wide(uint64(p))
	for _, g := range h.players {
		if g.Playing() && !g.Absent() && g.joinedAt < h.Live.Tick { // a newcomer's welcome has this
			g.news.add(h.Live.Tick, &h.Out)
		}
	}
}

func (h *Host) announceEvent(ref model.EventRef) error {
	log, e, item := ref.Log, ref.Entry(), &h.Out
	record := h.events[log.Index]
	if err := log.Layout.Pack(record, log.Value(ref.Index), state.Coarse, record); err != nil {
		return err
	}
	item.Reset()
	item.Uint(newsEvent + uint64(log.Index))
	model.WriteSource(item, e.Source)
	log.Layout.WriteDelta(item, record, log.Layout.Zero())
	var source sighting
	if store, i := h.Live.Find(e.Source); store != nil {
		source = h.sighting(store, i)
	}
	h.reached = h.reached[:0]
	for _, g := range h.audience(log, e, &source) {
		if !g.Playing() {
			continue
		}
		sees, predicts := g.knows(e, &source)
		if !sees && !e.Private {
			continue
		}
		switch h.reached = append(h.reached, g.seat.Player); {
		case g.Absent():
		case !log.Unreliable || predicts: // a prediction must learn its fate
			g.news.add(h.Live.Tick, item)
			g.Conn.Count(meter.Event, log.Index, item.Len(), true)
		case g.rumours.bits.Len()+item.Len() <= maxRumours*8:
			g.rumours.add(h.Live.Tick, item)
			g.Conn.Count(meter.Event, log.Index, item.Len(), false)
		}
	}
	if h.Config.Migration.On && len(h.reached) > 0 {
		h.Chronicle.AddEvent(h.World(), log, ref.Index, h.reached)
	}
	return nil
}

// audience lists the players who may get an event, each once, until the next call.
func (h *Host) audience(log *state.Log, e *state.Entry, source *sighting) []*guest {
	named := log.Recipients(*e)
	switch h.round = h.round[:0]; {
	case e.Private:
	case source.table != nil && source.table.inner > 0 && len(h.players) >= crowded:
		h.round, named = h.onlookers(h.round, source), []state.Player{source.meta.Owner}
	default:
		return h.players
	}
	for _, p := range named {
		if g := h.player(p); g != nil {
			h.round = append(h.round, g)
		}
	}
	slices.SortFunc(h.round, func(a, b *guest) int { return cmp.Compare(a.seat.Player, b.seat.Player) })
	return slices.Compact(h.round)
}

// knows reports whether the player sees an event's source, and predicts it.
func (g *guest) knows(e *state.Entry, source *sighting) (sees, predicts bool) {
	h := g.host
	if e.Source == 0 {
		return true, false
	}
	if source.table != nil {
		form, sees := g.sees(source)
		return sees, form.Exact()
	}
	// The source is gone. If it went on this tick, the event has its recipients already.
	table := state.TableOf(e.Source)
	if table >= len(h.Live.Tables) {
		return false, false
	}
	t := &g.tables[table]
	if l := t.find(e.Source); l != nil {
		return l.presence != hidden, l.form.Exact()
	}
	to, owns := t.Store.To, e.Player == g.seat.Player
	return owns && to != state.ToHost || to == state.ToAll && t.inner == 0 && h.Live.Relevance == nil, owns
}

// flushNews queues the gathered reliable news as one message, once the welcome has gone.
func (g *guest) flushNews() {
	if g.news.bits.Len() > 0 && g.sent != 0 {
		w := g.host.Message(msgNews)
		g.news.write(w)
		g.news.bits.Reset()
		g.batches++
		g.Send(w)
	}
}
