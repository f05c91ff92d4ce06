package main

import (
	"time"

	"github.com/sametick/sametick"
)

// spring is the State of two games that differ in one conversion.
type spring struct{ Pos, Vel float64 }

// fused has the bug that verifying elsewhere is to find: some machines round
// a*b+c once, and others twice. rounded is its remedy.
var (
	fused   = springGame("fused", func(a, b, c float64) float64 { return a*b + c })
	rounded = springGame("rounded", func(a, b, c float64) float64 { return float64(a*b) + c })
)

func springGame(name string, multiplyAdd func(a, b, c float64) float64) sametick.Game[spring, bool] {
	return sametick.Game[spring, bool]{
		Name: name,
		Step: func(s *spring, _ *sametick.Tick[bool]) {
			s.Vel = multiplyAdd(1-s.Pos, 0.3, s.Vel)
			s.Pos = multiplyAdd(s.Vel, 0.1, s.Pos)
		},
		Bot: func(sametick.Player, uint64) func(*spring, time.Duration) bool {
			return func(*spring, time.Duration) bool { return false }
		},
	}
}
