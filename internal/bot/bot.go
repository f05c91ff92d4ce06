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
	"github.com/sametick/sametick/internal/tally"
)

// joinTimeout bounds a join, which a server's Admit hook could otherwise hold up.
const joinTimeout = time.Minute

// Outcome is how one bot fared.
type Outcome struct {
	Joined bool
	// Err is why it could not join or stay. A match that ends is no error.
	Err error
	// Played, Stats and RTT count from when all the bots had joined, or from its
	// own join if it was gone by then.
	Played time.Duration
	Stats  client.Stats
	RTT    tally.Durations
}

// bot is one that has joined.
type bot[S, I any] struct {
	*Outcome
	session       *client.Session[S, I]
	play          func(view *S, elapsed time.Duration) I
	joined, began time.Time
	before        client.Stats
	measured      bool
	awake         *client.Limits // while it dozes
}

func join[S, I any](ctx context.Context, game *sametick.Game[S, I], invite string, opts client.Options, o *Outcome) *bot[S, I] {
	if game.Bot == nil {
		o.Err = fmt.Errorf("the Game %q has no Bot", game.Name)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	session, err := client.Join(ctx, game, invite, opts)
	if o.Joined, o.Err = err == nil, err; err != nil {
		return nil
	}
	b := &bot[S, I]{Outcome: o, session: session, play: game.Bot(session.Player(), rand.Uint64()), joined: time.Now()}
	b.began, b.before, b.Stats = b.joined, session.Stats(), session.Stats()
	return b
}

// dozingRate is the frames and the updates a second of a bot that waits for the others.
const dozingRate = 5

// doze slows the bot down until the gathering is over, when it has these limits again.
func (b *bot[S, I]) doze(awake client.Limits) {
	b.awake = &awake
	_ = b.session.SetLimits(client.Limits{UpdateRate: dozingRate, Bitrate: awake.Bitrate}) // Update reports a session that has failed
}

// frame plays one, in a phase of the run.
func (b *bot[S, I]) frame(phase int32) {
	now := time.Now()
	switch {
	case b.awake == nil:
	case phase != gathering:
		_, b.awake = b.session.SetLimits(*b.awake), nil
	case now.Sub(b.began)-b.Played < time.Second/dozingRate:
		return
	}
	b.Err = b.session.Update(now, b.play(b.session.View(), now.Sub(b.joined)))
	if b.Stats = b.session.Stats(); phase == measuring && !b.measured && b.Err == nil {
		b.measured, b.began, b.before, b.RTT = true, now, b.Stats, tally.Durations{}
	}
	b.Played = now.Sub(b.began)
	b.RTT.Add(b.Stats.RTT)
}

func (b *bot[S, I]) leave() {
	b.session.Close()
	switch {
	case errors.Is(b.Err, client.ErrEnded):
		b.Err = nil
	case b.Err == nil && !b.Stats.Connected:
		b.Err = errors.New("the server was not answering when the time was up")
	}
	b.Stats.Updates -= b.before.Updates
	b.Stats.Corrections -= b.before.Corrections
	b.Stats.Resumes -= b.before.Resumes
	b.Stats.Rows -= b.before.Rows
	b.Stats.BytesSent -= b.before.BytesSent
	b.Stats.BytesReceived -= b.before.BytesReceived
}
