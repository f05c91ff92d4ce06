//go:build !js

package commands

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

func TestSignalsDrainOrStop(t *testing.T) {
	for name, c := range map[string]struct {
		signals []os.Signal
		drain   time.Duration
		playsOn bool
	}{
		"SIGTERM":            {[]os.Signal{syscall.SIGTERM}, time.Hour, true},
		"SIGTERM, too late":  {[]os.Signal{syscall.SIGTERM}, time.Millisecond, false},
		"SIGTERM, and again": {[]os.Signal{syscall.SIGTERM, syscall.SIGTERM}, time.Hour, false},
		"an interrupt":       {[]os.Signal{os.Interrupt}, time.Hour, false},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			m, err := server.Host(s, &arena.Game, server.Options[arena.State]{})
			if err != nil {
				t.Fatal(err)
			}
			player, err := client.Join(t.Context(), &arena.Game, m.Invite(), client.Options{})
			if err != nil {
				t.Fatal(err)
			}
			signals := make(chan os.Signal, len(c.signals))
			for _, signal := range c.signals {
				signals <- signal
			}
			var closing sync.WaitGroup
			closing.Go(func() { shutDown(t.Context(), s, signals, c.drain) })
			for ; err == nil && player.Stats().Updates < 60; time.Sleep(time.Second / 60) {
				err = player.Update(time.Now(), arena.Input{})
			}
			player.Close()
			closing.Wait()
			if (err == nil) != c.playsOn || m.Wait() != nil {
				t.Errorf("the player got %v, and the match %v", err, m.Wait())
			}
		})
	}
}

func TestServeExplainsItsFlags(t *testing.T) {
	missing := t.TempDir() + "/missing.pem"
	for want, args := range map[string][]string{
		"--matches":       {"--matches", "0"},
		"--drain":         {"--drain", "-1s"},
		"--resume-window": {"--resume-window", "-1s"},
		"--log-format":    {"--log-format", "xml"},
		"DSCP":            {"--dscp", "64"},
		"public address":  {"--public-addr", "a/b"},
		"--keep-flagged":  {"--keep-flagged", os.DevNull + "/flagged"},
		"go together":     {"--cert", missing},
		missing:           {"--cert", missing, "--key", missing},
	} {
		root := Root("game", "", For(&arena.Game, sametick.Hooks[arena.State]{}))
		root.SetArgs(append([]string{"serve", "--addr", "127.0.0.1:0"}, args...))
		if err := root.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", args, err)
		}
	}
}

func TestAGameWhoseFirstModelIsVideoIsStreamedWithoutTheFlag(t *testing.T) {
	game, opened := arena.Game, errors.New("the stream was opened")
	game.Models = []sametick.Model{sametick.Video, sametick.Snapshots}
	root := Root("game", "", ForStreaming(&game, sametick.Hooks[arena.State]{}, func(VideoFlags) (Stream[arena.State], error) { return nil, opened }, nil))
	root.SetArgs([]string{"serve", "--addr", "127.0.0.1:0"})
	if err := root.ExecuteContext(t.Context()); !errors.Is(err, opened) {
		t.Errorf("serve gave %v", err)
	}
}
