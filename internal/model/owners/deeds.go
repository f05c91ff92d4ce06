package owners

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// deedOverhead is what a list of deeds costs beside its bytes.
const deedOverhead = 16

// hear acts on what a guest has done, and then takes their rows' newest values.
func (g *guest) hear() {
	h := g.host
	g.earn(h.Live.TickRate)
	heeded := func() bool { return g.deciding && (g.Leaving == 0 || g.Leaving == sametick.Quit) }
	g.deeds.take(func(_ int, data []byte) bool {
		if g.credit <= 0 || !heeded() {
			return false
		}
		h.spent = len(data) + deedOverhead
		if err := g.act(data); err != nil {
			g.misbehaved("a bad deed", err)
		}
		g.credit -= h.spent
		return true
	})
	// A value may show a deed's effect, which must not stand unless the deed does.
	if !heeded() || len(g.deeds.items) > 0 || g.inlet.seals > g.seals {
		return
	}
	if err := g.inlet.drain(&h.roster, func(r *row, s sample) error { return h.accept(r, s, state.Hosted) }); err != nil {
		g.misbehaved("a bad row", err)
	}
}

// accept takes a value from a row's decider.
func (h *Host) accept(r *row, s sample, form state.Form) error {
	t := r.table
	if err := r.adopt(s.Record, form, false, h.Last); err != nil {
		return err
	}
	r.jumps, r.fresh = s.jumps, false
	if a := r.amend; a != nil {
		t.overlay(r.value, a.before, a.after)
		if err := t.layout.Unpack(t.Scratch(), r.value, whole); err != nil {
			return err
		}
	}
	h.relay(r, t.Scratch())
	return nil
}

