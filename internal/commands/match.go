//go:build !js

package commands

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/snapshots"
)

// matchFlags are the flags of every command that hosts a match.
type matchFlags struct {
	sync      sametick.Model
	turns     sametick.Turns
	desyncs   string
	record    string
	tickRate  int
	maxRewind time.Duration
	timeDelay time.Duration
	set       func() (map[string]string, error)
	settings  map[string]string
}

func (f *matchFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.TextVar(&f.sync, "sync", f.sync, "the `MODEL`: snapshots, lockstep, bucket or rollback (default the game's first)")
	flags.DurationVar(&f.turns.Window, "window", 0, "how far clients guess, under rollback (default 200ms)")
	flags.DurationVar(&f.turns.Patience, "patience", 0, "how long one player may hold up the others, under lockstep and rollback (default 3s)")
	flags.BoolVar(&f.turns.WaiveSecrets, "waive-secrets", false, "run under an input model although every player will hold the game's secrets")
	flags.BoolVar(&f.turns.DropDesynced, "drop-desynced", false, "remove a client that desyncs, which would otherwise take the host's state")
	flags.StringVar(&f.desyncs, "keep-desyncs", "", "save both states of each desync under this `DIR`")
	flags.IntVar(&f.tickRate, "tick-rate", 0, "ticks a second, in place of the game's")
	flags.DurationVar(&f.maxRewind, "max-rewind", snapshots.DefaultMaxRewind, "how far into the past lag compensation may look")
	flags.DurationVar(&f.timeDelay, "time-delay", 0, "the most that near players' inputs are delayed, to match the slowest player's")
	flags.StringVar(&f.record, "record", "", "write a replay to this `FILE`")
	f.set = SettingsFlag(cmd)
}

// parse checks the flags, and turns them into what the options structs take.
func (f *matchFlags) parse(cmd *cobra.Command) (err error) {
	switch {
	case f.turns.Window <= 0 && cmd.Flags().Changed("window"):
		return positive("window", f.turns.Window)
	case f.turns.Patience <= 0 && cmd.Flags().Changed("patience"):
		return positive("patience", f.turns.Patience)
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
