//go:build !js

package commands

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/snapshots"
)

// matchFlags are the flags of every command that hosts a match.
type matchFlags struct {
	sync      sametick.Model
	turns     sametick.Turns
	policy    policy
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
	flags.TextVar(&f.sync, "sync", f.sync, "the `MODEL`: snapshots, lockstep, bucket, rollback, owners or video (default the game's first)")
	flags.DurationVar(&f.turns.Window, "window", 0, "how far clients guess, under rollback (default 200ms)")
	flags.DurationVar(&f.turns.Patience, "patience", 0, "how long one player may hold up the others, under lockstep and rollback (default 3s)")
	flags.DurationVar(&f.turns.MaxDelay, "max-delay", 0, "the most input delay that one player's link may bring on the others (default 1.5s)")
	flags.BoolVar(&f.turns.FullSpeed, "full-speed", false, "never slow the match for a slow machine")
	flags.BoolVar(&f.turns.CommitReveal, "commit-reveal", false, "have players commit to their inputs before any are revealed, under lockstep")
	flags.BoolVar(&f.turns.WaiveSecrets, "waive-secrets", false, "run under an input model or owners although players will hold the game's secrets")
	flags.BoolVar(&f.turns.DropDesynced, "drop-desynced", false, "remove a client that desyncs, which would otherwise take the host's state")
	flags.StringVar(&f.desyncs, "keep-desyncs", "", "save both states of each desync under this `DIR`")
	flags.Var(&f.policy, "on-violation", "what to do about a kind of violation, or all, from its COUNTth on, as `KIND[:COUNT]=ACTION`: log, review, kick, ban or ban:TIME; may be repeated")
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

// modelFlags are those that only some models use.
var modelFlags = map[string][]sametick.Model{
	"video-addr": streamed, "video-size": streamed, "video-fps": streamed, "video-bitrate": streamed, "video-codec": streamed, "ffmpeg": streamed,
	"max-rewind": {sametick.Snapshots, sametick.Video}, "window": {sametick.Rollback}, "input-delay": {sametick.Rollback},
	"patience": waiting, "max-delay": waiting, "full-speed": waiting, "commit-reveal": {sametick.Lockstep},
	"drop-desynced": inputModels, "keep-desyncs": inputModels, "max-spectators": inputModels,
}

var (
	waiting     = []sametick.Model{sametick.Lockstep, sametick.Rollback}
	streamed    = []sametick.Model{sametick.Video}
	inputModels = []sametick.Model{sametick.Lockstep, sametick.Bucket, sametick.Rollback}
)

// suit completes the flags for a game, and refuses one that its model would ignore.
func (f *matchFlags) suit(cmd *cobra.Command, g Game) error {
	models, err := f.suitAll(cmd, g, modelList{f.sync})
	if err == nil && models[0] == sametick.Video { // which needs a stream even if it is only the game's first
		f.sync = sametick.Video
	}
	return err
}

// suitAll is suit for some models, of which one must use each flag. None means the game's first.
func (f *matchFlags) suitAll(cmd *cobra.Command, g Game, asked modelList) (modelList, error) {
	rules, err := g.rules()
	if err != nil {
		return nil, err
	}
	models := make(modelList, max(len(asked), 1))
	copy(models, asked)
	for i := range models {
		if models[i], err = engine.Choose(rules.Name, rules.Models, models[i]); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(modelFlags)) {
		uses := func(m sametick.Model) bool { return slices.Contains(modelFlags[name], m) }
		if cmd.Flags().Changed(name) && !slices.ContainsFunc(models, uses) {
			return nil, fmt.Errorf("--%s does nothing under %v; leave it out, or choose another --sync", name, &models)
		}
	}
	f.turns.WaiveSecrets = f.turns.WaiveSecrets || g.waive
	return models, nil
}

// SettingsFlag adds --set, and returns what reads its values.
func SettingsFlag(cmd *cobra.Command) func() (map[string]string, error) {
	items := cmd.Flags().StringArray("set", nil, "a setting for the game, as `KEY=VALUE`; may be repeated")
	return func() (map[string]string, error) {
		return pairs("set", "KEY=VALUE", *items, func(key string) (string, error) { return key, nil })
	}
}
