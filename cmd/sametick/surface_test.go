//go:build !js

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/compat/surface"
)

func TestSurfaceIsAsRecorded(t *testing.T) {
	t.Setenv("SAMETICK_LOBBY", "")                                                                   // which sets a default
	own := commands.WithClient(commands.For(&arena.Game, sametick.Hooks[arena.State]{}), "./client") // as package cli makes it
	surface.Hold(t, "../../api/commands.txt", append(commandFacts(newRoot()), commandFacts(own)...))
}

// commandFacts lists a command, its aliases and its flags, and then those below it.
func commandFacts(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	facts := []string{path + strings.TrimPrefix(cmd.Use, cmd.Name())}
	for _, alias := range cmd.Aliases {
		facts = append(facts, path+" is also "+alias)
	}
	cmd.InitDefaultVersionFlag()
	for _, flags := range []*pflag.FlagSet{cmd.InheritedFlags(), cmd.LocalFlags()} {
		flags.VisitAll(func(f *pflag.Flag) {
			if facts = append(facts, fmt.Sprintf("%s --%s %s %q", path, f.Name, f.Value.Type(), f.DefValue)); f.Shorthand != "" {
				facts = append(facts, fmt.Sprintf("%s -%s is --%s", path, f.Shorthand, f.Name))
			}
		})
	}
	for _, below := range cmd.Commands() {
		facts = slices.Concat(facts, commandFacts(below))
	}
	return facts
}
