package lab

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/tally"
)

// truthRows is how many rows of each table are followed.
const truthRows = 1024

// truth is where the host had its rows on recent ticks.
type truth struct {
	world  *state.World
	ticks  []truthTick // a ring
	errors tally.Lengths
	// early are rows that were shown before the host ran their tick.
	early []sighting
}

type truthTick struct {
	tick   uint64
	tables [][]trueRow // in order of id
}

type trueRow struct {
	id    state.ID
	at    state.Point
	jumps uint8
}

func newTruth(w *state.World) truth {
	kept := 2 * time.Second
	for _, store := range w.Tables {
		kept = max(kept, store.Policy.Interval+2*time.Second)
	}
	return truth{world: w, ticks: make([]truthTick, kept/state.TickLength(w.TickRate)+2)}
}

// record notes the tick that the host has just run.
func (t *truth) record(w *state.World) {
	t.world = w
	now := &t.ticks[t.world.Tick%uint64(len(t.ticks))]
	if now.tick = t.world.Tick; now.tables == nil {
		now.tables = make([][]trueRow, len(t.world.Tables))
	}
	for i, store := range t.world.Tables {
		rows := now.tables[i][:0]
		for j := 0; located(store.Layout) && j < min(len(store.Meta()), truthRows); j++ {
			m := store.Meta()[j]
			rows = append(rows, trueRow{m.ID, store.Layout.Locate(store.Row(j)), m.Jumps})
		}
		now.tables[i] = rows
	}
}

func (t *truth) find(m state.Meta, tick uint64) (state.Point, bool) {
	then := &t.ticks[tick%uint64(len(t.ticks))]
	if then.tick != tick || then.tables == nil {
		return state.Point{}, false
	}
	rows := then.tables[state.TableOf(m.ID)]
	i, ok := slices.BinarySearchFunc(rows, m.ID, func(r trueRow, id state.ID) int { return cmp.Compare(r.id, id) })
	if !ok || rows[i].jumps != m.Jumps {
		return state.Point{}, false
	}
	return rows[i].at, true
}

// A sighting is where a row was shown, and the match time that it stood at.
type sighting struct {
	row   state.Meta
	place state.Point
	at    time.Duration
}

// compare counts how far a row that is shown at a match time is from the host's.
func (t *truth) compare(m state.Meta, shown state.Ref, at time.Duration) {
	if l := t.world.Tables[state.TableOf(m.ID)].Layout; located(l) {
		t.judge(sighting{m, l.Locate(shown), at})
	}
}

func located(l *state.Layout) bool { return l.Axes() > 0 && l.Axes() <= len(state.Point{}) }

// judge holds a sighting to the host's ticks on either side of it.
func (t *truth) judge(s sighting) {
	length := state.TickLength(t.world.TickRate)
	tick, share := uint64(s.at/length), float64(s.at%length)/float64(length)
	want, ok := t.find(s.row, tick)
	if ok && share > 0 {
		var next state.Point
		next, ok = t.find(s.row, tick+1)
		want = want.Plus(next.Plus(want, -1), share)
	}
	if ok {
		t.errors.Add(math.Sqrt(s.place.Squared(want)))
	}
}

// catchUp judges the early sightings whose ticks the host has now run.
func (t *truth) catchUp() {
	now := time.Duration(t.world.Tick) * state.TickLength(t.world.TickRate)
	t.early = slices.DeleteFunc(t.early, func(s sighting) bool {
		if s.at <= now {
			t.judge(s)
		}
		return s.at <= now
	})
}

// sightEvery is the ticks from one look at a View to the next, under an input
// model, where every player has every row.
const sightEvery = 7

// sight notes where the View of an input model has the rows of others.
func (p *player) sight(stats session.ClientStats) {
	if stats.Included < p.sighted+sightEvery {
		return
	}
	p.sighted = stats.Included
	t, length := &p.match.truth, p.match.host.TickLength()
	at := time.Duration(stats.Included) * length
	if uint64(stats.Showing/length) == stats.Included && p.client.On(sametick.Interpolate) {
		at = stats.Showing - length // it is on its way from the tick before
	}
	for _, store := range p.client.View().Tables {
		for j := 0; located(store.Layout) && j < min(len(store.Meta()), truthRows); j++ {
			if m := store.Meta()[j]; m.Owner != p.client.Player() {
				t.early = append(t.early, sighting{m, store.Layout.Locate(store.Row(j)), at})
			}
		}
	}
}
