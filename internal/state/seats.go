package state

import (
	"cmp"
	"slices"
)

// MaxTeam is the highest team that a seat can have.
const MaxTeam = 1<<16 - 1

// Seat is what Step can learn about a player.
type Seat struct {
	Player        Player
	Account, Name string
	Team          int    // up to MaxTeam
	Input         Ref    // a value of the game's Input type, or nil
	InputTick     uint64 // the tick that the player gave the input for

	// The tick in the ids of the player's last predicted spawns, the World's
	// tick when they were made, and the number of the settle that followed.
	spawnStamp, spawnedIn, spawnedBefore uint64

	pooled bool // it goes back to the World's pool
}

// Departure is a player who left, with the public LeaveReason's value.
type Departure struct {
	Player Player
	Reason uint8
}

func (w *World) seatIndex(p Player) (int, bool) {
	// Players come in order, so unless some have left, the number gives the place.
	if n := len(w.seats); n > 0 {
		if i := n - 1 - int(w.seats[n-1].Player-p); i >= 0 && i < n && w.seats[i].Player == p {
			return i, true
		}
	}
	return slices.BinarySearchFunc(w.seats, p, func(s *Seat, p Player) int { return cmp.Compare(s.Player, p) })
}

// Seat returns a player's seat, or nil.
func (w *World) Seat(p Player) *Seat {
	if i, ok := w.seatIndex(p); ok {
		return w.seats[i]
	}
	return nil
}

// Join seats a player, who is in Joined until EndTick.
func (w *World) Join(s *Seat) {
	s.pooled = false
	i, _ := w.seatIndex(s.Player)
	w.seats = slices.Insert(w.seats, i, s)
	i, _ = slices.BinarySearch(w.Players, s.Player) // this tick's leavers have seats, and are not in Players
	w.Players = slices.Insert(w.Players, i, s.Player)
	w.Joined = append(w.Joined, s.Player)
}

// ReplaceSeat puts s in place of its player's seat, which Join was given.
func (w *World) ReplaceSeat(s *Seat) {
	i, _ := w.seatIndex(s.Player)
	w.seats[i] = s
}

// Leave takes a player out of Players. The seat stays, without input, and the
// player is in Left, until EndTick.
func (w *World) Leave(p Player, reason uint8) {
	if i, ok := slices.BinarySearch(w.Players, p); ok {
		w.Players = slices.Delete(w.Players, i, i+1)
		w.Left = append(w.Left, Departure{p, reason})
		w.Seat(p).Input = Ref{}
	}
}

// InputOf returns a player's input, or the zero one. I must be the plan's type.
func InputOf[I any](w *World, p Player) (input I) {
	if s := w.Seat(p); s != nil && s.Input.p != nil {
		input = *(*I)(s.Input.p)
	}
	return input
}

// spawnTick gives the tick for the ids of a player's predicted spawns. It is
// the input's own, unless that could bring back an id from an earlier Step or hook.
func (w *World) spawnTick(p Player) (uint64, bool) {
	s := w.Seat(p)
	switch {
	case s == nil || s.Input.p == nil:
		return 0, false
	case w.Role != Deciding:
		return s.InputTick, true
	case s.spawnedIn == w.Tick && s.spawnedBefore == w.settles+1:
	case s.InputTick > s.spawnStamp:
		s.spawnStamp = s.InputTick
	case w.Tick > s.spawnStamp:
		s.spawnStamp = w.Tick
	default:
		return 0, false
	}
	s.spawnedIn, s.spawnedBefore = w.Tick, w.settles+1
	return s.spawnStamp, true
}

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
