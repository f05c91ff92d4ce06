// Package scores reads each example's scoreboard from its State, for the page or for a server that streams to it.
package scores

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
)

// Line has a number for each column. The most in the first leads, and then the least in the second.
type Line struct {
	Player  sametick.Player
	Name    string
	Numbers [3]int
}

// Arena appends each pilot's kills, deaths and wins. Like the others it returns the lines in no order.
func Arena(lines []Line, s *arena.State) []Line {
	for id, pilot := range s.Pilots.All() {
		lines = append(lines, Line{s.Pilots.Owner(id), pilot.Name, [...]int{int(pilot.Kills), int(pilot.Deaths), int(pilot.Wins)}})
	}
	return lines
}

// Duel appends each entrant's wins, losses, and rounds in this bout.
func Duel(lines []Line, s *duel.State) []Line {
	for id, entrant := range s.Entrants.All() {
		owner, rounds := s.Entrants.Owner(id), 0
		if _, f := s.Fighters.OwnedBy(owner); f != nil {
			rounds = int(f.Rounds)
		}
		lines = append(lines, Line{owner, entrant.Name, [...]int{int(entrant.Wins), int(entrant.Losses), rounds}})
	}
	return lines
}

// Skirmish appends each army's points, flags and wins.
func Skirmish(lines []Line, s *skirmish.State) []Line {
	for id, army := range s.Armies.All() {
		owner, flags := s.Armies.Owner(id), 0
		for _, flag := range s.Flags {
			if flag.Holder == owner {
				flags++
			}
		}
		lines = append(lines, Line{owner, army.Name, [...]int{int(army.Score), flags, int(army.Wins)}})
	}
	return lines
}

// Crates appends each player's points, crates and wins.
func Crates(lines []Line, s *crates.State) []Line {
	for id, tally := range s.Tallies.All() {
		lines = append(lines, Line{s.Tallies.Owner(id), tally.Name, [...]int{int(tally.Points), int(tally.Crates), int(tally.Wins)}})
	}
	return lines
}
