//go:build !js

package demo

import (
	"context"
	"log/slog"
	"strconv"
	"time"

	"github.com/sametick/sametick/client"
)

const (
	// maxBots leaves half of the seats to people.
	maxBots     = seats / 2
	botRestTime = 2 * time.Second
)

var callSigns = [...]string{"Zigzag", "Quasar", "Rivet", "Fizz", "Gasket", "Nimbus", "Sprocket", "Vortex"}

func callSign(i int) string {
	name := callSigns[i%len(callSigns)]
	if round := i / len(callSigns); round > 0 {
		name += " " + strconv.Itoa(round+1)
	}
	return name
}

// keepBot plays until ctx ends. It rejoins, since a laptop's sleep times every bot out.
func keepBot(ctx context.Context, g game, invite string, opts client.Options, log *slog.Logger) {
	for ctx.Err() == nil {
		err := g.play(ctx, invite, opts)
		select {
		case <-ctx.Done():
		case <-time.After(botRestTime):
			log.Warn("a bot dropped out, and is rejoining", "name", opts.Name, "error", err)
		}
	}
}
