package owners

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// welcome sends the whole match, as a first update.
func (g *guest) welcome() error {
	h := g.host
	world, plan, w := h.Live, h.Live.Plan, &h.Out
	constants := plan.Const.NewRecord()
	if err := plan.Const.Pack(constants, world.Root(), state.Exact, constants); err != nil {
		return err
	}
	w.Reset()
	plan.Const.WriteDelta(w, constants, plan.Const.Zero())
	w.Wide(world.Tick)
	w.Wide(g.seat.LastSpawn())
	w.Bits(world.Seed, 64)
	w.Bool(h.Config.Mesh)
	w.Bool(g.deciding)
	w.Wide(g.term)
	for _, t := range h.stores() {
		w.Delta(int64(t.Policy.Reckon))
	}
	w.Uint(newsGlobals)
	h.globals.table.write(w, h.globals.public.Record)
	for _, p := range world.Players {
		w.Uint(newsJoined)
		h.writeSeat(w, p)
	}
	for _, t := range h.stores() {
		for _, r := range t.rows {
			w.Uint(newsRow)
			r.write(w, g.Player(), true)
		}
	}
	for _, t := range h.stores() {
		for i := 0; t.Posts && i < len(t.Meta()); i++ {
			if _, target := t.Route(i); g.own(target) != nil {
				w.Uint(newsPost)
				if err := t.writePost(w, i); err != nil {
					return err
				}
			}
		}
	}
	w.Uint(0)
	g.outlet.trails.seed(h.globals, h.globals.public.Record, h.globals.public.number)
	g.welcomed, g.since, g.outlet.tick, h.JoinSize = true, h.versions, world.Tick, w.Len()/8
	g.CheckSent(g.Conn.UpdateReliably(welcomeNumber, w.Bytes()))
	g.Conn.ChannelsAfter = g.Conn.Mark()
	return nil
}

func (c *Client) readWelcome(r *wire.Reader) error {
	plan, w := c.Config.Rules.Plan, c.Config.Rules.NewWorld(state.Predicting)
	constants := plan.Const.NewRecord()
	plan.Const.ReadDelta(r, constants, constants, constants)
	tick, minted, seed := r.Wide(), r.Wide(), r.Bits(64)
	c.mesh.on, c.deciding, c.term = r.Bool(), r.Bool(), r.Wide()
	c.seized = !c.deciding
	if !r.OK() || max(tick, minted) > state.MaxTick {
		return wire.ErrMalformed
	}
	w.Tick, w.TickRate, w.Seed, c.newsTick = tick, c.TickRate(), seed, tick
	c.constants, c.seat = constants, state.Seat{Player: c.Player(), Input: c.Config.Rules.NewInput()}
	if err := cmp.Or(plan.Const.Unpack(w.Root(), constants, state.Exact), w.Freeze()); err != nil {
		return err
	}
	w.Join(&c.seat)
	w.EndTick()
	c.open(w, c.Player(), func(p state.Player) bool { return p == c.Player() && c.deciding }, c.Config.Discarded)
	c.share.Stepping, c.share.Mint = true, state.MintAt(minted)
	for _, t := range c.stores() {
		if reckon := fixed.Num(r.Delta()); t.shape.Reckon > 0 {
			t.reckon = reckon.Float()
		}
	}
	c.outlet, c.inlet = newOutlet(&c.roster), newInlet(&c.roster, 0)
	c.inlet.tick = tick
	err := c.readNews(r)
	c.inlet.trails.seed(c.globals, c.globals.value, 0)
	return err
}

// seated notes that a player has joined, or left.
func (c *Client) seated(p state.Player, there bool) {
	w := c.world
	if i, known := slices.BinarySearch(w.Players, p); there && !known {
		w.Players = slices.Insert(w.Players, i, p)
	} else if known && !there && p != c.Player() {
		w.Players = slices.Delete(w.Players, i, i+1)
	}
	c.last = max(c.last, p)
}
