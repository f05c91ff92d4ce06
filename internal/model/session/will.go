package session

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

const (
	// An heir is sent the State every idleGap, and every busyGap while events or commands wait to be confirmed.
	idleGap, busyGap = 100 * time.Millisecond, 30 * time.Millisecond
	// arrearsMargin is how far a player who answers may lag behind the events.
	arrearsMargin = 5 * time.Second
)

// will is what a host has sent one heir.
type will struct {
	open   bool // its opening has been sent
	proved bool // the heir has caught up, and may be named to the lobby
	// base is the State as the heir will have it, unless the model mirrors that.
	base     *model.World
	sent     uint64
	sentAt   time.Duration
	receipts []receipt // of what is on its way
	// has is the last tick of the will that the heir has, and held the last of which it has everything.
	has, held uint64
	movedAt   time.Duration // when it was last seen to keep up
}

type receipt struct{ mark, tick uint64 }

// revoke keeps only how far the heir got, which bounds confirmations until the lobby has let it go.
func (w *will) revoke() { *w = will{held: w.held} }

func (w *will) overdue(now, limit time.Duration) bool {
	return w.open && w.has > 0 && now-w.movedAt > limit
}

// tendWill notes what has reached an heir, and sends what is due.
func (g *Guest) tendWill() {
	h, w := g.host, &g.will
	if g.absent {
		return
	}
	done := 0
	for ; done < len(w.receipts) && g.Conn.Reached(w.receipts[done].mark); done++ {
		w.has = w.receipts[done].tick
	}
	w.receipts = slices.Delete(w.receipts, 0, done)
	held, through := w.has, h.Chronicle.through
	if h.Mirrored && held > 0 && g.Has >= held {
		held = g.Has
	} else if h.Mirrored {
		held = 0
	}
	if w.held = max(w.held, held); w.has == 0 || time.Duration(model.Minus(through, w.held))*h.TickLength() < h.Config.Migration.Timeout/2+g.Conn.RTT() {
		w.movedAt = h.Now
	}
	w.proved = w.proved || held > 0 && h.confirmed <= held+h.ticks(idleGap+2*g.Conn.RTT())
	gap := idleGap
	if len(h.Chronicle.after(w.sent)) > 0 || h.Live.Ended {
		gap = busyGap
	}
	// On a link that cannot keep up, one patch for many ticks is smaller than one for each.
	keepsUp := len(w.receipts) == 0 || w.has > 0 && time.Duration(w.sent-w.has)*h.TickLength() < 2*(idleGap+g.Conn.RTT())
	if !w.open || keepsUp && h.Now-w.sentAt >= gap {
		g.bequeath()
	}
}

// bequeath sends an heir the ticks that it lacks.
func (g *Guest) bequeath() {
	h, w := g.host, &g.will
	through, after := h.Chronicle.through, w.sent
	if w.open && (h.Mirrored || through == w.sent) || through == 0 {
		return
	}
	out := h.Message(msgWill)
	if out.Bool(!w.open) {
		after = model.Minus(through, h.ticks(arrearsMargin+h.longestSilence()))
	}
	h.Chronicle.write(out, after, nil)
	out.Wide(uint64(h.Last))
	if out.Bool(!h.Mirrored) {
		var base *state.World
		if w.open {
			base = w.base.World
		} else {
			w.base = h.Config.Rules.NewWorld(state.Deciding)
		}
		out.Bits(0, uint(-out.Len()&7)) // whole bytes compress
		// The tick's Check has passed, so the State marshals.
		_, _ = h.Live.WriteState(out, base), w.base.CopyFrom(h.World())
	}
	g.Send(out)
	w.open, w.sent, w.sentAt, w.receipts = true, through, h.Now, append(w.receipts, receipt{g.Conn.Mark(), through})
}

func (h *Host) longestSilence() (longest time.Duration) {
	for _, g := range h.seated {
		longest = max(longest, g.Conn.Silence(h.Now))
		if g.absent {
			return h.Config.ResumeWindow // nothing is known of how far it had got
		}
	}
	return longest
}

// ticks is the whole number of them that covers d.
func (h *Host) ticks(d time.Duration) uint64 { return uint64(d/h.TickLength()) + 1 }
