//go:build !js

package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
)

// reviewFlags are those that the subcommands of review share.
type reviewFlags struct {
	lobby, game                       string
	json, all                         bool
	tokenFile, username, passwordFile string
	operatorFile                      string
}

// reviewer is a visit to a lobby, which needs no more of a game than its name.
type reviewer = client.Lobby[struct{}, bool]

func reviewCommand(program string, games []Game) *cobra.Command {
	f := new(reviewFlags)
	cmd := &cobra.Command{
		Use: "review", Short: "Judge a lobby's flagged matches, and manage its bans and reviewers",
		Example: examples(program, "review list --lobby http://127.0.0.1:7700 --token-file token.txt"),
		Args:    cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().StringVar(&f.lobby, "lobby", cmp.Or(os.Getenv("SAMETICK_LOBBY"), "http://127.0.0.1:7700"), "the lobby's `URL`; $SAMETICK_LOBBY sets the default")
	cmd.PersistentFlags().StringVar(&f.game, "game", games[0].name, "the game's `NAME`")
	list := f.forReviewer("list", "List the open cases on which you have not voted", f.list)
	list.Flags().BoolVar(&f.all, "all", false, "list every case")
	cmd.AddCommand(list,
		f.forReviewer("show CASE", "Show a case with its violations", f.show),
		f.forReviewer("fetch CASE FILE", "Download a case's replay to a new file", f.fetch),
		f.forReviewer("vote CASE guilty|innocent", "Cast your only vote on a case", f.vote))
	cmd.AddCommand(f.operatorCommands()...)
	addReviewExamples(program, cmd)
	return cmd
}

// subcommand takes one argument for each word of use after the first.
func (f *reviewFlags) subcommand(use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: func(cmd *cobra.Command, args []string) error {
		if len(args) != strings.Count(use, " ") {
			return fmt.Errorf("write it as %s %s", cmd.Parent().CommandPath(), use)
		}
		return nil
	}}
	cmd.Flags().BoolVar(&f.json, "json", false, "print the answer as JSON")
	return cmd
}

func (f *reviewFlags) forReviewer(use, short string, run func(context.Context, *reviewer, []string, io.Writer) error) *cobra.Command {
	cmd := f.subcommand(use, short)
	cmd.Flags().StringVar(&f.tokenFile, "token-file", "", "the `FILE` of a reviewer's session token (default $SAMETICK_TOKEN)")
	cmd.Flags().StringVar(&f.username, "username", "", "a reviewer's `NAME`, to log in with a password instead")
	cmd.Flags().StringVar(&f.passwordFile, "password-file", "", "the `FILE` of that password (default $SAMETICK_PASSWORD)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, stop := UntilSignal(cmd)
		defer stop()
		lobby, err := f.logIn(ctx)
		if err != nil {
			return err
		}
		defer lobby.Close()
		if err = run(ctx, lobby, args, cmd.OutOrStdout()); f.username != "" {
			_ = lobby.LogOut(ctx) // nobody else has this session, so it is only tidiness
		}
		if refusal, ok := errors.AsType[*client.LobbyError](err); ok {
			refusal.Message = harmless(refusal.Message)
		}
		return err
	}
	return cmd
}

func (f *reviewFlags) logIn(ctx context.Context) (_ *reviewer, err error) {
	opts := client.LobbyOptions{URLs: []string{f.lobby}, Username: f.username}
	if f.username != "" {
		opts.Password, err = secretFrom("--password-file", f.passwordFile, "SAMETICK_PASSWORD")
	} else if opts.Token, err = secretFrom("--token-file", f.tokenFile, "SAMETICK_TOKEN"); err != nil && f.tokenFile == "" {
		err = fmt.Errorf("%w, or --username", err)
	}
	if err != nil {
		return nil, err
	}
	return client.OpenLobby(ctx, &sametick.Game[struct{}, bool]{Name: f.game, Step: func(*struct{}, *sametick.Tick[bool]) {}}, opts)
}

// secretFrom is Secret for one that is needed.
func secretFrom(flag, file, variable string) (string, error) {
	secret, err := Secret(flag, file, variable)
	if err == nil && secret == "" {
		err = fmt.Errorf("say who you are: set %s, or give %s", variable, flag)
	}
	return secret, err
}

func (f *reviewFlags) list(ctx context.Context, lobby *reviewer, _ []string, out io.Writer) error {
	cases, err := lobby.Cases(ctx, client.CaseFilter{All: f.all})
	if err != nil {
		return err
	}
	report := caseList{Cases: []caseReport{}}
	for _, c := range cases {
		report.Cases = append(report.Cases, describeCase(c))
	}
	return present(out, f.json, report, caseList.write)
}

func (f *reviewFlags) show(ctx context.Context, lobby *reviewer, args []string, out io.Writer) error {
	c, err := lobby.Case(ctx, args[0])
	if err != nil {
		return err
	}
	return present(out, f.json, describeCase(c), caseReport.write)
}

func (f *reviewFlags) vote(ctx context.Context, lobby *reviewer, args []string, out io.Writer) error {
	vote := client.Verdict(args[1])
	if vote != client.Guilty && vote != client.Innocent {
		return fmt.Errorf("%q is no vote; write guilty or innocent", vote)
	}
	c, err := lobby.Vote(ctx, args[0], vote)
	if err != nil {
		return err
	}
	return present(out, f.json, describeCase(c), caseReport.write)
}

// fetch leaves either the whole replay under its name, or nothing.
func (f *reviewFlags) fetch(ctx context.Context, lobby *reviewer, args []string, out io.Writer) error {
	name := args[1]
	if _, err := os.Lstat(name); err == nil {
		return fmt.Errorf("%s exists; remove it, or name another file", name)
	}
	part, err := os.CreateTemp(filepath.Dir(name), ".replay-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	defer os.Remove(part.Name())
	err = lobby.FetchReplay(ctx, args[0], part)
	size, _ := part.Seek(0, io.SeekCurrent)
	if err := cmp.Or(err, part.Close()); err != nil {
		return err
	}
	if err := os.Rename(part.Name(), name); err != nil {
		return err
	}
	return present(out, f.json, fetched{name, size}, fetched.write)
}
