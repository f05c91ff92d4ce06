package state

import "cmp"

// CopyFrom makes w a deep copy of src, as src would be after EndTick, with no
// Seat.Input. Both are settled and of one State type. w keeps its Role and what
// the model plugged in, and reuses the memory of the slices that it held.
//
// The error is a marshaler's, whose field is then zero.
func (w *World) CopyFrom(src *World) error {
	w.EndTick()
	if w == src {
		return nil
	}
	w.Tick, w.TickRate, w.Seed, w.Secret, w.Length = src.Tick, src.TickRate, src.Seed, src.Secret, src.Length
	w.Ended, w.Results = src.Ended, append(w.Results[:0], src.Results...)
	w.serial, w.secretTick = src.serial, 0
	if src.drewSecret() {
		w.secret, w.secretTick = src.secret, src.secretTick
	}
	w.complete, w.sums.current = w.Role == Viewing, false
	w.copySeats(src)
	if w.slices == nil {
		w.slices = arena{}
	}
	w.slices.reset()
	err := cmp.Or(w.copyConstants(src), w.Plan.assignParts(w.Plan.variable, w.root.p, src.root.p, w.slices))
	for i, s := range w.Tables {
		err = cmp.Or(err, s.copyFrom(src.Tables[i]))
	}
	return err
}

func (w *World) frozenAlike(o *World) bool {
	return w.frozen && o.frozen && w.constants.Equal(o.constants)
}

func (w *World) copyConstants(src *World) (err error) {
	if !w.frozenAlike(src) {
		err = w.Plan.assignParts(w.Plan.constant, w.root.p, src.root.p, nil)
		w.sums.constant = sum{}
	}
	// Sharing the blobs makes the next comparison one of addresses.
	w.constants.Set(src.constants)
	w.frozen, w.sums.constant = src.frozen && err == nil, cmp.Or(src.sums.constant, w.sums.constant)
	return err
}

func (s *Store) copyFrom(src *Store) error {
	s.spawned, s.spawnTick, s.Policy, s.asked = src.spawned, src.spawnTick, src.Policy, src.asked
	if s.copyMeta(src) {
		s.rows.resize(src.settled)
		s.settled, s.live = src.settled, src.settled
		if s.indexed = src.indexed; s.indexed {
			s.holdings = append(s.holdings[:0], src.holdings...)
		}
		s.Shuffles++
	}
	return s.copyRows(0, src, 0, s.settled)
}

// copyRows makes count of the settled rows deep copies of src's.
func (s *Store) copyRows(to int, src *Store, from, count int) (err error) {
	s.rows.take(to, src.rows, from, count)
	for i := 0; s.row.deep && i < count; i++ {
		err = cmp.Or(err, s.world.Plan.assignParts(s.row.packing().others, s.rows.at(to+i), src.rows.at(from+i), s.world.slices))
	}
	return err
}

// spawnedNow counts the ids that the store has given out in this tick.
func (s *Store) spawnedNow() ID {
	if s.spawnTick != s.world.Tick {
		return 0
	}
	return s.spawned
}

// policy is the Policy as it will be once the World has looked.
func (s *Store) policy() Policy { return *cmp.Or(s.asked, &s.Policy) }
