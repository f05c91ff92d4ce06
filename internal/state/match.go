package state

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"time"
)

// Limits on what describes a game.
const (
	DefaultTickRate = 60
	MaxTickRate     = 1000
	MaxGameName     = 64
)

// CheckTickRate reports a rate that a match cannot run at.
func CheckTickRate(rate int) error {
	if rate < 1 || rate > MaxTickRate {
		return fmt.Errorf("a tick rate of %d is out of range; use 1 to %d", rate, MaxTickRate)
	}
	return nil
}

// TickLength is the time between ticks at a rate.
func TickLength(rate int) time.Duration { return time.Second / time.Duration(rate) }

// Start readies a deciding World for its first tick: it draws the match's
// seeds from random and runs setup, which may read the settings.
func (w *World) Start(random io.Reader, settings map[string]string, setup func() error) error {
	var seeds [8 + len(w.Secret)]byte
	if _, err := io.ReadFull(random, seeds[:]); err != nil {
		return fmt.Errorf("seeding the match: %w", err)
	}
	w.Seed = binary.LittleEndian.Uint64(seeds[:])
	copy(w.Secret[:], seeds[8:])
	w.Settings.Values = settings
	err := setup()
	w.Settle()
	if rejected := w.Settings.err; rejected != nil {
		return rejected // the likely cause of any other error
	}
	if err != nil {
		return err
	}
	return cmp.Or(w.Settings.Err(), w.takePolicies())
}

// Ticks is the whole number of ticks of a length that is nearest to d, and at least one.
func Ticks(d, length time.Duration) uint64 { return uint64(max(1, (d+length/2)/length)) }
