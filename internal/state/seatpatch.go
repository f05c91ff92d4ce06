package state

import (
	"math"
	"slices"

	"github.com/sametick/sametick/internal/wire"
)

// writeSeats lists the players who have gone, and then the seats that are new or have changed.
func (w *World) writeSeats(out *wire.Writer, base *World) {
	if !out.Bool(!sameSeats(w, base)) {
		return
	}
	for _, p := range base.Players {
		if _, stays := slices.BinarySearch(w.Players, p); !stays {
			out.Bool(true)
			out.Wide(uint64(p))
		}
	}
	out.Bool(false)
	var last Player
	for _, p := range w.Players {
		now, old := w.lastingSeat(p), Seat{}
		if _, was := slices.BinarySearch(base.Players, p); was {
			old = base.lastingSeat(p)
		}
		if now == old {
			continue
		}
		out.Bool(true)
		out.Uint(uint64(p - last - 1))
		if last = p; out.Bool(now.Account != old.Account || now.Name != old.Name || now.Team != old.Team) {
			out.String(now.Account)
			out.String(now.Name)
			out.Uint(uint64(now.Team))
		}
		out.Delta(int64(now.InputTick - old.InputTick))
		out.Delta(int64(now.spawnStamp - old.spawnStamp))
	}
	out.Bool(false)
}

func (w *World) readSeats(r *wire.Reader) {
	if !r.Bool() {
		return
	}
	for r.Bool() {
		p := readPlayer(r)
		i, present := slices.BinarySearch(w.Players, p)
		if !present {
			r.Fail()
			return
		}
		w.Players = slices.Delete(w.Players, i, i+1)
		if i, seated := w.seatIndex(p); seated {
			w.unseat(i, i+1)
		}
	}
	for last := uint64(0); r.Bool(); {
		var s *Seat
		if last += min(r.Uint(), math.MaxUint32) + 1; last <= math.MaxUint32 {
			s = w.findOrSeat(Player(last))
		}
		if s == nil {
			r.Fail()
			return
		}
		if r.Bool() {
			s.Account, s.Name, s.Team = r.String(maxBlob), r.String(maxBlob), r.Within(r.Uint(), MaxTeam)
		}
		s.InputTick += uint64(r.Delta())
		if s.spawnStamp += uint64(r.Delta()); max(s.InputTick, s.spawnStamp) > MaxTick {
			s.InputTick, s.spawnStamp = 0, 0
			r.Fail()
		}
	}
}

// findOrSeat is nil if the match is full, or if the player left on this tick.
func (w *World) findOrSeat(p Player) *Seat {
	place, present := slices.BinarySearch(w.Players, p)
	i, seated := w.seatIndex(p)
	switch {
	case present && seated:
		return w.seats[i]
	case seated || !present && len(w.Players) >= Slots:
		return nil
	case !present:
		w.Players = slices.Insert(w.Players, place, p)
	}
	s := w.newSeat()
	*s = Seat{Player: p, pooled: true}
	w.seats = slices.Insert(w.seats, i, s)
	return s
}
