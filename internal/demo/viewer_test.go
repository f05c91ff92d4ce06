//go:build !js

package demo

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/demo/web/panel"
)

func TestAViewerGetsScoresAndIsRefusedNonsense(t *testing.T) {
	all, mux := startMatches(t, options{bots: 1}), http.NewServeMux()
	all.route(mux)
	site := httptest.NewServer(mux)
	defer site.Close()
	if _, err := all.start(menu.Choice{Game: "duel", Model: sametick.Video}); err != nil {
		t.Fatal(err)
	}
	conn, _, err := websocket.Dial(t.Context(), site.URL+"/video/duel-video/viewer", nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	var board scoreboard
	for tries := patience / scorePeriod; len(board.Lines) == 0 && tries > 0; tries-- {
		if err := wsjson.Read(t.Context(), conn, &board); err != nil {
			t.Fatal(err)
		}
	}
	if len(board.Lines) != 1 || board.Lines[0].Name != callSign(0) || board.Me != 0 {
		t.Errorf("with one bot and no seat, the scoreboard is %+v", board)
	}

	for path, want := range map[string]int{
		"duel-video/" + board.Viewer: http.StatusBadRequest, "duel-video/stranger": http.StatusNotFound, "arena-video/" + board.Viewer: http.StatusNotFound,
	} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/video/"+path+"/play", strings.NewReader("no offer")))
		if w.Code != want || w.Body.Len() == 0 {
			t.Errorf("%s: want %d with a reason, and got %d %q", path, want, w.Code, w.Body)
		}
	}

	err = wsjson.Write(t.Context(), conn, panel.Link{Loss: 101})
	for tries := patience / scorePeriod; err == nil && tries > 0; tries-- {
		err = wsjson.Read(t.Context(), conn, &board)
	}
	if websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
		t.Errorf("a loss of 101%% gave %v", err)
	}
}
