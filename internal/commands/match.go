//go:build !js

package commands

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/model/snapshots"
)

// matchFlags are the flags of every command that hosts a match.
type matchFlags struct {
	sync      string
	record    string
	tickRate  int
	maxRewind time.Duration
	timeDelay time.Duration
	set       func() (map[string]string, error)
	settings  map[string]string
}

func (f *matchFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.sync, "sync", "snapshots", "the synchronisation model: snapshots")
	flags.IntVar(&f.tickRate, "tick-rate", 0, "ticks a second, in place of the game's")
	flags.DurationVar(&f.maxRewind, "max-rewind", snapshots.DefaultMaxRewind, "how far into the past lag compensation may look")
	flags.DurationVar(&f.timeDelay, "time-delay", 0, "the most that near players' inputs are delayed, to match the slowest player's")
	flags.StringVar(&f.record, "record", "", "write a replay to this `FILE`")
	f.set = SettingsFlag(cmd)
}

// parse checks the flags, and turns them into what the options structs take.
func (f *matchFlags) parse(cmd *cobra.Command) (err error) {
	switch {
	case f.sync != "snapshots":
		return fmt.Errorf("--sync: there is no model %q; use snapshots", f.sync)
	case f.tickRate <= 0 && cmd.Flags().Changed("tick-rate"):
		return positive("tick-rate", f.tickRate)
	case f.maxRewind < 0:
		return fmt.Errorf("--max-rewind cannot be negative, and is %v", f.maxRewind)
	case f.maxRewind == 0:
		f.maxRewind = -1
	}
	f.settings, err = f.set()
	return err
}

// SettingsFlag adds --set, and returns what reads its values.
func SettingsFlag(cmd *cobra.Command) func() (map[string]string, error) {
	items := cmd.Flags().StringArray("set", nil, "a setting for the game, as `KEY=VALUE`; may be repeated")
	return func() (map[string]string, error) {
		return pairs("set", "KEY=VALUE", *items, func(key string) (string, error) { return key, nil })
	}
}
