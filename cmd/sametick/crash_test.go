//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

var loadBuild = api.Build{Game: "load"}

// replicas are called at random until one answers.
type replicas struct {
	ctx  context.Context
	urls []string
	http *http.Client
}

func newReplicas(ctx context.Context, urls ...string) replicas {
	return replicas{ctx, urls, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
}

func call[Out, In any](r replicas, token, route string, in In) (out Out, err error) {
	method, path, _ := strings.Cut(route, " ")
	body, _ := json.Marshal(in)
	for ; r.ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		request, _ := http.NewRequestWithContext(r.ctx, method, r.urls[rand.N(len(r.urls))]+path, bytes.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+token)
		answer, err := r.http.Do(request)
		if err != nil {
			continue
		}
		refusal := new(api.Error)
		if answer.StatusCode == http.StatusOK {
			err = json.NewDecoder(answer.Body).Decode(&out)
		} else {
			err = json.NewDecoder(answer.Body).Decode(refusal)
		}
		if _ = answer.Body.Close(); err == nil && refusal.Code == "" {
			return out, nil
		}
		if err == nil && refusal.Code != api.Unavailable {
			return out, refusal
		}
	}
	return out, r.ctx.Err()
}

// load is players who queue again and again, and a server that keeps the books.
type load struct {
	replicas
	t        *testing.T
	stopping atomic.Bool
	results  atomic.Int64

	mu     sync.Mutex
	tokens map[string]string // of the accounts that were acknowledged
	played map[string]int    // by the results that were
}

func (l *load) check(err error) bool {
	if err != nil {
		l.t.Error(err)
	}
	return err == nil
}

func (l *load) play() {
	for !l.stopping.Load() {
		s, err := call[api.Session](l.replicas, "", api.CreateGuest, api.Profile{})
		if !l.check(err) {
			return
		}
		l.mu.Lock()
		l.tokens[s.Status.Account] = s.Token
		l.mu.Unlock()
		for range 3 {
			// If the first answer is lost, the second request may find the player in a match.
			if _, err := call[api.Status](l.replicas, s.Token, api.Enqueue, api.NewTicket{Build: loadBuild, Queue: "1v1"}); err != nil && !strings.Contains(err.Error(), "in a match") {
				l.t.Error(err)
			}
			for busy := true; busy; time.Sleep(20 * time.Millisecond) {
				route := api.GetStatus
				if l.stopping.Load() {
					route = api.Dequeue
				}
				status, err := call[api.Status](l.replicas, s.Token, route, struct{}{})
				if busy = l.check(err) && (status.Ticket != nil || status.Match != nil); status.Notice != "" {
					l.t.Errorf("a player was told %q", status.Notice)
				}
			}
		}
	}
}

// serve keeps each match for a few syncs, so that every kill meets started ones.
func (l *load) serve(done <-chan struct{}) {
	self, ages, finished := api.Server{ID: "books", Build: loadBuild, Capacity: 1000}, map[string]int{}, map[string]bool{}
	for {
		self.Sequence++
		orders, err := call[api.Orders](l.replicas, fleetSecret, api.SyncServer, self)
		if !l.check(err) {
			return
		}
		self.Matches = nil
		seated, ordered := map[string]bool{}, map[string]bool{}
		for _, o := range orders.Matches {
			for _, p := range o.Places {
				if seated[p.Account] || finished[o.ID] || len(o.Places) != 2 {
					l.t.Errorf("%s is seated twice, or the match is back or not whole: %+v", p.Account, o)
				}
				seated[p.Account] = true
			}
			if ordered[o.ID], ages[o.ID] = true, ages[o.ID]+1; ages[o.ID] < 3+int(o.Key[0]%8) {
				self.Matches = append(self.Matches, api.Running{ID: o.ID, Invite: "127.0.0.1:1/" + o.ID})
				continue
			}
			_, err := call[struct{}](l.replicas, fleetSecret, api.PostResult, api.Result{Server: self.ID, Match: o.ID, Ranks: []api.Rank{{Place: 1, Rank: 1}, {Place: 2, Rank: 2}}})
			finished[o.ID] = l.check(err)
			l.played[o.Places[0].Account]++
			l.played[o.Places[1].Account]++
			l.results.Add(1)
		}
		for id := range ages {
			if !ordered[id] && !finished[id] {
				l.t.Errorf("the started match %s is gone", id)
				delete(ages, id)
			}
		}
		select {
		case <-done:
			return
		case <-time.After(15 * time.Millisecond):
		}
	}
}

func TestKillingALobbyUnderLoadLosesNothingAndSeatsNobodyTwice(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits for leases to run out")
	}
	lobbytest.Each(t, func(t *testing.T, s lobbytest.SetUp) {
		t.Parallel()
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		lobbies := []*process{launchLobby(t, s, "127.0.0.1:0")}
		if s.Bus != "" {
			lobbies = append(lobbies, launchLobby(t, s, "127.0.0.1:0"))
		}
		l := &load{t: t, replicas: newReplicas(ctx, lobbies[0].ready, lobbies[len(lobbies)-1].ready), tokens: map[string]string{}, played: map[string]int{}}
		var players, server sync.WaitGroup
		done := make(chan struct{})
		server.Go(func() { l.serve(done) })
		for range 24 {
			players.Go(l.play)
		}
		progress := func() {
			for target := l.results.Load() + 30; l.results.Load() < target && ctx.Err() == nil && !t.Failed(); {
				time.Sleep(5 * time.Millisecond)
			}
		}
		for round := range 2 {
			i := round % len(lobbies)
			progress()
			if lobbies[i].kill(); len(lobbies) > 1 {
				progress() // on the other alone
			}
			lobbies[i] = launchLobby(t, s, lobbies[i].ready[len("http://"):])
		}
		progress()
		l.stopping.Store(true)
		players.Wait()
		close(done)
		server.Wait()
		for account, token := range l.tokens {
			own, err := call[api.Ladder](l.replicas, token, api.GetRatings, struct{}{})
			if counted := append(own.Standings, api.Standing{})[0].Played; l.check(err) && counted != l.played[account] {
				t.Errorf("%s has %d results, and %d were acknowledged", account, counted, l.played[account])
			}
		}
		t.Logf("%d accounts and %d results", len(l.tokens), l.results.Load())
	})
}
