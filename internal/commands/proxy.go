//go:build !js

package commands

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/proxy"
)

const linkHelp = "a preset (perfect, lan, wifi, dsl, lte, bungie), settings, or both, as in wifi,loss=5%. The settings are " + netsim.SettingNames

// Proxy is the proxy command, which needs no game.
func Proxy() *cobra.Command {
	var config proxy.Config
	cmd := &cobra.Command{
		Use: "proxy", Short: "Put a simulated link in front of any UDP server", Args: cobra.NoArgs,
		Example: "  sametick proxy --listen 127.0.0.1:7778 --to 127.0.0.1:7777 --link lte,loss=5%",
	}
	cmd.Flags().StringVar(&config.Listen, "listen", "127.0.0.1:7778", "the `HOST:PORT` that clients dial; TCP there passes through unimpaired")
	cmd.Flags().StringVar(&config.To, "to", "", "the server's `HOST:PORT`")
	link := cmd.Flags().String("link", "perfect", "each client's link, as a `SPEC`: "+linkHelp)
	cmd.Flags().Uint64Var(&config.Seed, "seed", 1, "the seed of the links' randomness")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if config.To == "" {
			return errors.New("--to is missing; give the server's HOST:PORT")
		}
		if config.Link, err = netsim.Parse(*link); err != nil {
			return err
		}
		warnOfNotes(cmd.ErrOrStderr(), config.Link.Notes())
		config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		ctx, stop := UntilSignal(cmd)
		defer stop()
		p, err := proxy.Listen(config)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "proxying on %s to %s with the link %s\n", p.Addr(), p.To(), config.Link)
		p.Serve(ctx)
		return nil
	}
	return cmd
}
