//go:build !js

// Package commands is the command line that sametick and every game's own binary share.
package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

// Game is a game with its types erased, ready for each command.
type Game struct {
	waive         bool
	streams       bool
	name, version string
	rules         func() (*model.Rules, error)
	serve         func(cmd *cobra.Command, f *serveFlags) error
	bots          func(cmd *cobra.Command, f *botsFlags, invite string) error
	lab           func(cmd *cobra.Command, f *labFlags) error
	check         func(cmd *cobra.Command, f *checkFlags) error
}

// For makes a game ready for the commands.
func For[S, I any](game *sametick.Game[S, I], hooks sametick.Hooks[S]) Game {
	return Game{
		name: game.Name, version: game.Version,
		rules: func() (*model.Rules, error) { return model.Bind(game) },
		serve: func(cmd *cobra.Command, f *serveFlags) error { return serve(cmd, f, game, hooks, nil) },
		bots:  func(cmd *cobra.Command, f *botsFlags, invite string) error { return bots(cmd, f, game, invite) },
		lab:   func(cmd *cobra.Command, f *labFlags) error { return runLab(cmd, f, game, hooks, nil) },
		check: func(cmd *cobra.Command, f *checkFlags) error { return runCheck(cmd, f, game, hooks) },
	}
}

// Root makes a program with the commands over games, of which the first is the default.
func Root(name, summary string, games ...Game) *cobra.Command {
	root := &cobra.Command{Use: name, Short: summary, SilenceUsage: true, SilenceErrors: true}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(serveCommand(name, games), botsCommand(name, games), labCommand(name, games), checkCommand(name, games), replayCommand(name, games))
	root.AddCommand(reviewCommand(name, games))
	introduce(root)
	return root
}

// Own makes the program of one game.
func Own(game Game) *cobra.Command {
	root := Root(game.name, "Host, load and test "+game.name, game)
	root.Version = ownVersion(game, root.Version)
	root.SetVersionTemplate("{{.Version}}\n")
	return root
}

// Main runs a program, and exits if that fails.
func Main(root *cobra.Command) {
	if err := root.Execute(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", root.Name(), err)
		os.Exit(1)
	}
}

// UntilSignal returns a context that an interrupt or SIGTERM ends. A second
// signal ends the process at once.
func UntilSignal(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// gameFlag adds --game, and returns what looks up its value.
func gameFlag(cmd *cobra.Command, games []Game) func() (Game, error) {
	var names []string
	for _, g := range games {
		names = append(names, g.name)
	}
	name := cmd.Flags().String("game", names[0], "the game: "+strings.Join(names, ", "))
	return func() (Game, error) {
		for _, g := range games {
			if g.name == *name {
				return g, nil
			}
		}
		return Game{}, fmt.Errorf("--game: unknown game %q; this program has %s", *name, strings.Join(names, ", "))
	}
}

// positive refuses the zero that an options struct would take for its default.
func positive[N ~int | ~int64](flag string, value N) error {
	if value <= 0 {
		return fmt.Errorf("--%s must be above zero, and is %v", flag, value)
	}
	return nil
}

// pairs reads the values of a repeated KEY=VALUE flag. The value may hold any text.
func pairs[K comparable](flag, form string, items []string, parseKey func(string) (K, error)) (map[K]string, error) {
	all := map[K]string{}
	for _, item := range items {
		text, value, ok := strings.Cut(item, "=")
		text = strings.TrimSpace(text)
		key, err := parseKey(text)
		if !ok || text == "" || err != nil {
			return nil, fmt.Errorf("--%s %q: write it as %s", flag, item, form)
		}
		if _, repeated := all[key]; repeated {
			return nil, fmt.Errorf("--%s: %q is given twice; keep one", flag, text)
		}
		all[key] = value
	}
	return all, nil
}

func writeJSON[T any](w io.Writer, v T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

var errNoAddress = errors.New("give one ADDRESS, the server's host:port or its invite")

// WaivingSecrets has the game run under the input models as with --waive-secrets.
func (g Game) WaivingSecrets() Game {
	g.waive = true
	return g
}
