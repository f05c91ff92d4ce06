package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick/fixed"
)

// Policy has the fields of the public Replication: who is sent a table's rows, and how often.
type Policy struct {
	Radius     fixed.Num
	Margin     fixed.Num
	Viewpoint  bool
	Interval   time.Duration
	Reckon     fixed.Num
	OwnerSpeed fixed.Num
}

// longestInterval is the most that a Policy's Interval may be.
const longestInterval = 10 * time.Second

// MarginOrDefault is how far past the Radius a player keeps a row that they already have.
func (p Policy) MarginOrDefault() fixed.Num { return max(cmp.Or(p.Margin, p.Radius/10), 0) }

// Replicate sets the table's policy.
func (t *Table[T]) Replicate(p Policy) {
	if t.rows == nil {
		t.attach(t.newStore(standalone[T](inRow)))
	}
	t.rows.asked = &p
}

// takePolicies keeps the policies that the game has asked for, unless it is too late.
func (w *World) takePolicies() error {
	for _, s := range w.Tables {
		if s.asked != nil && *s.asked != s.Policy && w.Tick > 0 {
			return fmt.Errorf("%s: Replicate was called during the match; call it in Setup or the Start hook", s.Name)
		}
		if s.asked != nil {
			s.Policy, s.asked = *s.asked, nil
		}
	}
	return nil
}

// checkPolicies reports a policy that does not suit its table, or the others.
func (w *World) checkPolicies() error {
	eyes := slices.IndexFunc(w.Tables, func(s *Store) bool { return s.Policy.Viewpoint })
	for _, s := range w.Tables {
		p, axes := s.Policy, s.Whole.Axes()
		if err := p.Check(s.Field); err != nil {
			return err
		}
		switch {
		case p.Radius == 0 && !p.Viewpoint:
		case eyes < 0:
			return fmt.Errorf("%s: a Radius needs rows to see from; set Viewpoint on the table that holds the players' own", s.Name)
		case axes != w.Tables[eyes].Whole.Axes():
			return fmt.Errorf("%s: its position has %d numbers, and that of %s has %d; give them the same",
				s.Name, axes, w.Tables[eyes].Name, w.Tables[eyes].Whole.Axes())
		}
	}
	return nil
}

// Check reports what keeps p from suiting a table.
func (p Policy) Check(table *Field) error {
	switch axes := table.Whole.Axes(); {
	case min(p.Radius, p.Reckon, p.OwnerSpeed) < 0:
		return fmt.Errorf("%s: Radius, Reckon and OwnerSpeed cannot be negative", table.Name)
	case p.Interval < 0 || p.Interval > longestInterval:
		return fmt.Errorf("%s: an Interval of %v is out of range; use up to %v", table.Name, p.Interval, longestInterval)
	case p.Margin != 0 && p.Radius == 0:
		return fmt.Errorf("%s: a Margin means nothing without a Radius; set both", table.Name)
	case (p.Viewpoint || max(p.Radius, p.Reckon, p.OwnerSpeed) > 0) && (axes < 1 || axes > len(Point{})):
		return fmt.Errorf("%s: Radius, Viewpoint, Reckon and OwnerSpeed need a position of 1 to 3 numbers, and the row has %d; "+
			"tag one field `net:\"position\"`", table.Name, axes)
	case max(p.Reckon, p.OwnerSpeed) > 0 && table.Layout.Axes() != axes:
		return fmt.Errorf("%s: Reckon and OwnerSpeed need a position that clients have; remove its tag to=host", table.Name)
	}
	return nil
}
