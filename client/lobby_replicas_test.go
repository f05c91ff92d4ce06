//go:build !js

package client

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/lobby/api"
)

func TestARequestMovesToTheNextReplicaAndStaysThere(t *testing.T) {
	for name, fail := range map[string]func(context.Context) (int, []byte, error){
		"refused": func(context.Context) (int, []byte, error) { return 0, nil, errRefused },
		"503":     func(context.Context) (int, []byte, error) { return refuse(api.Unavailable) },
		"proxy":   func(context.Context) (int, []byte, error) { return 502, []byte("<html>"), nil },
		"hung":    hang,
	} {
		f := &fake{answer: func(ctx context.Context, replica, _ string, _ []byte) (int, []byte, error) {
			if replica == "a" {
				return fail(ctx)
			}
			return ok(api.Status{Revision: 2, Name: "Ace"})
		}}
		withFake(t, f, func(t *testing.T, l *arenaLobby) {
			wantErr(t, l.Rename(t.Context(), "Ace"), nil)
			wantErr(t, l.Rename(t.Context(), "Ace"), nil)
			if a, b := f.count("a PUT"), f.count("b PUT"); a != 1 || b != 2 || l.Status().Name != "Ace" {
				t.Errorf("%s: %d requests to a, %d to b, and %+v", name, a, b, l.Status())
			}
		})
	}
}

func TestRetriesAreBoundedInNumberAndInTime(t *testing.T) {
	for _, hung := range []bool{false, true} {
		f := &fake{answer: func(ctx context.Context, _, _ string, _ []byte) (int, []byte, error) {
			if hung {
				return hang(ctx)
			}
			return 0, nil, errRefused
		}}
		withFake(t, f, func(t *testing.T, l *arenaLobby) {
			began := time.Now()
			err := l.LeaveRoom(t.Context())
			wantErr(t, err, ErrUnavailable)
			if n, took := f.count("DELETE"), time.Since(began); n < 4 || n > 8 || took > 20*time.Second || errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%d attempts in %v: %v", n, took, err)
			}
		})
	}
}

func TestRefusalsMatchTheirErrorsAndAreNotRetried(t *testing.T) {
	for code, want := range map[string]error{
		api.Malformed: ErrInvalid, api.Unauthorized: ErrUnauthorized, api.Forbidden: ErrForbidden, api.NotFound: ErrNotFound,
		api.BadMethod: ErrProtocol, api.Taken: ErrTaken, api.Full: ErrFull, api.Busy: ErrBusy, api.WrongVersion: ErrWrongVersion,
		api.TooLarge: ErrTooLarge, api.RateLimited: ErrRateLimited, "newer": nil,
	} {
		f := &fake{answer: func(context.Context, string, string, []byte) (int, []byte, error) {
			return 400, encode(api.Error{Code: code, Message: "100%s", RetryAfter: 3}), nil
		}}
		withFake(t, f, func(t *testing.T, l *arenaLobby) {
			e, is := errors.AsType[*LobbyError](l.JoinRoom(t.Context(), "x"))
			if !is || !errors.Is(e.Unwrap(), want) || e.Error() != "100%s" || e.RetryAfter != 3*time.Second || f.count("POST") != 1 {
				t.Errorf("%s: %+v after %d attempts", code, e, f.count("POST"))
			}
		})
	}
}

func TestWhatIsNotALobbyIsAProtocolError(t *testing.T) {
	for status, body := range map[int]string{200: "<html>", 201: `{"revision":"x"}`, 302: "", 404: "not here"} {
		f := &fake{answer: func(context.Context, string, string, []byte) (int, []byte, error) { return status, []byte(body), nil }}
		withFake(t, f, func(t *testing.T, l *arenaLobby) { wantErr(t, l.CreateParty(t.Context()), ErrProtocol) })
	}
}

func TestACallEndsWithItsContextOrWithClose(t *testing.T) {
	f := &fake{answer: func(ctx context.Context, _, _ string, _ []byte) (int, []byte, error) { return hang(ctx) }}
	withFake(t, f, func(t *testing.T, l *arenaLobby) {
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantErr(t, l.LeaveParty(ctx), context.DeadlineExceeded)
		wantErr(t, l.Rename(t.Context(), strings.Repeat("x", api.MaxBody)), ErrTooLarge)
		time.AfterFunc(time.Second, l.Close)
		wantErr(t, l.LeaveParty(t.Context()), ErrClosed)
		wantErr(t, l.LeaveParty(t.Context()), ErrClosed)
		_, err := l.Wait(t.Context(), 1)
		wantErr(t, err, ErrClosed)
		if took := time.Since(began); took != 2*time.Second || f.count("a DELETE") != 2 || f.count("b ") != 0 {
			t.Errorf("%v for %v", took, f.seen)
		}
	})
}

func TestBadLobbyOptionsAreRefusedBeforeAnyRequest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	here := []string{"http://127.0.0.1"}
	for _, opts := range []LobbyOptions{
		{}, {URLs: []string{"127.0.0.1:80"}}, {URLs: []string{"ws://127.0.0.1"}}, {URLs: []string{"http://"}},
		{URLs: []string{"http://127.0.0.1?"}}, {URLs: []string{"http://me:pw@127.0.0.1"}},
		{URLs: here, Token: "t", Username: "u"}, {URLs: here, Token: "t", Backend: "b"}, {URLs: here, Password: "p", Backend: "b"},
	} {
		if _, err := OpenLobby(ctx, &arena.Game, opts); !errors.Is(err, ErrInvalid) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
	_, err := OpenLobby(ctx, &arena.Game, LobbyOptions{URLs: here, Token: "a\nb"})
	wantErr(t, err, ErrUnauthorized)
}