// act does one list of deeds. Those about rows that are not the guest's are
// passed over, as the host may have removed a row meanwhile.
func (g *guest) act(data []byte) error {
	reader := wire.NewReader(data)
	h, in := g.host, &reader
	for g.deciding {
		var err error
		switch kind := in.Uint(); kind {
		case 0:
			return in.Err()
		case deedEvent:
			err = g.emit(in)
		case deedClaim:
			id := state.ReadID(in)
			c := claim{number: in.Wide(), grab: in.Bool(), epoch: uint32(in.Wide()), rested: in.Wide()}
			if r := h.find(id); r != nil && c.number != 0 && in.OK() {
				h.arbitrate(g, r, c)
			}
		case deedHandover, deedValue, deedSpawn:
			err = g.takeValue(in, kind)
		case deedPost:
			g.post(in)
		case deedTook:
			g.took(state.ReadID(in))
		case deedRemove, deedKeep, deedAmended:
			g.dispose(in, kind)
		case deedSeal:
			g.seals++
		case deedAway:
			h.seize(g)
		default:
			in.Fail()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// own returns a row if the guest decides it.
func (g *guest) own(id state.ID) *row {
	if r := g.host.find(id); r != nil && r.decider() == g.Player() {
		return r
	}
	return nil
}

// speaksFor reports that a source is the guest's row, or one that they spawned and removed in one tick.
func (g *guest) speaksFor(source state.ID) bool {
	t := g.host.tableOf(source)
	mint, theirs := source.MintedBy(g.Player())
	return g.own(source) != nil || theirs && t != nil && t.shared() && !t.ByHost && mint > g.minted[t.Index]
}

// mints reports that an id is the guest's to give out, and notes that they have.
func (g *guest) mints(id state.ID) bool {
	h := g.host
	mint, theirs := id.MintedBy(g.Player())
	if store, _ := h.Live.Find(id); !theirs || store != nil || mint.Tick() > h.Live.Tick+h.timing.Ticks(maxLead+10*time.Second) {
		return false
	}
	g.seat.SetLastSpawn(max(g.seat.LastSpawn(), mint.Tick()))
	return true
}

// takeValue takes a deed that carries a row's exact value.
func (g *guest) takeValue(in *wire.Reader, kind uint64) error {
	h, id := g.host, state.ReadID(in)
	t, owner := h.tableOf(id), g.Player()
	if t == nil || !t.shared() || t.ByHost {
		return wire.ErrMalformed
	}
	if kind == deedHandover {
		owner = readPlayer(in)
	}
	s := sample{jumps: uint8(in.Uint()), Record: t.read(in)}
	switch r := g.own(id); {
	case !in.OK():
	case kind == deedSpawn:
		return g.spawn(t, id, s)
	case r == nil:
	case kind == deedHandover:
		if owner > h.Last {
			owner = 0
		}
		err := h.accept(r, s, whole)
		h.reassign(r, owner)
		return err
	case r.fresh || t.stamp(s.Record) >= t.stamp(r.value):
		return h.accept(r, s, whole)
	}
	return in.Err()
}

func (g *guest) spawn(t *table, id state.ID, s sample) error {
	h := g.host
	mint, theirs := id.MintedBy(g.Player())
	if !theirs || mint <= g.minted[t.Index] || h.find(id) != nil {
		return wire.ErrMalformed
	}
	if g.minted[t.Index] = mint; !g.mints(id) || g.spawns+t.bulk() > maxSpawns || h.count >= maxRows/4 {
		h.discard(t.Name)
		g.tellGone(id)
		return nil
	}
	r := h.add(t, id)
	r.spawner, g.spawns = g.Player(), g.spawns+t.bulk()
	r.setEpoch(1, g.Player(), true)
	err := h.accept(r, s, whole)
	h.announceRowBut(g, r, true)
	return err
}

// dispose takes a deed that only names a row.
func (g *guest) dispose(in *wire.Reader, kind uint64) {
	h := g.host
	switch r := g.own(state.ReadID(in)); {
	case r == nil:
	case kind == deedRemove:
		h.bury(r)
	case kind == deedKeep && r.recall.claim != 0:
		h.disappoint(r)
		r.recall = recall{}
	case kind == deedAmended && r.amend != nil:
		if r.amend.count--; r.amend.count == 0 {
			r.endAmendment()
		}
	}
}

func (g *guest) emit(in *wire.Reader) error {
	h := g.host
	field, source := in.Within(in.Uint(), len(h.Live.Events)-1), state.ReadID(in)
	private := in.Bool()
	for h.named = h.named[:0]; private && in.Bool(); {
		if h.named = append(h.named, readPlayer(in)); len(h.named) > MaxPlayers {
			in.Fail()
		}
	}
	if !in.OK() {
		return in.Err()
	}
	log, record := h.Live.Events[field], h.eventValues[field]
	if log.Layout.ReadDelta(in, record, log.Layout.Zero(), record); !in.OK() {
		return in.Err()
	}
	if g.events++; !g.speaksFor(source) {
		g.tellFate(g.events, false)
		return nil
	}
	value := log.Relay(source)
	if err := log.Layout.Accept(value, record); err != nil {
		log.Retract()
		return err
	}
	if log.Layout.ForgetPlayersAbove(value, h.Last); private {
		log.Address(h.named)
	}
	h.echoes = append(h.echoes, echo{log.Entries[len(log.Entries)-1].Serial, g, g.events})
	return nil
}

func (g *guest) post(in *wire.Reader) {
	h := g.host
	kept := in.Bool()
	t, id := h.readPost(in)
	if t == nil {
		return
	}
	if !g.mints(id) {
		h.discard(t.Name)
		return
	}
	i := t.keepPost(state.Meta{ID: id, Owner: g.Player()})
	t.layout.Confine(t.Row(i))
	t.layout.ForgetPlayersAbove(t.Row(i), h.Last)
	h.pending = true
	source, target := t.Route(i)
	switch r := h.find(target); {
	case !g.speaksFor(source):
		t.Drop(i)
	case g.posts[taker(r)] >= maxPosts:
		h.discard(t.Name)
		t.Drop(i)
	default:
		if g.posts[taker(r)]++; kept && taker(r) == g.Player() {
			t.Meta()[i].Stamp = uint64(r.epoch)
		}
	}
}

func (g *guest) took(id state.ID) {
	h := g.host
	if store, i := h.Live.Find(id); store != nil && store.Posts {
		if _, target := store.Route(i); g.own(target) != nil {
			store.Drop(i)
			h.pending = true
		}
	}
}
