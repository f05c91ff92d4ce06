//go:build !js

package command

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/lobby"
)

const operatorsVariable = "SAMETICK_OPERATORS"

// reviewFlags are those of bans and cases.
type reviewFlags struct {
	operatorsFile, ban  string
	replayMiB, storeMiB int64
}

func (f *reviewFlags) add(cmd *cobra.Command, cfg *lobby.Config) {
	set := cmd.Flags()
	set.StringVar(&f.operatorsFile, "operators-file", "", "the `FILE` of those who may ban and name reviewers, with NAME=SECRET on each line (default $"+operatorsVariable+")")
	set.StringVar(&cfg.Accounts, "accounts", "", "the `KIND` of account that every queue and room needs: password or backend (default any)")
	set.IntVar(&cfg.Review.Quorum, "review-quorum", lobby.DefaultQuorum, "the votes that close a case, which is guilty if more than half say so")
	set.StringVar(&f.ban, "review-ban", lobby.DefaultBan.String(), "the `DURATION` for which a guilty verdict bans, or forever")
	set.DurationVar(&cfg.Review.Keep, "review-keep", lobby.DefaultKeep, "how long cases and their replays are kept")
	set.Int64Var(&f.replayMiB, "review-replay-mib", lobby.DefaultMaxReplay>>20, "the MiB at which a flagged match's replay is cut off; with 0, servers record nothing")
	set.Int64Var(&f.storeMiB, "review-store-mib", lobby.DefaultMaxStore>>20, "the most MiB of replays in the database")
}

func (f *reviewFlags) parse(cfg *lobby.Config) (err error) {
	r := &cfg.Review
	if r.Ban = sametick.Forever; f.ban != "forever" {
		r.Ban, err = time.ParseDuration(f.ban)
	}
	switch {
	case err != nil || r.Ban <= 0:
		return fmt.Errorf("--review-ban cannot be %q; write it as 72h or forever", f.ban)
	case r.Quorum < 1 || r.Keep <= 0:
		return errors.New("--review-quorum and --review-keep must be above zero")
	case f.replayMiB < 0 || f.storeMiB < max(f.replayMiB, 1) || f.storeMiB > math.MaxInt32:
		return fmt.Errorf("--review-replay-mib must be 0 or more, and --review-store-mib from that to %d; they are %d and %d", math.MaxInt32, f.replayMiB, f.storeMiB)
	}
	r.MaxReplay, r.MaxStore, r.NoReplays = f.replayMiB<<20, f.storeMiB<<20, f.replayMiB == 0
	text, err := commands.Secret("--operators-file", f.operatorsFile, operatorsVariable)
	if err != nil {
		return err
	}
	cfg.Operators, err = parseOperators(text)
	return err
}

// parseOperators never quotes its text, which may be a bare secret.
func parseOperators(text string) (map[string]string, error) {
	operators := map[string]string{}
	for i, entry := range strings.Fields(text) {
		name, secret, _ := strings.Cut(entry, "=")
		if name == "" || strings.Trim(secret, "=") == "" || operators[name] != "" {
			return nil, fmt.Errorf("operator number %d is not NAME=SECRET, or repeats a name", i+1)
		}
		operators[name] = secret
	}
	return operators, nil
}
