//go:build !js

// Package starter is the command new, which writes a small game to start from.
package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/demo/wasm"
)

// Command is the new subcommand.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use: "new DIR", Short: "Write a small online game to start from, for desktops and browsers",
		Example: "  sametick new mygame\n  # Build it on a checkout of your choice\n  sametick new mygame --source ../sametick",
	}
	source := cmd.Flags().String("source", "", "the `DIR` of the checkout of Sametick that the game builds on (default where this program came from)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return errors.New("give one DIR, a new or an empty folder for the game; quote a name that has spaces")
		}
		ctx, stop := commands.UntilSignal(cmd)
		defer stop()
		return create(ctx, args[0], *source, cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}

// create leaves either all of the game, or an error and nothing.
func create(ctx context.Context, given, source string, stdout, stderr io.Writer) (err error) {
	dir, err := filepath.Abs(given)
	if err != nil {
		return err
	}
	if err := checkEmpty(given); err != nil {
		return err
	}
	origin, err := wasm.FindOrigin(ctx, source)
	switch {
	case errors.Is(err, wasm.ErrNoGo):
		return fmt.Errorf("a game is built with Go, and %w", err)
	case err != nil && source == "":
		return errors.New("a game builds on Sametick's source, which this program can neither find nor fetch; " +
			"get a checkout of " + library + ", and name it with --source DIR")
	case err != nil:
		return err
	}
	name := gameName(filepath.Base(dir))
	files, err := render(name, origin)
	if err != nil {
		return err
	}
	outer, forced := workspace(dir)
	if outer != "" && !forced {
		files["go.work"] = "go " + goVersion + "\n\nuse .\n"
	}

	var made creations
	defer func() {
		if err != nil {
			made.undo()
		}
	}()
	if err := made.write(dir, files); err != nil {
		return err
	}
	fmt.Fprintln(stderr, "fetching the game's dependencies; the first time can take a minute")
	untidy := wasm.Tidy(ctx, dir)
	if ctx.Err() != nil {
		return errors.New("interrupted, so nothing was written")
	}

	var steps []string
	if here, _ := os.Getwd(); here != dir {
		steps = append(steps, "cd "+shellWord(given))
	}
	switch {
	case forced:
		steps = append(steps, "go work use .    # GOWORK names a workspace, and the game is not yet in it")
	case outer != "":
		fmt.Fprintf(stderr, "the game has a go.work of its own, as %s does not list it; to join that one, delete the game's and run go work use . there\n", outer)
	}
	if untidy != nil {
		// The go command repeats the cause for every import.
		report := strings.TrimSpace(untidy.Error())
		fmt.Fprintln(stderr, "the dependencies could not be fetched:", strings.TrimSpace(report[strings.LastIndex(report, "\n")+1:]))
		if origin.Version != "" && (origin.Dir == "" || origin.Sum == "") {
			fmt.Fprintln(stderr, "go mod tidy may need GOPRIVATE="+library+" and the git settings of docs/install.md; or start again with --source DIR")
		}
		steps = append(steps, "go mod tidy      # fetch the dependencies, once you have Go and a network")
	}
	steps = append(steps, "go run . play    # play in a browser", "go test ./...    # test it, on a simulated network too")
	on := "Sametick " + origin.Version
	if origin.Version == "" {
		on = "the Sametick in " + origin.Dir
	}
	fmt.Fprintf(stdout, "wrote %s, on %s. Its rules are in %s. Next:\n\n  %s\n\n",
		name, on, filepath.Join(given, "rules", "rules.go"), strings.Join(steps, "\n  "))
	return nil
}

// workspace returns the go.work that would govern a new module in dir, and whether GOWORK insists on it.
func workspace(dir string) (file string, forced bool) {
	switch setting := os.Getenv("GOWORK"); setting {
	case "off":
		return "", false
	case "", "auto":
	default:
		return setting, true
	}
	for last := ""; dir != last; last, dir = dir, filepath.Dir(dir) {
		file = filepath.Join(dir, "go.work")
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file, false
		}
	}
	return "", false
}
