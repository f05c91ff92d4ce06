package crates

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/jakecoffman/cp/v2"

	"github.com/sametick/sametick"
)

// The yard and its rules.
const (
	// Width is from wall to wall, in metres.
	Width = 40.0
	// DockWidth is how far each crew's dock reaches from its wall.
	DockWidth = 7.0
	// Count is the number of crates.
	Count = 120
	// PointsToWin sends a crew's crates off, and starts the next round.
	PointsToWin = 50

	// sky is as high as anything gets.
	sky = 40.0
)

// setup builds a heap of seven rows, with three towers on it.
func setup(s *State, _ *sametick.Setup) error {
	const rows, base, pitch = 7, 18, 1.06
	place := func(column float64, tier int) {
		at := cp.Vector{X: Width/2 + column*pitch, Y: (float64(tier)+1)*(1-slop/2) - 0.5}
		s.Crates.Spawn(0, Crate{Motion: Motion{Pos: at}})
	}
	for row := range rows {
		for i := range base - row {
			place(float64(i)-float64(base-row-1)/2, row)
		}
	}
	for i := range Count - s.Crates.Len() {
		place(float64(i%3-1)*4, rows+i/3)
	}
	return nil
}

// fromWall turns a distance from a crew's wall into an X, and back.
func fromWall(crew uint8, x float64) float64 {
	if crew == 0 {
		return x
	}
	return Width - x
}

// dockAt says whose dock a place is over, if anyone's.
func dockAt(p cp.Vector) (crew uint8, ok bool) {
	if p.X > Width/2 {
		crew = 1
	}
	return crew, fromWall(crew, p.X) < DockWidth
}

func worthAt(p cp.Vector) uint8 {
	if _, ok := dockAt(p); !ok {
		return 0
	}
	return 1 + uint8(p.Y)
}

// enrol puts each newcomer in the smaller crew.
func (s *State) enrol(t *tick) {
	for p := range t.Left() {
		docker, _ := s.Dockers.OwnedBy(p)
		tally, _ := s.Tallies.OwnedBy(p)
		s.Dockers.Remove(docker)
		s.Tallies.Remove(tally)
	}
	for _, p := range t.Joined() {
		var sizes [2]int
		for _, tally := range s.Tallies.All() {
			sizes[tally.Crew]++
		}
		var crew uint8
		if sizes[1] < sizes[0] {
			crew = 1
		}
		at := cp.Vector{X: fromWall(crew, DockWidth+1.5-float64(sizes[crew]%6)), Y: Radius}
		at.Y += s.heightAt(at.X, 1)
		s.Dockers.Spawn(p, Docker{Motion: Motion{Pos: at}, Crew: crew})
		s.Tallies.Spawn(p, Tally{Name: cmp.Or(t.Identity(p).Name, "Docker "+strconv.Itoa(int(p))), Crew: crew})
	}
}

// heightAt is the top of the crates whose middles are within a margin of x, leaving out those in hand.
func (s *State) heightAt(x, margin float64) (top float64) {
	for _, c := range s.Crates.All() {
		if !c.Held && math.Abs(c.Pos.X-x) < margin {
			top = max(top, c.Pos.Y+0.5)
		}
	}
	return top
}

// referee counts towards a win only the crates that rest and are back with the host, which can ship no others.
func (s *State) referee(t *tick) {
	s.Points = [2]uint16{}
	for _, tally := range s.Tallies.All() {
		tally.Points, tally.Crates = 0, 0
	}
	var resting [2]uint16
	for id, c := range s.Crates.All() {
		crew, ok := dockAt(c.Pos)
		if !ok || c.Worth == 0 {
			continue
		}
		if s.Points[crew] += uint16(c.Worth); !c.Awake && t.Decides(id) {
			resting[crew] += uint16(c.Worth)
		}
		if _, tally := s.Tallies.OwnedBy(c.By); tally != nil && tally.Crew == crew {
			tally.Points += uint16(c.Worth)
			tally.Crates++
		}
	}
	if most := max(resting[0], resting[1]); most >= PointsToWin {
		s.ship(t, uint8(slices.Index(resting[:], most)))
	}
}

// ship clears both docks, and drops as many new crates on the heap.
func (s *State) ship(t *tick, winner uint8) {
	s.Shipping.Emit(sametick.Entity{}, Shipment{winner})
	for _, tally := range s.Tallies.All() {
		if tally.Crew == winner {
			tally.Wins++
		}
	}
	const columns, pitch, drop = 12, 1.45, 24
	shipped := 0
	for id, c := range s.Crates.All() {
		if _, ok := dockAt(c.Pos); ok && !c.Awake && t.Decides(id) {
			s.Crates.Remove(id)
			at := cp.Vector{X: Width/2 + (float64(shipped%columns)-(columns-1)/2.0)*pitch, Y: drop + float64(shipped/columns)*pitch}
			s.Crates.Spawn(0, Crate{Motion: Motion{Pos: at}, Awake: true})
			shipped++
		}
	}
}
