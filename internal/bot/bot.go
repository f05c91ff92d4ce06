// Package bot plays a game's Bot on a real server, in real time.
package bot

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/tally"
)

// joinTimeout bounds a join, which a server's Admit hook could otherwise hold up.
const joinTimeout = time.Minute

// Outcome is how one bot fared.
type Outcome struct {
	Joined bool
	// Err is why it could not join or stay. A match that ends is no error.
	Err    error
	Played time.Duration
	// Stats count from the end of the join.
	Stats client.Stats
	RTT   tally.Durations
}

// Play joins, and plays a frame on every tick for length or until ctx ends.
func Play[S, I any](ctx context.Context, game *sametick.Game[S, I], invite string, opts client.Options, length time.Duration) (o Outcome) {
	if game.Bot == nil {
		return Outcome{Err: fmt.Errorf("the Game %q has no Bot", game.Name)}
	}
	joining, cancel := context.WithTimeout(ctx, joinTimeout)
	session, err := client.Join(joining, game, invite, opts)
	cancel()
	if err != nil {
		return Outcome{Err: err}
	}
	defer session.Close()
	play, before, start := game.Bot(session.Player(), rand.Uint64()), session.Stats(), time.Now()
	frames := time.NewTicker(state.TickLength(session.TickRate()))
	defer frames.Stop()
	for o.Joined = true; o.Played < length && o.Err == nil && ctx.Err() == nil; <-frames.C {
		input := play(session.View(), time.Since(start))
		now := time.Now()
		o.Err, o.Played = session.Update(now, input), now.Sub(start)
		o.Stats = session.Stats()
		o.RTT.Add(o.Stats.RTT)
	}
	switch {
	case errors.Is(o.Err, client.ErrEnded):
		o.Err = nil
	case o.Err == nil && !o.Stats.Connected:
		o.Err = errors.New("the server was not answering when the time was up")
	}
	o.Stats.Updates -= before.Updates
	o.Stats.Rows -= before.Rows
	o.Stats.BytesSent -= before.BytesSent
	o.Stats.BytesReceived -= before.BytesReceived
	return o
}
