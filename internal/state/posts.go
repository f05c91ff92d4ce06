package state

import "reflect"

// Posts is the header of a public Posts: a table that no client is sent, with a
// row for each post that has yet to be taken.
type Posts[T any] struct{ Table[post[T]] }

type post[T any] struct {
	Route route
	Value T
}

type route struct {
	Source, Target struct{ id ID }
	// Global tells a post to the host from one whose target a load has zeroed.
	Global bool
}

// postsHeader is a *Posts[T] of any T.
type postsHeader interface{ valueType() reflect.Type }

func (*Posts[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

// Route gives the source and the target of row i of a table of posts.
func (s *Store) Route(i int) (source, target ID) {
	r := (*route)(s.rows.at(i))
	return r.Source.id, r.target()
}

// noRow is an id that no row has.
const noRow = ID(1) << tickShift

func (r *route) target() ID {
	if r.Target.id == 0 && !r.Global {
		return noRow
	}
	return r.Target.id
}

// Post adds a deep copy of value, unless its source is another peer's.
func (p *Posts[T]) Post(source, target ID, value T) {
	row := post[T]{Value: value}
	row.Route.Source.id, row.Route.Target.id, row.Route.Global = source, target, target == 0
	if p.rows == nil || p.rows.world == nil || p.rows.world.Share == nil {
		p.Spawn(0, false, 0, row)
		return
	}
	w := p.rows.world
	if simulated, claimed := w.standing(source); simulated {
		p.insert(Meta{ID: p.rows.ownID(), Predicted: true, Claimed: claimed}, row)
	} else {
		w.Share.Discard(p.rows.Name)
	}
}

// Take removes and returns the cursor's next post that is for this peer, or nil.
func (p *Posts[T]) Take(c *Cursor[post[T]]) (ID, *T) {
	for {
		_, row := c.Next()
		if row == nil {
			return 0, nil
		}
		i, target, w := c.next-1, row.Route.target(), c.rows.world
		due, lost := true, false
		if w != nil {
			due, lost = w.receives(target)
		}
		if due = due && !c.rows.meta[i].Claimed; due || lost {
			c.rows.remove(i)
		}
		if due {
			return target, &row.Value
		}
	}
}

// receives reports whether posts to a row are taken here, and whether nobody will ever take them.
func (w *World) receives(target ID) (due, lost bool) {
	s, i := w.Find(target)
	switch {
	case w.Role == Viewing:
		return false, false
	case target == 0:
		return w.Role == Deciding, false
	case target&provisionalID != 0:
		return false, false // it gets its lasting id when the World settles
	case s == nil:
		return false, w.Role == Deciding
	case w.Share == nil && w.Role == Predicting:
		return s.meta[i].Predicted, false
	}
	return w.Decides(target), false
}
