package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// Host is the part of a match that is the same under every model.
type Host struct {
	Config HostConfig
	Live   *model.World
	Now    time.Duration
	Counts HostStats
	Out    wire.Writer // scratch
	// Last is the highest player so far.
	Last state.Player
	// JoinSize is the bytes that the last newcomer was sent first.
	JoinSize int
	// Ahead, if set, is shown the events that Receive has yet to act on, before each.
	Ahead func(events []transport.Event)
	// Shows, if set, says what a player may know of a row. Otherwise they may know all.
	Shows func(p state.Player, store *state.Store, index int) (state.Form, bool)

	// These two are for migration. While that is on, a model adds each tick's events to Chronicle before EndTick.
	Chronicle Chronicle
	// Mirrored says that clients have the whole State, up to the tick in Guest.Has. Otherwise heirs are sent it.
	Mirrored bool
	succession
	pause
	referee

	newVisitor func() (Visitor, *Guest)
	ended      bool
	draining   bool
	stopped    bool // the Stop hook has run
	jobs       atomic.Int64

	guests []*Guest // every connection, and every seat or admission that outlives one
	door
	seated  []*Guest // in order of coming
	joiners []*Guest // the last of those, whose Admit hooks have something left to do
	seats   []sitter // in order of Player
	saves   []*save
	relay   relay
	reader  wire.Reader
}

type sitter struct {
	player state.Player
	guest  *Guest
}

// Open makes the World of a match, which Start then sets up. newVisitor makes
// the model's side of each client.
func (h *Host) Open(cfg HostConfig, newVisitor func() (Visitor, *Guest)) error {
	if err := cfg.complete(); err != nil {
		return err
	}
	h.Config, h.Live, h.newVisitor, h.door = cfg, cfg.Rules.NewWorld(state.Deciding), newVisitor, newDoor()
	h.Live.TickRate, h.Live.Referee, h.relay.post, h.records = cfg.TickRate, h, h.Post, map[string]*conduct{}
	return nil
}

// Start runs Setup, then afterSetup, and then the Start hook. With an Estate, it takes that State instead.
func (h *Host) Start(afterSetup func()) error {
	w := h.Live
	if e := h.Config.Estate; e != nil {
		if err := w.CopyFrom(e.World.World); err != nil {
			return err
		}
		return w.Check()
	}
	if err := w.Start(h.Config.Random, h.Config.Settings, w.Setup); err != nil {
		return err
	}
	afterSetup()
	if err := h.Config.Hooks.Start(w.World); err != nil {
		return err
	}
	return cmp.Or(w.Freeze(), w.Check())
}

// TickLength is that of the match's ticks.
func (h *Host) TickLength() time.Duration { return state.TickLength(h.Config.TickRate) }

// Players is how many are seated.
func (h *Host) Players() int { return len(h.seats) }

// World is the match's State.
func (h *Host) World() *state.World { return h.Live.World }

// Guest returns the one in a player's seat, or nil.
func (h *Host) Guest(p state.Player) *Guest {
	if i, ok := h.seatIndex(p); ok {
		return h.seats[i].guest
	}
	return nil
}

func (h *Host) seatIndex(p state.Player) (int, bool) {
	return slices.BinarySearchFunc(h.seats, p, func(s sitter, p state.Player) int { return cmp.Compare(s.player, p) })
}

// Drain refuses new players from now on. Those who have a seat may still resume.
func (h *Host) Drain() { h.draining = true }

// Abort ends the match after the game has panicked, and runs none of its code
// again. The driver then calls Tick until Done.
func (h *Host) Abort() {
	h.ended, h.stopped = true, true
	for _, g := range h.guests {
		g.Dismiss(sametick.MatchEnded, Failed())
		g.seated = false
	}
	h.Counts.Leaves[sametick.MatchEnded] += int64(len(h.seats))
	h.seated, h.seats = nil, nil
}

// Failed is the goodbye of a match that cannot go on.
func Failed() *model.Goodbye {
	return &model.Goodbye{Reason: transport.ErrClosed, Detail: "the server failed"}
}

