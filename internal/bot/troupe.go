package bot

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// So many bots join at once, not counting those that have taken over slowJoin
// and so are waiting for their link.
const (
	joiners  = 48
	slowJoin = time.Second
)

// The phases of a run. Many bots doze while they are gathering, which leaves time
// for the others' handshakes, and then get warmUp to find their pace.
const (
	gathering = iota
	warming
	measuring

	warmUp = time.Second
)

// Light returns the context to join under, and the techniques to do without, for
// bots that cost a server as much as players do, and their own machine far less.
func Light(ctx context.Context) (context.Context, sametick.Techniques) {
	return model.WithThrift(ctx, model.Thrift{ViewGap: 250 * time.Millisecond}), sametick.Predict | sametick.Interpolate
}

// Play has a bot join for each of players. They play a frame on every tick, until
// length after the last has joined or failed to, or until ctx ends.
//
// A few goroutines run all the frames in turn, and leave a core for a server on
// the same machine. So bots that are too many for it all slow down alike, where
// a goroutine for each would starve some for seconds.
func Play[S, I any](ctx context.Context, game *sametick.Game[S, I], invite string, players []client.Options, length time.Duration) []Outcome {
	outcomes := make([]Outcome, len(players))
	stages := make([]chan *bot[S, I], min(max(runtime.GOMAXPROCS(0)-1, 1), len(players)))
	var joining, playing sync.WaitGroup
	var now atomic.Int32
	gathers := len(players) > joiners
	for i := range stages {
		stages[i] = make(chan *bot[S, I], len(players))
		playing.Go(func() { perform(ctx, stages[i], &now, length) })
	}
	turns := make(chan struct{}, joiners)
	for i, opts := range players {
		turns <- struct{}{}
		joining.Go(func() {
			done := sync.OnceFunc(func() { <-turns })
			defer time.AfterFunc(slowJoin, done).Stop()
			defer done()
			if b := join(ctx, game, invite, opts, &outcomes[i]); b != nil {
				if gathers {
					b.doze(opts.Limits)
				}
				stages[i%len(stages)] <- b
			}
		})
	}
	joining.Wait()
	if now.Store(warming); gathers {
		select {
		case <-time.After(warmUp):
		case <-ctx.Done():
		}
	}
	now.Store(measuring)
	for _, stage := range stages {
		close(stage)
	}
	playing.Wait()
	return outcomes
}

// perform runs the frames of the bots that arrive, until the last has left.
func perform[S, I any](ctx context.Context, arrivals <-chan *bot[S, I], phase *atomic.Int32, length time.Duration) {
	var bots []*bot[S, I]
	frames := time.NewTicker(time.Second)
	defer frames.Stop()
	for first := range arrivals {
		bots = append(bots, first)
		frames.Reset(state.TickLength(first.session.TickRate()))
		for ; len(bots) > 0; <-frames.C {
			for len(arrivals) > 0 {
				bots = append(bots, <-arrivals)
			}
			stopped, now := ctx.Err() != nil, phase.Load()
			bots = slices.DeleteFunc(bots, func(b *bot[S, I]) bool {
				b.frame(now)
				over := stopped || b.Err != nil || b.measured && b.Played >= length
				if over {
					b.leave()
				}
				return over
			})
		}
	}
}
