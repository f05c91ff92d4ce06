package snapshots

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// moveCredit is how much unused speed a row may save up, which covers a
// correction of its other fields or a shove.
const moveCredit = 250 * time.Millisecond

// longestSilence is the most time that one claim may account for.
const longestSilence = 2 * time.Second

// An honest client's move may be refused now and then, as when it foresees a
// teleport wrongly. Past wildMoves at twice the speed, of which one is forgiven
// each wildMoveGap, it is a violation.
const wildMoves, wildMoveGap = 4, 5 * time.Second

// movement is a host's part in the rows that one player moves.
type movement struct {
	rows, spare []ownedRow // by table, then by id
	claimed     []state.ID // the rows of the client's newest claims
	waiting     []waitingClaim
	received    uint64 // the tick of the newest in it
	wild        session.Allowance
	heard       uint64 // the host's tick when claims last came
}

type waitingClaim struct {
	claim
	tick, due uint64
}

// ownedRow is where a row was last allowed to be.
type ownedRow struct {
	id     state.ID
	place  state.Place
	jumps  uint8
	tick   uint64
	credit float64 // a distance
}

func compareRows(a, b state.ID) int {
	return cmp.Or(cmp.Compare(state.TableOf(a), state.TableOf(b)), cmp.Compare(a, b))
}

// noteRows runs before Step, and notes where the player's rows are.
func (g *guest) noteRows() {
	m, w := &g.movement, g.host.Live
	old := m.rows
	m.rows, m.spare = m.spare[:0], old
	for _, store := range w.Tables {
		if store.Policy.OwnerSpeed == 0 {
			continue
		}
		for _, held := range store.HeldBy(g.seat.Player) {
			meta := store.Meta()[held.Index()]
			for len(old) > 0 && compareRows(old[0].id, meta.ID) < 0 {
				old = old[1:]
			}
			row := ownedRow{meta.ID, store.Layout.Place(store.Row(held.Index())), meta.Jumps, w.Tick - 1, math.Inf(1)}
			switch {
			case len(old) == 0 || old[0].id != meta.ID:
			case old[0].place == row.place && old[0].jumps == row.jumps:
				row = old[0]
			default:
				g.rebuke() // a hook moved it
			}
			m.rows = append(m.rows, row)
		}
	}
}

// rebuke has the client take the host's positions. What it claimed before it
// hears of that no longer counts.
func (g *guest) rebuke() {
	g.rebukes++
	g.movement.waiting, g.movement.received = g.movement.waiting[:0], 0
}

// moveRows runs after Step, and puts the player's rows where their client says,
// if they may go there. What Step did to a position counts only for a Teleport,
// or as the claim of a client that makes none.
func (g *guest) moveRows() {
	m, w := &g.movement, g.host.Live
	due, overruled := 0, false
	for due < len(m.waiting) && m.waiting[due].due <= w.Tick {
		due++
	}
	// Past this a claim could not make up for the silence anyway, and the row should not hang where it is.
	if w.Tick > m.heard+g.host.timing.Ticks(longestSilence) {
		m.claimed = m.claimed[:0]
	}
	for i := range m.rows {
		row := &m.rows[i]
		store, index := w.Find(row.id)
		if store == nil || store.Meta()[index].Owner != g.seat.Player {
			continue
		}
		l, ref := store.Layout, store.Row(index)
		stepped := l.Place(ref)
		if jumps := store.Meta()[index].Jumps; jumps != row.jumps {
			row.place, row.jumps, row.tick, overruled = stepped, jumps, w.Tick, true
			continue
		}
		l.SetPlace(ref, row.place)
		if !slices.Contains(m.claimed, row.id) {
			// A refusal needs no rebuke, which would void the claims for other rows.
			g.move(store, ref, row, stepped, w.Tick)
			continue
		}
		for _, c := range m.waiting[:due] {
			if c.id == row.id && c.tick > row.tick && !g.move(store, ref, row, c.place, c.tick) {
				overruled = true
				break
			}
		}
	}
	if m.waiting = slices.Delete(m.waiting, 0, due); overruled {
		g.rebuke()
	}
}

// move takes a row to where it is said to be at a tick, and reports whether it may go there.
func (g *guest) move(store *state.Store, ref state.Ref, row *ownedRow, to state.Place, tick uint64) bool {
	h, l, speed := g.host, store.Layout, store.Policy.OwnerSpeed.Float()
	// Inputs cannot run ahead of the host, so their ticks are a clock that the client cannot hurry.
	elapsed := min(time.Duration(model.Minus(tick, row.tick))*h.timing.Tick, inputLife+g.Conn.RTT()+g.asked, longestSilence)
	allowed := min(row.credit, speed*moveCredit.Seconds()) + float64(speed*elapsed.Seconds())
	const all = state.Exact | state.Hosted
	distance := math.Sqrt(l.Point(to, all).Squared(l.Point(row.place, all)))
	if near := distance <= allowed; !near && to != row.place { // NaN is not near
		if wild := !(distance <= 2*allowed); wild && slices.Contains(g.movement.claimed, row.id) && !g.movement.wild.Spend(h.Now, wildMoveGap, wildMoves*wildMoveGap) {
			h.Report(g.seat.Player, sametick.ViolationMovement, fmt.Sprintf("%s: a move of %.3g, where OwnerSpeed allows %.3g", store.Name, distance, allowed))
		}
		return false
	}
	if ask := h.Live.AllowMove; ask != nil && to != row.place && !ask(row.id, l.Vec3(row.place), l.Vec3(to)) {
		return false
	}
	if l.SetPlace(ref, to); to != row.place {
		allowed -= distance
	}
	row.place, row.tick, row.credit = l.Place(ref), tick, allowed
	return true
}
