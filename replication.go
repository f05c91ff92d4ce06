package sametick

import (
	"time"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// Replication says how a table's rows travel. The zero value sends every row
// whenever it changes. Lengths are in the units of the row's position: its one
// to three numbers that are tagged `net:"position"`. docs/worlds.md has the details.
type Replication struct {
	// Radius, if positive, keeps a row from a player unless they own it, or it
	// is this near to one of their viewpoints. Game.Relevance is asked about the rest.
	Radius fixed.Num
	// Margin is how much further than Radius a row goes before it leaves the
	// view. Zero means a tenth of Radius, and a negative value none.
	Margin fixed.Num
	// Viewpoint has players see from the rows that they own in this table.
	Viewpoint bool

	// Interval, up to 10 s, is the least time between updates of a row that is
	// not predicted. Without Reckon, such rows are shown that much later, so that
	// they still blend.
	Interval time.Duration
	// Reckon, if positive, turns on dead reckoning: clients move rows on in
	// straight lines, and a position is sent only once it is this far off.
	Reckon fixed.Num

	// OwnerSpeed, if positive, lets a row's owner decide its position: the host
	// takes the one that Step gave it on the owner's client, if it moved no more
	// than this in a second, and Game.AllowMove agrees.
	OwnerSpeed fixed.Num

	_ [0]func() // no ==, so that a field of any type can be added
}

// Replicate sets how the table's rows travel, for the whole match. Call it in
// Game.Setup or the Start hook. A value that does not suit the table keeps the
// match from starting, with an error that names it.
func (t *Table[T]) Replicate(r Replication) {
	t.header.Replicate(state.Policy{
		Radius: r.Radius, Margin: r.Margin, Viewpoint: r.Viewpoint, Interval: r.Interval, Reckon: r.Reckon, OwnerSpeed: r.OwnerSpeed,
	})
}
