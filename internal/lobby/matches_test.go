//go:build unix

package lobby

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

func queued(r *rig, n int, queue string) []*caller {
	p := r.guests(n)
	for _, c := range p {
		c.queue(queue)
	}
	return p
}

func TestTheLobbyRestartsDuringAMatchAndItsResultCountsOnce(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 1), queued(r, 2, "1v1")
		o := h.play()
		seat := *p[0].status().Match
		r.stop()
		r.clock.Add(time.Hour.Milliseconds())
		r.start()
		r.pass(5 * time.Second)
		if h.work(); *p[0].status().Match != seat || seat.Pass == "" || seat.Region != "eu" {
			r.t.Fatalf("%+v became %+v", seat, p[0].status().Match)
		}
		result := h.won(o, p[1])
		refused(p[0], api.Unauthorized, api.PostResult, result)
		refused(h.caller, api.NotFound, api.PostResult, api.Result{Server: "another", Match: o.ID})
		var posting sync.WaitGroup
		for range 6 {
			posting.Go(func() { attempt[none](h.caller, api.PostResult, result) })
		}
		posting.Wait()
		ask[none](h.caller, api.PostResult, h.won(o, p[0]))
		ladder := ask[api.Ladder](p[0], api.GetLadder+"?game=duel&queue=1v1", none{}).Standings
		if top := ladder[0]; len(ladder) != 2 || top.Account != p[1].id() || top.Played != 1 || top.Won != 1 || math.Abs(top.Mu-27.635) > 0.001 ||
			ladder[1] != p[0].standing() || ladder[1].Rank != 2 || p[0].status().Match != nil {
			r.t.Errorf("the ladder is %+v", ladder)
		}
	})
}

func TestLeavingCountsAsALoss(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 3), r.guests(4)
		gather(p[0], p[1])
		gather(p[2], p[3])
		p[0].queue("2v2")
		p[2].queue("2v2")
		o := h.play()
		if do(p[1], api.LeaveMatch, none{}); !placeOf(h.play(), p[1]).Left || placeOf(o, p[0]).Team != placeOf(o, p[1]).Team {
			r.t.Fatalf("the order is %+v", h.orders)
		}
		ask[none](h.caller, api.PostResult, api.Result{Server: h.self.ID, Match: o.ID, Left: []int{placeOf(o, p[1]).Number}, Ranks: []api.Rank{
			{Place: placeOf(o, p[0]).Number, Rank: 1}, {Place: placeOf(o, p[2]).Number, Rank: 2}, {Place: placeOf(o, p[3]).Number, Rank: 2},
		}})
		if stayed, left := p[0].standing(), p[1].standing(); stayed.Mu <= 25 || left.Mu != p[2].standing().Mu || left.Mu >= 25 || left.Won != 0 {
			r.t.Errorf("who stayed has %+v, and who left %+v", stayed, left)
		}

		p = queued(r, 2, "1v1")
		o = h.play()
		ask[none](h.caller, api.PostResult, api.Result{Server: h.self.ID, Match: o.ID, Left: []int{placeOf(o, p[1]).Number, placeOf(o, p[0]).Number}})
		if p[0].standing().Won != 1 || p[1].standing().Mu >= 25 {
			r.t.Errorf("of a match that ran empty, the last to go has %+v", p[0].standing())
		}

		p = queued(r, 2, "1v1")
		ask[none](h.caller, api.PostResult, api.Result{Server: h.self.ID, Match: h.play().ID, Void: true})
		if p[0].standing().Played != 0 || p[0].status().Notice == "" {
			r.t.Error("a void match counted")
		}
	})
}

func TestAPartyAsLargeAsTheMatchIsMatchedAndNotRated(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 1), r.guests(4)
		gather(p...)
		refused(p[0], api.Full, api.Enqueue, api.NewTicket{Build: build, Queue: "1v1"})
		p[0].queue("2v2")
		if do(p[3], api.Dequeue, none{}); p[0].status().Ticket != nil || p[0].status().Notice == "" {
			r.t.Error("the ticket outlived a member's cancelling")
		}
		p[0].queue("2v2")
		o := h.play()
		if ask[none](h.caller, api.PostResult, h.won(o, p[0])); len(o.Places) != 4 || p[0].standing().Played != 0 {
			r.t.Errorf("%+v", o)
		}
	})
}

