package state

import "slices"

// Enter is Join with a seat from the World's own pool. The seat lasts until the
// EndTick after the player leaves, or until the World is overwritten.
func (w *World) Enter(s Seat) *Seat {
	seat := w.newSeat()
	*seat = s
	w.Join(seat)
	seat.pooled = true
	return seat
}

func (w *World) newSeat() *Seat {
	last := len(w.spare) - 1
	if last < 0 {
		return new(Seat)
	}
	s := w.spare[last]
	w.spare = w.spare[:last]
	return s
}

// unseat drops the seats from first up to end.
func (w *World) unseat(first, end int) {
	for _, s := range w.seats[first:end] {
		if s.pooled {
			w.spare = append(w.spare, s)
		}
	}
	w.seats = slices.Delete(w.seats, first, end)
}

// lasting is what a copy keeps of a settled World's seat.
func (s *Seat) lasting() Seat {
	return Seat{Player: s.Player, Account: s.Account, Name: s.Name, Team: s.Team, InputTick: s.InputTick, spawnStamp: s.spawnStamp, pooled: true}
}

// lastingSeat is a blank seat for a player who has none, as on a client that predicts.
func (w *World) lastingSeat(p Player) Seat {
	if s := w.Seat(p); s != nil {
		return s.lasting()
	}
	return Seat{Player: p, pooled: true}
}

func (w *World) copySeats(src *World) {
	w.Players = append(w.Players[:0], src.Players...)
	w.unseat(0, len(w.seats))
	for _, p := range src.Players {
		s := w.newSeat()
		*s = src.lastingSeat(p)
		w.seats = append(w.seats, s)
	}
}

func sameSeats(a, b *World) bool {
	return slices.EqualFunc(a.Players, b.Players, func(p, q Player) bool { return a.lastingSeat(p) == b.lastingSeat(q) })
}
