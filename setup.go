package sametick

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sametick/sametick/internal/state"
)

// Setup gives Game.Setup the match's settings, such as those of --set. A value
// that does not parse, or a key that the game never asks for, keeps the match
// from starting, with an error that names it.
type Setup struct{ world *state.World }

// Text returns a setting, or fallback if it was not given.
func (s *Setup) Text(key, fallback string) string {
	if text, ok := s.world.Settings.Get(key); ok {
		return text
	}
	return fallback
}

// Bool returns a setting, or fallback if it was not given.
func (s *Setup) Bool(key string, fallback bool) bool {
	switch strings.ToLower(strings.TrimSpace(s.Text(key, strconv.FormatBool(fallback)))) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	s.world.Settings.Reject(key, "true or false")
	return fallback
}

// Int returns a setting that lies from low to high, or fallback if it was not given.
func (s *Setup) Int(key string, fallback, low, high int) int {
	text, ok := s.world.Settings.Get(key)
	if !ok {
		return fallback
	}
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < low || n > high {
		s.world.Settings.Reject(key, fmt.Sprintf("a whole number from %d to %d", low, high))
		return fallback
	}
	return n
}

// TickRate is the number of ticks in a second of this match.
func (s *Setup) TickRate() int { return s.world.TickRate }

// Lasts says that Step ends the match after about d of play. The lab then plays
// it to its end, unless it is given a length.
func (s *Setup) Lasts(d time.Duration) { s.world.Length = max(d, 0) }

// Rand is Tick.Rand for building the first State.
func (s *Setup) Rand(key uint64) *Rand { return &Rand{state: randState(s.world, key)} }

// Secret is Tick.Secret for building the first State.
func (s *Setup) Secret() *Rand { return &Rand{secret: s.world.SecretSource()} }
