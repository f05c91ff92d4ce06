//go:build !js

package commands

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

type checkFlags struct {
	players, depth, tickRate int
	length                   time.Duration
	seed                     uint64
	settings                 map[string]string
	json                     bool
}

func checkCommand(program string, games []Game) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use: "check", Short: "Force rollbacks, and name the first field that is not deterministic", Args: cobra.NoArgs,
		Example: "  " + program + " check --players 8 --for 5m --seed 2",
	}
	game, settings, flags := gameFlag(cmd, games), SettingsFlag(cmd), cmd.Flags()
	flags.IntVar(&f.players, "players", 4, "the number of bots")
	flags.DurationVar(&f.length, "for", 0, "how long the bots play, in virtual time (default 1m, or the match's length if that is less)")
	flags.Uint64Var(&f.seed, "seed", 1, "the same seed gives the same inputs and rollbacks")
	flags.IntVar(&f.depth, "depth", 8, "the most `TICKS` that a rollback goes back")
	flags.IntVar(&f.tickRate, "tick-rate", 0, "ticks a second, in place of the game's")
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		g, err := game()
		err = cmp.Or(err, positive("players", f.players), positive("depth", f.depth))
		if flags.Changed("for") {
			err = cmp.Or(err, positive("for", f.length))
		}
		if flags.Changed("tick-rate") {
			err = cmp.Or(err, positive("tick-rate", f.tickRate))
		}
		if err == nil {
			f.settings, err = settings()
		}
		if err != nil {
			return err
		}
		return g.check(cmd, &f)
	}
	return cmd
}

func runCheck[S, I any](cmd *cobra.Command, f *checkFlags, game *sametick.Game[S, I], hooks sametick.Hooks[S]) error {
	report, err := lab.Check(game, lab.CheckOptions[S]{
		Players: f.players, For: f.length, Seed: f.seed, Depth: f.depth, TickRate: f.tickRate, Settings: f.settings, Hooks: hooks,
	})
	if err != nil {
		return err
	}
	if f.json {
		err = writeJSON(cmd.OutOrStdout(), report)
	} else {
		err = writeCheck(cmd.OutOrStdout(), report)
	}
	if err == nil && !report.Deterministic {
		err = fmt.Errorf("%s is not deterministic", report.Game)
	}
	return err
}

func writeCheck(out io.Writer, r *lab.CheckReport) error {
	verdict := r.Game + " was deterministic"
	if !r.Deterministic {
		verdict = r.FirstDifference.Text + "\n\n" + r.Hint
	}
	_, err := fmt.Fprintf(out, "%s, seed %d: ticks %d, Steps %d, joins %d, leaves %d, commands %d\n\n%s\n",
		r.Game, r.Seed, r.Ticks, r.Steps, r.Joins, r.Leaves, r.Commands, verdict)
	return err
}
