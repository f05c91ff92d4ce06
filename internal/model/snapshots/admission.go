package snapshots

import (
	"context"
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

// admission is a run of the Admit hook. Its job sets the results, then done.
type admission struct {
	seated model.Seated
	err    error
	done   atomic.Bool
	spent  bool // the host has acted on it
}

// save is a run of what the Leave hook left to do off the tick.
type save struct {
	account string
	done    atomic.Bool
}

func (g *guest) greet(r *wire.Reader) {
	h := g.host
	hello, goodbye := model.ReadHello(r, h.cfg.Rules)
	if goodbye != nil {
		g.dismiss(sametick.Misbehaved, goodbye)
		return
	}
	if h.draining {
		g.dismiss(sametick.Quit, &model.Goodbye{Reason: model.ErrDraining})
		return
	}
	who, taken := hello.Identity(), 0
	for _, other := range h.guests {
		switch {
		case other.hello == nil:
		case other.seat.Account == who.Account:
			other.dismiss(sametick.Replaced, &model.Goodbye{Reason: model.ErrReplaced})
		case other.leaving == 0 || other.admitting():
			taken++
		}
	}
	if taken >= h.cfg.MaxPlayers {
		g.dismiss(sametick.Quit, model.Because(transport.ErrFull, "all %d seats are taken", h.cfg.MaxPlayers))
		return
	}
	g.hello, g.seat = &hello, state.Seat{Account: who.Account, Name: who.Name}
}

func (g *guest) admitting() bool { return g.admission != nil && !g.admission.spent }

// joinBytes is about how much a host encodes for newcomers in one tick.
const joinBytes = 256 << 10

// admit starts the Admit hook for newcomers, and seats those whom it has passed.
func (h *Host) admit() {
	h.saves = slices.DeleteFunc(h.saves, func(s *save) bool { return s.done.Load() })
	// Encoding a large world for many at once would hold up the tick.
	seats := max(joinBytes/max(h.joinSize, 1), 1)
	for _, g := range h.guests {
		if g.hello != nil && g.admission == nil && g.leaving == 0 && !h.busy(g.seat.Account) {
			a, hello, admit := new(admission), *g.hello, h.cfg.Hooks.Admit
			g.admission = a
			h.offTick(&a.done, func(ctx context.Context) { a.seated, a.err = admit(ctx, hello.Identity(), hello.Credential) })
		}
		if !g.admitting() || !g.admission.done.Load() || seats == 0 {
			continue
		}
		g.admission.spent = true
		if err := g.admission.err; err != nil {
			g.dismiss(sametick.Quit, model.Because(model.ErrRefused, "%v", err))
		} else {
			h.seat(g) // even if the client has gone, so that Leave follows Admit
			seats--
		}
	}
}

// busy reports whether an account's last visit is still under way.
func (h *Host) busy(account string) bool {
	return slices.ContainsFunc(h.saves, func(s *save) bool { return s.account == account }) ||
		slices.ContainsFunc(h.guests, func(g *guest) bool { return g.seat.Account == account && (g.seated || g.admitting()) })
}

func (h *Host) seat(g *guest) {
	sharesSlot := func(other *guest) bool { return other.seat.Player%state.Slots == h.last%state.Slots }
	// A hook may have loaded a save since the last player came.
	for h.last = max(h.last, h.world.HighestPlayer()) + 1; slices.ContainsFunc(h.players, sharesSlot); {
		h.last++
	}
	plan := h.cfg.Rules.Plan
	g.seated, g.seat.Player, g.seat.Input = true, h.last, h.cfg.Rules.NewInput()
	g.inputs, g.commands = newInputBuffer(plan, h.format, h.timing), newCommandQueue(plan.Commands)
	g.feed, g.conn.ChannelsAfter = h.newFeed(), math.MaxUint64
	// Start has read from the same source, and the system's does not fail.
	_, _ = io.ReadFull(h.cfg.Random, g.secret[:])
	if h.cfg.Hooks.Message != nil {
		g.conn.OpenChannels(g, model.ChannelLimits(h.cfg.MaxMessage, waitingDown), model.ChannelLimits(h.cfg.MaxMessage, waitingUp))
	}
	h.players, h.bySecret[g.secret] = append(h.players, g), g
	h.stats.Joins++
	h.world.Join(&g.seat)
	h.cfg.Log.Info("player joined", "player", g.seat.Player, "name", g.seat.Name)
}

// unseat takes a leaving player out of the match, and reports whether it did.
func (h *Host) unseat(g *guest) bool {
	if g.leaving == 0 || g.leaving == sametick.Quit && len(g.commands.list) > 0 && !h.ended {
		return false
	}
	if job := h.cfg.Hooks.Leave(h.world.World, &g.seat, g.leaving); job != nil {
		s := &save{account: g.seat.Account}
		h.saves = append(h.saves, s)
		h.offTick(&s.done, job)
	}
	h.world.Leave(g.seat.Player, uint8(g.leaving))
	if g.seated = false; h.ended {
		h.departed[g.seat.Player] = g
	} else {
		for i := range g.tables {
			g.tables[i].closeAll()
		}
		g.feed = feed{}
	}
	h.stats.Leaves[g.leaving]++
	h.cfg.Log.Info("player left", "player", g.seat.Player, "reason", g.leaving.String(), "cause", g.cause)
	return true
}
