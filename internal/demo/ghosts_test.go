//go:build !js

package demo

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/arena/scene"
	"github.com/sametick/sametick/internal/display/draw"
)

// watch opens a viewer of g, and returns it with the status of the handshake.
func watch(t *testing.T, g *ghosts, header http.Header) (*websocket.Conn, int) {
	server := httptest.NewServer(g)
	t.Cleanup(server.Close)
	t.Cleanup(g.close)
	conn, response, err := websocket.Dial(t.Context(), server.URL, &websocket.DialOptions{HTTPHeader: header}) //nolint:bodyclose // Dial does
	if response == nil {
		t.Fatal(err)
	}
	if conn != nil {
		t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, response.StatusCode
}

func TestSlowViewerSkipsToTheNewestGhosts(t *testing.T) {
	g := newGhosts(1)
	conn, _ := watch(t, g, nil)
	var host arena.State
	ship := host.Ships.Get(host.Ships.Spawn(7, arena.Ship{Health: 1}))
	host.Ships.Spawn(8, arena.Ship{}) // dead
	const ticks = 100_000
	for tick := range ticks + 1 {
		ship.Pos = fixed.V(tick, 3)
		g.publish(&host, uint64(tick))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for want := (scene.Ghost{Player: 7, At: draw.Point{X: ticks, Y: 3}}); ; {
		_, frame, err := conn.Read(ctx)
		got := scene.DecodeGhosts(nil, frame)
		if err != nil || len(got) != 1 {
			t.Fatal(got, err)
		}
		if got[0] == want {
			return
		}
	}
}

func TestViewersOfGhostsAreBounded(t *testing.T) {
	g := newGhosts(1)
	first, _ := watch(t, g, nil)
	if _, status := watch(t, g, nil); status != http.StatusServiceUnavailable {
		t.Fatalf("one viewer too many got %d", status)
	}
	_ = first.CloseNow()
	for range 600 {
		if conn, _ := watch(t, g, nil); conn != nil {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Error("a viewer that left kept its place")
}

func TestOtherSitesCannotWatchGhosts(t *testing.T) {
	if _, status := watch(t, newGhosts(1), http.Header{"Origin": {"http://other.invalid"}}); status != http.StatusForbidden {
		t.Errorf("got %d", status)
	}
}
