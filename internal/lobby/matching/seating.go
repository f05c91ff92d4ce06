package matching

// seating is a match that is being filled.
type seating struct {
	teamSize int
	free     []int // by team
	seats    []Seat
}

// A preference says whether a team with a free seats suits better than one with b.
type preference func(a, b int) bool

// tightest keeps room for large parties.
func tightest(a, b int) bool { return a < b }

// emptiest evens out a match that may not fill.
func emptiest(a, b int) bool { return a > b }

func (s *seating) empty(teams int) {
	s.free, s.seats = resized(s.free, teams), s.seats[:0]
	for team := range s.free {
		s.free[team] = s.teamSize
	}
}

// seat places a whole party, or else changes nothing.
func (s *seating) seat(entry, size int, prefer preference) bool {
	mark := len(s.seats)
	if rest := s.seatWholeTeams(entry, size); rest > 0 {
		best := none
		for team, free := range s.free {
			if free >= rest && (best == none || prefer(free, s.free[best])) {
				best = team
			}
		}
		if best != none {
			s.put(entry, best, rest)
			return true
		}
	}
	s.undo(mark)
	return false
}

// seatWholeTeams gives empty teams to a party until the rest of it is no larger
// than one, and returns that rest, or 0 if the empty teams run out.
func (s *seating) seatWholeTeams(entry, size int) int {
	for team := 0; size > s.teamSize; team++ {
		if team == len(s.free) {
			return 0
		}
		if s.free[team] == s.teamSize {
			s.put(entry, team, s.teamSize)
			size -= s.teamSize
		}
	}
	return size
}

func (s *seating) put(entry, team, count int) {
	s.free[team] -= count
	s.seats = append(s.seats, Seat{entry, team, count})
}

// undo keeps only the first n seats.
func (s *seating) undo(n int) {
	for _, seat := range s.seats[n:] {
		s.free[seat.Team] += seat.Count
	}
	s.seats = s.seats[:n]
}
