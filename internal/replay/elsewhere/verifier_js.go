package main

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
)

// verifier goes through the public API, and plays a little too, as a browser would.
func verifier[S, I any](game *sametick.Game[S, I]) func([]byte) error {
	return func(data []byte) error {
		r, err := client.OpenReplay(game, bytes.NewReader(data), int64(len(data)), client.ReplayOptions{})
		if err != nil {
			return err
		}
		defer r.Close()
		now, middle := time.Now(), r.Ticks()/2
		if err := cmp.Or(r.Seek(middle), r.Update(now), r.Update(now.Add(time.Second))); err != nil {
			return err
		}
		if r.Tick() != middle+uint64(r.TickRate()) || !r.Stats().Connected {
			return fmt.Errorf("a second after tick %d, it shows tick %d", middle, r.Tick())
		}
		return r.Verify()
	}
}
