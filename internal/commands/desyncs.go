//go:build !js

package commands

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/sametick/sametick"
)

// maxKeptDesyncs bounds what clients can make a host write.
const maxKeptDesyncs = 100

// keepDesyncs adds to the hooks one that saves both States of each desync in a
// folder of its own under dir, unless dir is empty.
func keepDesyncs[S, I any](game *sametick.Game[S, I], hooks sametick.Hooks[S], dir string, log io.Writer) (sametick.Hooks[S], error) {
	if dir == "" {
		return hooks, nil
	}
	var count atomic.Int64
	own := hooks.Desync
	hooks.Desync = func(d sametick.Desync[S]) {
		if count.Add(1) <= maxKeptDesyncs {
			if err := keepDesync(game, d, dir); err != nil {
				fmt.Fprintln(log, "keeping a desync:", err)
			}
		}
		if own != nil {
			own(d)
		}
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return hooks, fmt.Errorf("--keep-desyncs: %w", err)
	}
	return hooks, nil
}

func keepDesync[S, I any](game *sametick.Game[S, I], d sametick.Desync[S], dir string) error {
	folder, err := os.MkdirTemp(dir, fmt.Sprintf("tick-%d-player-%d-", d.Tick, d.Player))
	if err != nil {
		return err
	}
	save := func(name string, s *S) error {
		if s == nil {
			return nil
		}
		data, err := game.Save(s)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(folder, name), data, 0o600)
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "difference.txt"), []byte(d.Text+"\n"), 0o600),
		save("host.state", d.Host), save("client.state", d.Client),
	)
}
