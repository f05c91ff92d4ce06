//go:build !js

package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/agones"
	"github.com/sametick/sametick/server"
)

// agonesIdle is the default of --max-idle under Agones.
const agonesIdle = time.Minute

// fleetFlags are those of a serve that works for a lobby.
type fleetFlags struct {
	fleet      server.Fleet
	secretFile string
	agones     bool
}

func (f *fleetFlags) addFleet(cmd *cobra.Command) {
	flags, fleet := cmd.Flags(), &f.fleet
	flags.StringSliceVar(&fleet.Lobby, "lobby", nil, "run the matches that the lobby at this `URL` places; may be repeated, for its replicas")
	flags.StringVar(&f.secretFile, "secret-file", "", "the `FILE` that holds the lobby's secret (default the variable "+FleetSecretVariable+")")
	flags.StringVar(&fleet.Region, "region", "default", "the `NAME` of the region that the lobby is told")
	flags.StringSliceVar(&fleet.RoomSettings, "room-setting", nil, "the `KEY` of a setting that players may choose for their rooms; may be repeated")
	flags.DurationVar(&fleet.JoinTimeout, "join-timeout", 30*time.Second, "how long a place waits for the player whom the lobby sends")
	flags.DurationVar(&fleet.MaxIdle, "max-idle", 0, "exit after this long without a match from the lobby (default never, or 1m with --agones)")
	flags.StringVar(&fleet.WebURL, "web-url", "", "the `URL` to which the lobby sends browsers, if they come through a proxy")
	flags.StringVar(&fleet.TempDir, "temp-dir", "", "the `DIR` in which matches are recorded, in case the lobby wants them for review (default the system's)")
	flags.BoolVar(&f.agones, "agones", false, "report to Agones' sidecar, and work for the lobby once allocated")
}

// parseFleet checks the flags, and reads the secret.
func (f *fleetFlags) parseFleet(cmd *cobra.Command) (err error) {
	if len(f.fleet.Lobby) == 0 {
		for _, name := range []string{"lobby", "secret-file", "region", "room-setting", "join-timeout", "max-idle", "web-url", "temp-dir", "agones"} {
			if cmd.Flags().Changed(name) {
				return fmt.Errorf("--%s needs a lobby; give --lobby its URL", name)
			}
		}
		return nil
	}
	f.fleet.Secret, err = Secret("--secret-file", f.secretFile, FleetSecretVariable)
	switch {
	case err != nil:
		return err
	case f.fleet.Secret == "":
		return errors.New("--lobby needs the lobby's secret; put it in the variable " + FleetSecretVariable + ", or give --secret-file")
	case cmd.Flags().Changed("max-spectators"):
		return errors.New("--max-spectators does nothing with --lobby, whose matches admit only players; leave it out")
	case f.agones:
		f.fleet.MaxIdle = cmp.Or(f.fleet.MaxIdle, agonesIdle)
	}
	return cmp.Or(positive("join-timeout", f.fleet.JoinTimeout), f.fleet.Validate())
}

func serveLobby[S, I any](cmd *cobra.Command, f *serveFlags, game *sametick.Game[S, I], hooks sametick.Hooks[S]) error {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	if _, err := os.Stat(filepath.Dir(f.record)); err != nil {
		return fmt.Errorf("--record: %w", err)
	}
	// Until it is allocated a server has no match, and any signal ends it.
	waiting, stopWaiting := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stopWaiting()
	var sidecar *agones.Sidecar
	if f.agones {
		var err error
		if sidecar, err = agones.Attach(os.Getenv("AGONES_SDK_HTTP_PORT"), f.config.Logger); err != nil {
			return err
		}
		defer sidecar.Shutdown()
		at, err := sidecar.Address(waiting)
		if err != nil {
			return unlessEnded(waiting, err)
		}
		f.config.PublicAddr = cmp.Or(f.config.PublicAddr, at.Game)
		f.config.PublicWebTransportPort = cmp.Or(f.config.PublicWebTransportPort, at.WebTransportPort)
	}
	s, err := server.Listen(f.config)
	if err != nil {
		return err
	}
	defer s.Close()
	fmt.Fprintf(cmd.OutOrStdout(), "serving %s on %s for the lobby at %s\n", game.Name, s.Addr(), strings.Join(f.fleet.Lobby, ", "))
	if f.agones {
		if err := sidecar.Offer(waiting, game.Name, game.Version, f.fleet.Region); err != nil {
			return unlessEnded(waiting, err)
		}
	}
	stopWaiting()

	ctx, stop := context.WithCancel(cmd.Context())
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() { shutDown(ctx, s, signals, f.drain) })
	f.fleet.Capacity = f.matches
	err = server.Enlist(ctx, s, game, f.fleet, func(order server.Order) (server.Options[S], error) {
		if order.Room && order.Sync != 0 && f.sync != 0 && order.Sync != f.sync {
			return server.Options[S]{}, fmt.Errorf("the server runs rooms only under %v", f.sync)
		}
		return matchOptions(f, hooks, f.recordOrder(order.ID)), nil
	})
	if errors.Is(err, server.ErrClosed) { // a signal came first
		return nil
	}
	return err
}

// recordOrder returns nil if the match goes unrecorded, which is better than unplayed.
func (f *serveFlags) recordOrder(id string) io.Writer {
	if f.record == "" {
		return nil
	}
	ext := filepath.Ext(f.record)
	files, err := createRecordings(strings.TrimSuffix(f.record, ext)+"-"+id+ext, 1)
	if err != nil {
		f.config.Logger.Error("the match is not recorded", "match", id, "error", err)
		return nil
	}
	return orderRecording{files.of(0), files}
}

type orderRecording struct {
	io.Writer
	files *recordings
}

func (r orderRecording) Close() error { return r.files.close() }

func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
