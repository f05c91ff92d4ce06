package matching

import "slices"

// searchSteps bounds a search, since filling teams exactly is bin packing.
const searchSteps = 2000

// search tries each mix of party sizes, largest parties first, for one that fills a seating.
type search struct {
	*seating
	sizes []int
	near  [][]candidate
	// from tells what each class and the smaller ones can add together.
	from  []supply
	steps int
}

type supply struct {
	players int
	// totals has bit n set if some of them might fill n seats of one team.
	totals uint64
}

func (s *search) run(into *seating, sizes []int, near [][]candidate, left int) bool {
	s.seating, s.sizes, s.near, s.steps = into, sizes, near, searchSteps
	s.from = resized(s.from, len(sizes)+1)
	sum := supply{totals: 1}
	s.from[len(sizes)] = sum
	for class, size := range slices.Backward(sizes) {
		for range near[class] {
			sum.players += size
			sum.totals |= sum.totals << ((size-1)%s.teamSize + 1)
		}
		s.from[class] = sum
	}
	return s.complete(0, 0, left)
}

// complete fills the seats that are left from a class, of which some are taken, and the smaller ones.
func (s *search) complete(class, taken, left int) bool {
	if left == 0 {
		return true
	}
	if s.steps--; s.steps < 0 || class == len(s.sizes) || !s.promising(class, taken, left) {
		return false
	}
	if size := s.sizes[class]; taken < len(s.near[class]) && size <= left {
		entry, mark := s.near[class][taken].entry, len(s.seats)
		rest := s.seatWholeTeams(entry, size)
		for team, free := range s.free {
			// Teams with as many free seats are alike, so only the first is tried.
			if rest == 0 || free < rest || slices.Index(s.free, free) < team {
				continue
			}
			s.put(entry, team, rest)
			if s.complete(class, taken+1, left-size) {
				return true
			}
			s.undo(len(s.seats) - 1)
		}
		s.undo(mark)
	}
	return s.complete(class+1, 0, left)
}

func (s *search) promising(class, taken, left int) bool {
	size, from := s.sizes[class], s.from[class]
	if from.players-taken*size < left {
		return false
	}
	if size > s.teamSize {
		return true
	}
	return !slices.ContainsFunc(s.free, func(free int) bool { return free < 64 && from.totals>>free&1 == 0 })
}
