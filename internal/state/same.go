package state

import (
	"bytes"
	"slices"
)

// Same reports whether two settled Worlds agree in all that CopyFrom copies, so
// that a patch from one to the other would be empty.
func Same(a, b *World) bool {
	if a.match() != b.match() || !sameOutcome(a, b) || !sameStream(a, b) || !sameSeats(a, b) || !sameConstants(a, b) {
		return false
	}
	return a.Plan.sameParts(a.Plan.variable, a.root.p, b.root.p) && slices.EqualFunc(a.Tables, b.Tables, sameTable)
}

func sameOutcome(a, b *World) bool { return a.Ended == b.Ended && slices.Equal(a.Results, b.Results) }

func sameStream(a, b *World) bool {
	if !a.drewSecret() || !b.drewSecret() {
		return a.drewSecret() == b.drewSecret()
	}
	return a.secret == b.secret || bytes.Equal(a.streamBytes(), b.streamBytes())
}

func sameConstants(a, b *World) bool {
	return a.frozenAlike(b) || a.Plan.sameParts(a.Plan.constant, a.root.p, b.root.p)
}

func sameTable(a, b *Store) bool {
	return a.spawnedNow() == b.spawnedNow() && a.policy() == b.policy() && a.settled == b.settled && sameRows(a, 0, b, 0) == a.settled
}

// sameRows counts the equal rows from a's row i and b's row j on.
func sameRows(a *Store, i int, b *Store, j int) int {
	limit, count := min(a.settled-i, b.settled-j), 0
	// The stride doubles, so that a short run costs little and a long one few calls.
	for stride := 1; count < limit; {
		stride = min(stride, limit-count)
		x, y := a.rows.at(i+count), b.rows.at(j+count)
		switch {
		case (i == j && a.shares(b, i+count, stride) || slices.EqualFunc(a.meta[i+count:][:stride], b.meta[j+count:][:stride], Meta.same)) &&
			(a.row.identical(x, y, stride) || stride == 1 && a.world.Plan.same(a.row, x, y)):
			if count += stride; !a.row.deep {
				stride *= 2
			}
		case stride == 1:
			return count
		default:
			stride = 1
		}
	}
	return count
}

func (m Meta) same(o Meta) bool { return m.ID == o.ID && m.Owner == o.Owner && m.Jumps == o.Jumps }
