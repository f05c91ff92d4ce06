//go:build !js

package commands

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/replay"
)

func replayCommand(program string, games []Game) *cobra.Command {
	var verify, json bool
	cmd := &cobra.Command{
		Use: "replay FILE", Short: "Describe a recorded match, and check that it reruns alike",
		Example: examples(program, "lab --for 10s --record match.replay", "replay match.replay --verify"),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one FILE, made by serve --record or lab --record")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "rerun the inputs, and compare every tick with the recording")
	cmd.Flags().BoolVar(&json, "json", false, "print the description as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in, size, err := openRegular(args[0])
		if err != nil {
			return err
		}
		defer in.Close()
		var summary *replay.Summary
		file, err := replay.Open(in, size)
		if err == nil {
			summary, err = file.Summarise()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		report := describeReplay(file, summary, size)
		if verify {
			if err = verifyReplay(file, games); err != nil {
				err = fmt.Errorf("%s: %w", args[0], err)
			}
			report.judge(err)
		}
		if json {
			return cmp.Or(err, writeJSON(cmd.OutOrStdout(), report))
		}
		return cmp.Or(err, report.write(cmd.OutOrStdout()))
	}
	return cmd
}

// openRegular looks before it opens, as opening a pipe would wait for a writer.
func openRegular(name string) (*os.File, int64, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s: a replay must be a regular file, and not a folder or a pipe", name)
	}
	file, err := os.Open(name)
	return file, info.Size(), err
}

func verifyReplay(file *replay.File, games []Game) error {
	i := slices.IndexFunc(games, func(g Game) bool { return g.name == file.Game })
	if i < 0 {
		return replay.Unverifiable("this program lacks the game %q; verify it with that game's own binary", file.Game)
	}
	rules, err := games[i].rules()
	if err != nil {
		return err
	}
	return file.Verify(rules)
}
