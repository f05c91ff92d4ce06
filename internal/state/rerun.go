package state

// What Step depends on and the State does not hold, for a replay to record and put back.

// Seated lists the seats in order, those of this tick's leavers included.
func (w *World) Seated() []*Seat { return w.seats }

// Reseat replaces the seats, and leaves Players to the caller.
func (w *World) Reseat(seats []*Seat) { w.seats = append(w.seats[:0], seats...) }

// LastSpawn is the tick in the ids of the player's last predicted spawns.
func (s *Seat) LastSpawn() uint64 { return s.spawnStamp }

// SetLastSpawn puts back LastSpawn, before a Step.
func (s *Seat) SetLastSpawn(tick uint64) { s.spawnStamp, s.spawnedIn = tick, 0 }

// SpawnsInTick is how many ids the table has given out on this tick.
func (s *Store) SpawnsInTick() uint64 { return uint64(s.spawnedNow()) }

// SetSpawnsInTick puts back SpawnsInTick.
func (s *Store) SetSpawnsInTick(count uint64) {
	s.spawnTick, s.spawned = s.world.Tick, ID(min(count, maxCount))
}
