//go:build !js

package client

import (
	"context"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

func TestATicketHasTheRoundTripOfEachRegionThatAnswers(t *testing.T) {
	var ticket api.NewTicket
	connected := false
	f := &fake{
		probe: func(ctx context.Context, url string) (err error) {
			switch url {
			case "near":
				if !connected {
					time.Sleep(90 * time.Millisecond)
				}
				connected = true
				time.Sleep(30 * time.Millisecond)
			case "far":
				time.Sleep(200 * time.Millisecond)
			case "hung":
				_, _, err = hang(ctx)
			}
			return err
		},
		answer: func(_ context.Context, _, route string, body []byte) (int, []byte, error) {
			if route == api.Enqueue {
				ticket, _ = decode[api.NewTicket](body, nil)
				return ok(api.Status{})
			}
			return ok(api.Regions{Regions: []api.Region{{Name: "eu", Probe: "near"}, {Name: "us", Probe: "far"}, {Name: "au", Probe: "hung"}, {Name: "none"}}})
		},
	}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		began := time.Now()
		wantErr(t, l.Enqueue(t.Context(), "1v1"), nil)
		if !maps.Equal(ticket.Trips, map[string]int{"eu": 30, "us": 200}) || time.Since(began) != probeTimeout {
			t.Errorf("%+v after %v", ticket, time.Since(began))
		}
	})
}

func TestQuickMatchTakesItsTicketBackEvenIfThatIsStillOnItsWay(t *testing.T) {
	for _, patience := range []time.Duration{time.Second / 2, time.Minute} {
		arrived := make(chan bool, 1)
		f := &fake{answer: func(ctx context.Context, _, route string, _ []byte) (int, []byte, error) {
			if route == api.Enqueue {
				time.AfterFunc(time.Second, func() { arrived <- true })
				select {
				case <-ctx.Done():
					return hang(ctx)
				case <-time.After(time.Second + time.Millisecond):
					return ok(api.Status{Revision: 2, Ticket: &api.Ticket{}})
				}
			}
			if route != api.Dequeue || len(arrived) == 0 {
				t.Errorf("%s overtook the ticket", route)
			}
			return ok(api.Status{Revision: 3})
		}}
		withFake(t, f, func(t *testing.T, l *arenaLobby) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			_, err := l.QuickMatch(ctx, "1v1", Options{})
			wantErr(t, err, context.DeadlineExceeded)
			if s := l.Status(); s.Ticket != nil || s.Revision != 3 {
				t.Errorf("%+v", s)
			}
		})
	}
}

func TestQuickMatchSaysWhyItsTicketWent(t *testing.T) {
	f := &fake{answer: func(context.Context, string, string, []byte) (int, []byte, error) {
		return ok(api.Status{Revision: 2, Ticket: &api.Ticket{}})
	}}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		time.AfterFunc(time.Minute, func() { f.push(api.Status{Revision: 3, Party: &api.Party{}, Notice: "a member left"}) })
		_, err := l.QuickMatch(t.Context(), "1v1", Options{})
		if wantErr(t, err, ErrNoMatch); !strings.Contains(err.Error(), "a member left") {
			t.Error(err)
		}
	})
}

func TestQueueingTellsANewMatchFromOneThatLingers(t *testing.T) {
	for _, c := range []struct {
		name        string
		before, now string
		ends        bool
		want        error
		tickets     int
	}{
		{name: "the answer was lost", now: "new", tickets: 1},
		{name: "the result is on its way", before: "old", now: "old", ends: true, tickets: 2},
		{name: "it is still running", before: "old", now: "old", want: ErrBusy, tickets: 1},
	} {
		f := &fake{}
		f.answer = func(_ context.Context, _, route string, _ []byte) (int, []byte, error) {
			switch {
			case route == api.GetStatus:
				return ok(api.Status{Revision: 3, Match: &api.Match{ID: c.now}})
			case f.count(api.Enqueue) == 1:
				return refuse(api.Busy)
			}
			return ok(api.Status{Revision: 5, Ticket: &api.Ticket{}})
		}
		withFake(t, f, func(t *testing.T, l *arenaLobby) {
			if c.before != "" {
				f.push(api.Status{Revision: 2, Match: &api.Match{ID: c.before}})
			}
			if c.ends {
				time.AfterFunc(time.Second, func() { f.push(api.Status{Revision: 4}) })
			}
			if wantErr(t, l.watch.enqueue(t.Context(), nil), c.want); f.count(api.Enqueue) != c.tickets {
				t.Errorf("%s: %v", c.name, f.seen)
			}
		})
	}
}

func TestGettingReadyWaitsForTheLastMatchToGo(t *testing.T) {
	f := &fake{answer: func(context.Context, string, string, []byte) (int, []byte, error) { return ok(api.Status{}) }}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		f.push(api.Status{Revision: 2, Match: &api.Match{ID: "old"}})
		wantErr(t, l.SetReady(t.Context(), true), ErrBusy)
		time.AfterFunc(time.Second, func() { f.pushes <- api.Push{Status: &api.Status{Revision: 3}} })
		if wantErr(t, l.SetReady(t.Context(), true), nil); f.count(api.SetSeat) != 1 || l.Status().Match != nil {
			t.Error(f.seen, l.Status())
		}
	})
}
