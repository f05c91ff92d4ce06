package client

import (
	"context"
	"net/url"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// A region's round trip is the least of this many requests, of which the first also connects.
	probes       = 3
	probeTimeout = 2 * time.Second
)

// Queue is a kind of match that the lobby makes.
type Queue struct {
	Name string
	// A match has Teams teams of TeamSize. Once a ticket has waited for Wait, MinTeams will do.
	Teams, TeamSize, MinTeams int
	Wait                      time.Duration
	// Rated matches count for the ladder. Backfill fills the free seats of running ones.
	Rated, Backfill bool
	// Accounts is empty if a guest may enter, or else the least that it takes: "password" or "backend".
	Accounts string
	// These are as in RoomRules.
	Hosted, RelayOnly, Mesh bool
}

// Region is one in which the game has servers.
type Region struct {
	Name string
	// RTT is the round trip from here, or zero if there was no answer.
	RTT time.Duration
}

// Standing is a player's on one queue's ladder.
type Standing struct {
	Queue string
	// Rank counts from 1.
	Rank          int
	Account, Name string
	// Mu is the estimate of skill, and Sigma its uncertainty. Score is Mu less
	// three Sigma, and orders the ladder.
	Score, Mu, Sigma float64
	// Played and Won count rated matches.
	Played, Won int
}

// Queues lists the game's.
func (l *Lobby[S, I]) Queues(ctx context.Context) ([]Queue, error) {
	list, err := ask[api.Queues](ctx, l.replicas, withQuery(api.ListQueues, url.Values{"game": {l.build.Game}}), nil)
	return convert(list.Queues, func(q api.Queue) Queue {
		return Queue{
			Name: q.Name, Teams: q.Teams, TeamSize: q.TeamSize, MinTeams: q.MinTeams,
			Wait: time.Duration(q.WaitSeconds * float64(time.Second)), Rated: q.Rated, Backfill: q.Backfill, Accounts: q.Accounts,
			Hosted: q.Hosted, RelayOnly: q.RelayOnly, Mesh: q.Mesh,
		}
	}), err
}

// Regions lists the game's, and spends up to 2 s on measuring the round trip to each.
func (l *Lobby[S, I]) Regions(ctx context.Context) ([]Region, error) {
	list, err := ask[api.Regions](ctx, l.replicas, withQuery(api.ListRegions, url.Values{"game": {l.build.Game}}), nil)
	if err != nil {
		return nil, err
	}
	return l.replicas.measure(ctx, list.Regions[:min(len(list.Regions), api.MaxRegions)]), context.Cause(ctx)
}

func (r *replicas) measure(ctx context.Context, list []api.Region) []Region {
	ctx, done := r.bound(ctx, probeTimeout)
	defer done()
	regions := make([]Region, len(list))
	var probing sync.WaitGroup
	for i, from := range list {
		to := &regions[i]
		to.Name = from.Name
		probing.Go(func() {
			for range probes {
				sent := time.Now()
				if from.Probe == "" || r.carrier.touch(ctx, from.Probe) != nil {
					return
				}
				// A browser's clock is too coarse to show less than a millisecond.
				if trip := max(time.Since(sent), time.Millisecond); to.RTT == 0 || trip < to.RTT {
					to.RTT = trip
				}
			}
		})
	}
	probing.Wait()
	return regions
}

// Enqueue measures the Regions, and puts the player's party in a queue. Only its
// leader may. Each member then calls Join. So that a Dequeue cannot overtake it, a
// request that is on its way gets 2 s more once ctx has ended.
func (l *Lobby[S, I]) Enqueue(ctx context.Context, queue string) error {
	ticket, err := l.ticket(ctx, queue)
	if err != nil {
		return err
	}
	return l.watch.enqueue(ctx, ticket)
}

func (l *Lobby[S, I]) ticket(ctx context.Context, queue string) ([]byte, error) {
	regions, err := l.Regions(ctx)
	trips := map[string]int{}
	for _, region := range regions {
		if region.RTT > 0 {
			trips[region.Name] = int(region.RTT.Round(time.Millisecond).Milliseconds())
		}
	}
	return encode(api.NewTicket{Build: l.build, Queue: queue, Trips: trips, NoHosting: l.attend == nil}), err
}

// Dequeue takes the party's ticket back. If it was matched first, Status has the Match.
func (l *Lobby[S, I]) Dequeue(ctx context.Context) error {
	return l.watch.change(ctx, api.Dequeue, nil)
}

// Ladder returns up to limit standings of a queue, the best first, after the
// first offset. limit is at most 100, and zero is the lobby's choice.
func (l *Lobby[S, I]) Ladder(ctx context.Context, queue string, offset, limit int) ([]Standing, error) {
	query := url.Values{"game": {l.build.Game}, "queue": {queue}, "offset": {unlessZero(offset)}, "limit": {unlessZero(limit)}}
	return l.standings(ctx, withQuery(api.GetLadder, query))
}

// Ratings returns the player's own standing in each of the game's queues where they have one.
func (l *Lobby[S, I]) Ratings(ctx context.Context) ([]Standing, error) {
	return l.standings(ctx, api.GetRatings)
}

func (l *Lobby[S, I]) standings(ctx context.Context, route string) (standings []Standing, err error) {
	ladder, err := ask[api.Ladder](ctx, l.replicas, route, nil)
	for _, s := range ladder.Standings {
		if s.Game == l.build.Game {
			standings = append(standings, Standing{
				Queue: s.Queue, Rank: s.Rank, Account: s.Account, Name: s.Name,
				Score: s.Score, Mu: s.Mu, Sigma: s.Sigma, Played: s.Played, Won: s.Won,
			})
		}
	}
	return standings, err
}