func TestTwoInAQueueForUpToFourStartAfterItsWaitAndAreBackfilled(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 2), queued(r, 2, "ffa")
		if r.pass(8500*time.Millisecond, h.sync); p[0].status().Match != nil {
			r.t.Fatal("it started early")
		}
		r.pass(time.Second, h.sync)
		h.play()
		p = append(p, queued(r, 3, "ffa")...)
		o := h.play()
		if len(o.Places) != 4 || len(h.orders.Matches) != 1 {
			r.t.Fatalf("the orders are %+v", h.orders)
		}
		h.self.Matches[0].Left = []int{placeOf(o, p[0]).Number}
		if o = h.play(); len(o.Places) != 5 || p[0].status().Match != nil || o.Places[4].Team != placeOf(o, p[0]).Team {
			r.t.Errorf("after one left: %+v", o)
		}
	})
}

func TestATicketLandsInOneMatchThoughBothReplicasMakeThem(t *testing.T) {
	each(t, func(r *rig) {
		p := queued(r, 40, "1v1")
		var racing sync.WaitGroup
		for _, l := range r.replicas {
			racing.Go(func() {
				if err := l.makeMatches(r.t.Context()); err != nil {
					r.t.Error(err)
				}
			})
		}
		racing.Wait()
		h, seen := r.host("eu", 100), map[string]int{}
		h.play()
		for _, o := range h.orders.Matches {
			seen[o.Places[0].Account]++
			seen[o.Places[1].Account]++
		}
		if len(h.orders.Matches) != 20 || len(seen) != len(p) {
			r.t.Errorf("%d matches seat %d players", len(h.orders.Matches), len(seen))
		}
	})
}

func TestMatchesGoToTheNearestRegionAndAvoidServersThatDrainOrFallSilent(t *testing.T) {
	each(t, func(r *rig) {
		us, first, second, p := r.host("us", 9), r.host("eu", 9), r.host("eu", 9), r.guests(2)
		for _, c := range p {
			do(c, api.Enqueue, api.NewTicket{Build: build, Queue: "1v1", Trips: map[string]int{"eu": 20, "us": 120}})
		}
		refused(r.guest(""), api.WrongVersion, api.Enqueue, api.NewTicket{Build: api.Build{Game: "duel", Version: "0"}, Queue: "1v1"})
		if regions := ask[api.Regions](p[0], api.ListRegions+"?game=duel", none{}).Regions; len(regions) != 2 {
			r.t.Errorf("the regions are %v", regions)
		}
		r.pass(time.Second)
		first.self.Draining = true
		first.sync()
		r.pass(time.Second)
		if second.sync(); len(first.orders.Matches) != 0 || len(second.orders.Matches) != 1 {
			r.t.Fatalf("the draining server has %v, and the other %v", first.orders, second.orders)
		}
		// The second never starts it, so it goes abroad in the end.
		r.pass(regionWait, us.sync)
		o := us.play()
		if r.pass(silentServer + 5*time.Second); p[0].status().Match != nil || !strings.Contains(p[0].status().Notice, "stopped answering") {
			r.t.Fatalf("after its server fell silent: %+v", p[0].status())
		}
		next := p[0].queue("1v1").Ticket
		if ask[none](us.caller, api.PostResult, us.won(o, p[0])); p[0].standing().Won != 1 || *p[0].status().Ticket != *next {
			r.t.Error("a late result did not count, or disturbed the player")
		}
	})
}

func TestPlayersAreToldWhenNoServerTakesTheirMatch(t *testing.T) {
	each(t, func(r *rig) {
		p := queued(r, 2, "1v1")
		if r.pass(longestWait + 5*time.Second); !strings.Contains(p[0].status().Notice, "no server") {
			r.t.Errorf("got %+v", p[0].status())
		}
		h, p := r.host("eu", 1), queued(r, 2, "1v1")
		r.pass(time.Second)
		h.sync()
		h.self.Matches = []api.Running{{ID: h.orders.Matches[0].ID, Refusal: "no such\x00map"}}
		if h.sync(); !strings.HasSuffix(p[0].status().Notice, "no such map") || len(h.orders.Matches) != 0 {
			r.t.Errorf("got %+v", p[0].status())
		}
	})
}

