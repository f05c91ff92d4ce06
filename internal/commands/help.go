//go:build !js

package commands

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/version"
)

// examples makes a command's Example of lines that lack the program's name. One that starts with # is a comment.
func examples(program string, lines ...string) string {
	var text strings.Builder
	for _, line := range lines {
		if !strings.HasPrefix(line, "#") {
			line = program + " " + line
		}
		text.WriteString("\n  " + line)
	}
	return text.String()[1:]
}

// introduce gives a program --version, and the examples that a newcomer sees first.
func introduce(root *cobra.Command) {
	root.Version = fmt.Sprintf("%s (protocol %d, %s, %s/%s)", version.Sametick(), model.Protocol, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	root.Flags().Bool("version", false, "print the version") // cobra's own would also take -v, for good
	root.Example = examples(root.Name(),
		"# Host a match, and print its address", "serve",
		"# See how the game feels on a bad network", "lab --link lte,loss=5%")
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Example = examples(root.Name(), "help lab")
		// By itself, cobra would succeed on a command that does not exist.
		help.Args = func(_ *cobra.Command, args []string) error {
			found, rest, err := root.Find(args)
			if err == nil && found.HasSubCommands() {
				return cobra.NoArgs(found, rest)
			}
			return err
		}
	}
}

// ownVersion puts a game's version before Sametick's.
func ownVersion(game Game, sametick string) string {
	if game.version == "" {
		return game.name + ", with no version, on Sametick " + sametick
	}
	return game.name + " version " + game.version + ", on Sametick " + sametick
}

// reviewExamples are the arguments of each subcommand of review, by its name.
var reviewExamples = map[string]string{
	"list":      "--username ada --password-file password.txt",
	"show":      "CASE --token-file token.txt",
	"fetch":     "CASE case.replay --token-file token.txt",
	"vote":      "CASE guilty --token-file token.txt",
	"bans":      "--all --operator-secret-file secret.txt",
	"ban":       "ACCOUNT --for 72h --reason aimbot --operator-secret-file secret.txt",
	"lift":      "BAN --reason appeal --operator-secret-file secret.txt",
	"reviewers": "--operator-secret-file secret.txt",
	"grant":     "ACCOUNT --operator-secret-file secret.txt",
	"revoke":    "ACCOUNT --operator-secret-file secret.txt",
}

func addReviewExamples(program string, review *cobra.Command) {
	for _, sub := range review.Commands() {
		if args, ok := reviewExamples[sub.Name()]; ok {
			sub.Example = examples(program, "review "+sub.Name()+" "+args)
		}
	}
}
