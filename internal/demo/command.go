//go:build !js

package demo

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/commands"
)

// Command is the demo subcommand.
func Command() *cobra.Command {
	var opts options
	cmd := &cobra.Command{
		Use: "demo", Short: "Play the examples in a browser, under any model, on a link as bad as you like", Args: cobra.NoArgs,
		Example: "  sametick demo\n  # Let other machines in\n  sametick demo --addr :7777\n  sametick demo --bots 3 --set harmless=true --set units=1000",
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.addr, "addr", "127.0.0.1:7777", "the `HOST:PORT` to listen on, for TCP and UDP")
	flags.IntVar(&opts.bots, "bots", 5, fmt.Sprintf("the number of bots in a match, up to %d; the duel has one, and crates three", maxBots))
	settings := commands.SettingsFlag(cmd)
	flags.StringVar(&opts.source, "source", "", "the `DIR` of Sametick's source, if the demo cannot find it to build the browser client")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if opts.settings, err = settings(); err != nil {
			return err
		}
		if opts.bots < 0 || opts.bots > maxBots {
			return fmt.Errorf("--bots must be from 0 to %d, and is %d", maxBots, opts.bots)
		}
		ctx, stop := commands.UntilSignal(cmd)
		defer stop()
		return run(ctx, opts, cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	return cmd
}