func TestALostReplyToAnAllocationStillGivesOneMatch(t *testing.T) {
	var calls atomic.Int64
	each(t, func(r *rig) {
		calls.Store(0)
		p := queued(r, 2, "1v1")
		asked := func() int64 {
			r.replicas[0].running.Wait()
			r.replicas[1].running.Wait()
			return calls.Load()
		}
		if r.pass(8 * time.Second); asked() != 1 {
			r.t.Fatalf("%d servers were asked for", asked())
		}
		r.pass(6 * time.Second)
		// Both were allocated after all, and register. The answer to an order is lost too.
		a, b := r.host("eu", 1), r.host("eu", 1)
		r.pass(time.Second)
		a.sync()
		b.sync()
		r.pass(15*time.Second, a.work, b.work)
		if asked() != 2 || len(a.self.Matches)+len(b.self.Matches) != 1 || p[0].status().Match.Invite != p[1].status().Match.Invite {
			r.t.Errorf("after %d calls, the servers run %v and %v", asked(), a.self.Matches, b.self.Matches)
		}
	}, func(cfg *Config) {
		cfg.Log = slog.New(slog.DiscardHandler)
		cfg.Allocate = func(context.Context, string, string, string) error {
			calls.Add(1)
			return errors.New("the reply was lost")
		}
	})
}

func TestOneWhoIsBackfilledTooLateToPlayIsNotRated(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 1), queued(r, 2, "brawl")
		r.pass(2*time.Second, h.sync)
		o, late := h.play(), queued(r, 1, "brawl")[0]
		if len(h.play().Places) != 3 {
			r.t.Fatal("there was no backfill")
		}
		ask[none](h.caller, api.PostResult, api.Result{Server: h.self.ID, Match: o.ID, Left: []int{placeOf(o, p[0]).Number, placeOf(o, p[1]).Number}})
		if late.standing().Played != 0 || p[1].standing().Won != 1 {
			r.t.Errorf("the latecomer has %+v, and the winner %+v", late.standing(), p[1].standing())
		}
	}, func(cfg *Config) {
		cfg.Queues = []Queue{{Queue: api.Queue{Name: "brawl", Teams: 4, TeamSize: 1, MinTeams: 2, WaitSeconds: 1, Rated: true, Backfill: true}}}
	})
}

func TestMadeUpBuildsDoNotDrainAFleet(t *testing.T) {
	var calls atomic.Int64
	each(t, func(r *rig) {
		calls.Store(0)
		room := func(schema int) api.NewRoom {
			return api.NewRoom{Build: api.Build{Game: "duel", Version: "1", Schema: strconv.Itoa(schema)}, Rules: api.RoomRules{MaxPlayers: 1}}
		}
		for i, c := range r.guests(5) {
			do(c, api.CreateRoom, room(i))
			do(c, api.SetSeat, api.Seat{Ready: true})
			r.pass(time.Second)
		}
		r.pass(30*time.Second, r.host("eu", 1).sync)
		refused(r.guest(""), api.WrongVersion, api.CreateRoom, room(9))
		if r.replicas[0].running.Wait(); calls.Load() != 1 {
			r.t.Errorf("%d servers were asked for", calls.Load())
		}
	}, func(cfg *Config) {
		cfg.Allocate = func(context.Context, string, string, string) error { calls.Add(1); return nil }
	})
}

func TestAMatchThatItsServerNeverStartsIsGivenUp(t *testing.T) {
	each(t, func(r *rig) {
		h, p := r.host("eu", 1), queued(r, 2, "1v1")
		if r.pass(2*time.Minute, h.sync); !strings.Contains(p[0].status().Notice, "did not start") {
			r.t.Errorf("got %+v", p[0].status())
		}
	})
}
