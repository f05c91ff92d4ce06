package sametick

import (
	"errors"
	"fmt"
	"time"
)

// Suspension says what a match does about a player who is suspended: their tab
// is hidden, their game has called Session.Suspend, or nothing has come from
// them for a second. The zero value keeps their seat, with no input.
type Suspension struct {
	Policy SuspendPolicy
	// Timeout is how long they may be away before they lose their seat. Under
	// SuspendPause it counts all of their pauses, which fade ten times as slowly.
	// Zero means 5 s for SuspendDrop, 30 s for SuspendPause and otherwise no
	// limit, and a negative value means at once. A player who is silent also
	// loses their seat at the end of the host's resume window.
	Timeout time.Duration

	_ [0]func() // no ==, so that a field of any type can be added
}

// SuspendPolicy is what happens while a player is suspended.
type SuspendPolicy uint8

// The policies.
const (
	SuspendIdle  SuspendPolicy = 0 // the match goes on, and their input is zero
	SuspendDrop  SuspendPolicy = 1 // likewise, and they soon lose their seat
	SuspendPause SuspendPolicy = 2 // the match stands still
	SuspendBot   SuspendPolicy = 3 // Game.Bot plays for them, on the host
)

var suspendPolicies = [...]string{SuspendIdle: "idle", SuspendDrop: "drop", SuspendPause: "pause", SuspendBot: "bot"}

// String gives the policy in a word.
func (p SuspendPolicy) String() string { return nameOf(p, "policy", suspendPolicies[:]...) }

// MarshalText gives the policy's word.
func (p SuspendPolicy) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a policy's word.
func (p *SuspendPolicy) UnmarshalText(text []byte) error {
	return parseName(p, text, "policy", suspendPolicies[:]...)
}

func (s Suspension) check(hasBot bool) error {
	switch {
	case int(s.Policy) >= len(suspendPolicies):
		return fmt.Errorf("the Suspension has the number %d, which is no policy", s.Policy)
	case s.Policy == SuspendBot && !hasBot:
		return errors.New("SuspendBot needs the Game to have a Bot")
	}
	return nil
}