// GameOver is the goodbye of a match that Step has ended.
func (h *Host) GameOver() *model.Goodbye {
	return &model.Goodbye{Reason: model.ErrEnded, Results: h.Live.Results}
}

// ShuttingDown is the goodbye of a match that is stopped early.
func (h *Host) ShuttingDown() *model.Goodbye {
	if h.Config.Migration.Self != "" {
		return &model.Goodbye{Reason: transport.ErrClosed, Detail: "the player who hosted the match has left"}
	}
	return &model.Goodbye{Reason: transport.ErrClosed, Detail: "the server is shutting down"}
}

// Ended reports that the match is over. Tick still delivers the goodbyes.
func (h *Host) Ended() bool { return h.ended }

// Stopped reports that every hook has finished.
func (h *Host) Stopped() bool { return h.stopped }

// Done reports that the match has stopped and nobody is left to tell.
func (h *Host) Done() bool { return h.stopped && h.byPeer.Len() == 0 }

// AfterStep runs the hooks that follow a Step, and checks the State.
func (h *Host) AfterStep() error {
	w := h.World()
	for _, g := range h.joiners {
		for i, seated := range g.admission.seated[:len(g.Seats)] {
			if seated != nil {
				seated(w, g.Seats[i].Player)
			}
		}
	}
	h.joiners = slices.Delete(h.joiners, 0, len(h.joiners))
	h.Config.Hooks.AfterTick(w)
	return w.Check()
}

// EndTick sends the host's own messages, and acts on Step's kicks.
func (h *Host) EndTick() {
	h.sendPosted()
	if h.Config.Migration.On {
		h.Chronicle.EndTick(h.World(), h.ticks(h.Config.ResumeWindow+arrearsMargin))
	}
	for _, kick := range h.Live.Kicks {
		if g := h.Guest(kick.Player); g != nil {
			g.kickedOn = cmp.Or(g.kickedOn, h.Live.Tick)
			g.Dismiss(sametick.Kicked, &model.Goodbye{Reason: model.ErrKicked, Detail: kick.Why})
		}
	}
	h.Live.EndTick()
}

// End gives everyone the goodbye, and ends the match.
func (h *Host) End(goodbye *model.Goodbye) {
	if h.ended {
		return
	}
	h.judge()
	h.ended = true
	for _, g := range h.guests {
		g.Dismiss(sametick.MatchEnded, goodbye)
	}
	h.Unseat()
	h.judge() // what was deferred, and what Leave has reported
	h.finish()
}

// Flush sends and closes as is due. It ends each Tick.
func (h *Host) Flush() {
	if h.judge(); h.Config.Migration.On {
		h.tendSuccession()
	}
	h.guests = slices.DeleteFunc(h.guests, (*Guest).tend)
	h.tendDoor()
	h.Config.Endpoint.Flush(h.Now)
	h.finish()
}

// finish runs the Stop hook, once the match has ended and no job is left.
func (h *Host) finish() {
	if h.ended && !h.stopped && h.jobs.Load() == 0 {
		h.stopped = true
		h.hookFailed("the Stop hook", h.Config.Hooks.Stop(h.World()))
	}
}

// hookFailed reports an error, unless it is nil, that the match outlasts. Any goroutine may call it.
func (h *Host) hookFailed(what string, err error) {
	if err == nil {
		return
	}
	err = fmt.Errorf("%s: %w", what, err)
	if h.Config.Log.Error("a hook failed", "error", err); h.Config.HookFailed != nil {
		h.Config.HookFailed(err)
	}
}

// offTick runs a job of a hook, and then sets done.
func (h *Host) offTick(done *atomic.Bool, job func(context.Context)) {
	h.jobs.Add(1)
	h.Config.Go(func(ctx context.Context) {
		defer h.jobs.Add(-1)
		defer done.Store(true)
		job(ctx)
	})
}

// Message starts a reliable message in the host's scratch.
func (h *Host) Message(kind uint64) *wire.Writer { return startMessage(&h.Out, kind) }

func startMessage(w *wire.Writer, kind uint64) *wire.Writer {
	w.Reset()
	w.Bits(kind, 8)
	return w
}
