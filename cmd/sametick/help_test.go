//go:build !js

package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/model"
)

func ownRoot() *cobra.Command {
	game := duel.Game
	game.Version = "2.1"
	return commands.WithClient(commands.For(&game, sametick.Hooks[duel.State]{}), "./client")
}

// parseExample returns the path of the command that a line of shell runs.
func parseExample(root *cobra.Command, line string) (string, error) {
	words := strings.Fields(line)
	at := slices.Index(words, root.Name())
	if at < 0 {
		return "", nil
	}
	words = words[at+1:]
	if end := slices.IndexFunc(words, func(word string) bool { return word == "&&" || word == "|" || word == "#" }); end >= 0 {
		words = words[:end]
	}
	cmd, args, err := root.Find(words)
	if err != nil {
		return "", err
	}
	return cmd.CommandPath(), cmp.Or(cmd.ParseFlags(args), cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	for _, fresh := range []func() *cobra.Command{newRoot, ownRoot} {
		for queue := []*cobra.Command{fresh()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
			cmd, shown := queue[0], false
			for line := range strings.Lines(cmd.Example) {
				if strings.HasPrefix(line, "  #") {
					continue
				}
				path, err := parseExample(fresh(), line)
				if err != nil {
					t.Errorf("%s: %v", strings.TrimSpace(line), err)
				}
				shown = shown || strings.HasPrefix(path+" ", cmd.CommandPath()+" ")
			}
			if !shown {
				t.Errorf("%s has no example of itself", cmd.CommandPath())
			}
		}
	}
}

func printed(t *testing.T, root *cobra.Command, args ...string) string {
	var out strings.Builder
	root.SetOut(&out)
	root.SetArgs(append([]string{}, args...)) // nil would mean the process's
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNoArgumentsShowWhereToStart(t *testing.T) {
	if before, _, ok := strings.Cut(printed(t, newRoot()), "Available Commands"); !ok || !strings.Contains(before, "  sametick demo\n") {
		t.Errorf("the help begins:\n%s", before)
	}
}

func TestVersionNamesTheProgramAndTheProtocol(t *testing.T) {
	rest := fmt.Sprintf(` (devel|v\S+) \(protocol %d, go.+\)\n$`, model.Protocol)
	for start, root := range map[string]*cobra.Command{"^sametick version": newRoot(), "^duel version 2.1, on Sametick": ownRoot()} {
		if got := printed(t, root, "--version"); !regexp.MustCompile(start + rest).MatchString(got) {
			t.Errorf("got %q, want %s", got, start+rest)
		}
	}
}

func TestHelpRefusesASubcommandThatDoesNotExist(t *testing.T) {
	if _, err := parseExample(newRoot(), "sametick help review nope"); err == nil || !strings.Contains(err.Error(), `"nope"`) {
		t.Errorf("got %v", err)
	}
	if got := printed(t, newRoot(), "help", "review", "vote"); !strings.Contains(got, "review vote CASE") {
		t.Errorf("help review vote printed:\n%s", got)
	}
}
