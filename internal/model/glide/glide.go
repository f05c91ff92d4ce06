// Package glide moves rows smoothly to where a correction has put them.
package glide

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/state"
)

// smoothing is the time in which a correction shrinks to about a third.
const smoothing = 80 * time.Millisecond

// Corrections are what is left to smooth away of rows' jumps.
type Corrections struct {
	list  []correction     // in order of id
	spare [][]state.Offset // by table
}

type correction struct {
	id     state.ID
	jumps  uint8
	offset state.Offset
	weight float64 // the share of offset that still shows
}

// New makes an empty set for the plan's tables.
func New(p *state.Plan) Corrections {
	return Corrections{spare: make([][]state.Offset, len(p.Tables))}
}

// Len is the number of rows that are gliding.
func (c *Corrections) Len() int { return len(c.list) }

func (c *Corrections) find(id state.ID) (int, bool) {
	return slices.BinarySearchFunc(c.list, id, func(e correction, id state.ID) int { return cmp.Compare(e.id, id) })
}

// Add keeps a row where it was shown, as its exact record changes from before to after.
func (c *Corrections) Add(table *state.Field, m state.Meta, before, after state.Record) {
	i, ok := c.find(m.ID)
	if !ok {
		spare := &c.spare[table.Index]
		if len(*spare) == 0 {
			*spare = append(*spare, table.Layout.NewOffset())
		}
		c.list = slices.Insert(c.list, i, correction{id: m.ID, offset: (*spare)[len(*spare)-1]})
		*spare = (*spare)[:len(*spare)-1]
	}
	e := &c.list[i]
	if e.jumps != m.Jumps {
		e.weight = 0
	}
	for i := range e.offset {
		e.offset[i] *= e.weight
	}
	e.jumps, e.weight = m.Jumps, 1
	table.Layout.Absorb(e.offset, before, after)
}

// Cancel drops what is left of a row's correction.
func (c *Corrections) Cancel(id state.ID) {
	if i, ok := c.find(id); ok {
		c.list[i].weight = 0
	}
}

// Shift moves a row that has just been written by what is left of its correction.
func (c *Corrections) Shift(table *state.Field, m state.Meta, row state.Ref) {
	if i, ok := c.find(m.ID); ok && c.list[i].jumps == m.Jumps {
		table.Layout.Shift(row, c.list[i].offset, c.list[i].weight)
	}
}

// ShiftAll is Shift for every row of a World.
func (c *Corrections) ShiftAll(w *state.World) {
	for _, e := range c.list {
		if store, i := w.Find(e.id); store != nil && store.Meta()[i].Jumps == e.jumps {
			store.Layout.Shift(store.Row(i), e.offset, e.weight)
		}
	}
}

// ConfineAll holds the rows that are gliding to their min and max.
func (c *Corrections) ConfineAll(w *state.World) {
	for _, e := range c.list {
		if store, i := w.Find(e.id); store != nil {
			store.Layout.Confine(store.Row(i))
		}
	}
}

// Clear drops them all.
func (c *Corrections) Clear() { c.scale(0) }

// Fade shrinks the corrections, and drops those that no longer show.
func (c *Corrections) Fade(elapsed time.Duration) {
	x := float64(elapsed) / float64(smoothing)
	c.scale(1 / (1 + x + float64(x*x)/2)) // near enough to exp(-x), and the same on every machine
}

func (c *Corrections) scale(factor float64) {
	kept := c.list[:0]
	for _, e := range c.list {
		if e.weight *= factor; e.weight > 0.001 {
			kept = append(kept, e)
		} else {
			table := state.TableOf(e.id)
			c.spare[table] = append(c.spare[table], e.offset)
		}
	}
	c.list = kept
}
