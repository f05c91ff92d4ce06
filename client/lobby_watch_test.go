//go:build !js

package client

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

func TestStatusNeverGoesBack(t *testing.T) {
	f := &fake{answer: func(context.Context, string, string, []byte) (int, []byte, error) {
		return ok(api.Status{Revision: 4, Name: "answered"})
	}}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		go f.push(api.Status{Revision: 5, Name: "newest", Party: &api.Party{Members: make([]api.Member, 2)}})
		if s, err := l.Wait(t.Context(), 1); err != nil || s.Revision != 5 {
			t.Fatal(s, err)
		}
		time.Sleep(time.Second)
		wantErr(t, l.Rename(t.Context(), "answered"), nil)
		f.push(api.Status{Revision: 3, Name: "pushed"})
		time.Sleep(time.Hour)
		if s := l.Status(); s.Name != "newest" || f.count("socket") != 1 {
			t.Errorf("%+v over %d sockets", s, f.count("socket"))
		}
		if n := testing.AllocsPerRun(10, func() { _, _ = l.Status(), l.Err() }); n != 0 {
			t.Errorf("a frame allocates %v times", n)
		}
	})
}

func TestWatchBacksOffThroughAnOutageAndCatchesUp(t *testing.T) {
	var up atomic.Bool
	f := &fake{
		answer: func(context.Context, string, string, []byte) (int, []byte, error) { return 0, nil, errRefused },
		socket: func(ctx context.Context, replica string, receive func([]byte) error) error {
			if !up.Load() || replica == "a" {
				return errRefused
			}
			_ = receive(encode(api.Push{Status: &api.Status{Revision: 9}}))
			return relay(ctx, nil, receive)
		},
	}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		time.Sleep(10 * time.Minute)
		wantErr(t, l.Err(), ErrUnavailable)
		if n := f.count("socket"); n < 60 || n > 140 {
			t.Errorf("%d attempts in ten minutes", n)
		}
		up.Store(true)
		time.Sleep(2 * retry.Longest)
		if l.Err() != nil || l.Status().Revision != 9 {
			t.Error(l.Err(), l.Status())
		}
	})
}

func TestWatchLeavesAReplicaThatFallsSilentAndSparesOneThatFlaps(t *testing.T) {
	for _, flaps := range []bool{false, true} {
		f := &fake{socket: func(ctx context.Context, _ string, receive func([]byte) error) error {
			if _ = receive(encode(api.Push{Status: &api.Status{Revision: 1}})); !flaps {
				<-ctx.Done()
			}
			return errRefused
		}}
		withFake(t, f, func(t *testing.T, _ *arenaLobby) {
			time.Sleep(time.Minute)
			if a, b := f.count("a socket"), f.count("b socket"); !flaps && (a != 1 || b != 1) || flaps && a+b > 25 {
				t.Errorf("flapping %t: %d sockets to a, and %d to b", flaps, a, b)
			}
		})
	}
}

func TestWatchPollsWhereNoWebSocketGetsThrough(t *testing.T) {
	f := &fake{
		socket: func(context.Context, string, func([]byte) error) error { return errRefused },
		answer: func(ctx context.Context, _, route string, _ []byte) (int, []byte, error) {
			switch {
			case strings.HasSuffix(route, "?after=1"):
				time.Sleep(15 * time.Second)
				return ok(api.Status{Revision: 2})
			case route == api.GetStatus:
				return ok(api.Status{Revision: 1})
			}
			return hang(ctx)
		},
	}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		began := time.Now()
		if _, err := l.Wait(t.Context(), 1); err != nil || l.Err() != nil || time.Since(began) != 15*time.Second {
			t.Error(err, l.Err(), time.Since(began))
		}
	})
}

func TestWatchStopsOnceTheTokenIsRevoked(t *testing.T) {
	f := &fake{}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		f.pushes <- api.Push{Error: &api.Error{Code: api.Unauthorized}}
		_, err := l.Wait(t.Context(), 1)
		wantErr(t, err, ErrUnauthorized)
		time.Sleep(time.Hour)
		wantErr(t, l.CreateParty(t.Context()), ErrUnauthorized)
		if n := f.count(""); n != 1 {
			t.Errorf("%d requests", n)
		}
	})
}
