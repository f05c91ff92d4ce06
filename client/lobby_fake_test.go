//go:build !js

package client

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/lobby/api"
)

var errRefused = errors.New("connection refused")

// fake is a carrier for tests in virtual time. Its replicas are http://a and http://b.
type fake struct {
	// answer gets a route, such as "PUT /v1/ticket", and the replica's letter.
	answer func(ctx context.Context, replica, route string, body []byte) (int, []byte, error)
	probe  func(ctx context.Context, url string) error
	// socket, if set, runs in place of a WebSocket that passes pushes on.
	socket func(ctx context.Context, replica string, receive func([]byte) error) error
	pushes chan api.Push

	mu   sync.Mutex
	seen []string
}

func (f *fake) note(what string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen = append(f.seen, what)
}

// count is of the requests so far that hold part, as in "a PUT /v1/ticket" or "b socket".
func (f *fake) count(part string) (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, what := range f.seen {
		if strings.Contains(what, part) {
			n++
		}
	}
	return n
}

func (f *fake) fetch(ctx context.Context, r request) (int, []byte, error) {
	replica, path, _ := strings.Cut(strings.TrimPrefix(r.url, "http://"), "/")
	if ctx.Err() != nil {
		return 0, nil, ctx.Err()
	}
	f.note(replica + " " + r.method + " /" + path)
	if strings.HasPrefix(path, "v1/regions") && f.probe == nil {
		return ok(api.Regions{})
	}
	return f.answer(ctx, replica, r.method+" /"+path, r.body)
}

func (f *fake) touch(ctx context.Context, url string) error { return f.probe(ctx, url) }

func (f *fake) listen(ctx context.Context, url string, _ []byte, receive func([]byte) error) error {
	replica := strings.TrimSuffix(strings.TrimPrefix(url, "ws://"), "/v1/watch")
	f.note(replica + " socket")
	if f.socket != nil {
		return f.socket(ctx, replica, receive)
	}
	return relay(ctx, f.pushes, receive)
}

// relay is a healthy WebSocket.
func relay(ctx context.Context, pushes <-chan api.Push, receive func([]byte) error) error {
	for push := (api.Push{Status: &api.Status{Revision: 1}}); ; {
		if err := receive(encode(push)); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case push = <-pushes:
		case <-time.After(api.PollSeconds * time.Second):
			push = api.Push{}
		}
	}
}

func (f *fake) close() {}

func (f *fake) push(status api.Status) {
	f.pushes <- api.Push{Status: &status}
	synctest.Wait()
}

func ok[T any](answer T) (int, []byte, error) { return 200, encode(answer), nil }

func refuse(code string) (int, []byte, error) {
	return 400, encode(api.Error{Code: code, Message: "because"}), nil
}

func hang(ctx context.Context) (int, []byte, error) {
	<-ctx.Done()
	return 0, nil, ctx.Err()
}

type arenaLobby = Lobby[arena.State, arena.Input]

// withFake runs a test in virtual time, logged in at revision 1.
func withFake(t *testing.T, f *fake, test func(t *testing.T, l *arenaLobby)) {
	synctest.Test(t, func(t *testing.T) {
		r, err := newReplicas([]string{"http://a", "http://b/"})
		if err != nil {
			t.Fatal(err)
		}
		f.pushes, r.carrier = make(chan api.Push), f
		l := &arenaLobby{game: &arena.Game, replicas: r, watch: startWatch(r, api.Status{Revision: 1})}
		defer l.Close()
		synctest.Wait()
		test(t, l)
	})
}

func wantErr(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}
