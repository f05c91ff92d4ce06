//go:build unix

package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/server"
)

const operatorSecret = "a secret of an operator"

// refereed is a contest in which running is a foul. Its noise makes a replay of several pieces.
type refereed struct {
	Noise [1 << 13]uint64 `net:"to=host"`
	Fouls int32
}

var refereedGame = sametick.Game[refereed, move]{
	Name: "refereed",
	Step: func(s *refereed, t *sametick.Tick[move]) {
		for i, random := 0, t.Rand(0); t.Number() <= 10 && i < len(s.Noise); i++ {
			s.Noise[i] = random.Uint64()
		}
		for _, p := range t.Players() {
			if t.Input(p).Run {
				s.Fouls++
				t.Report(p, "running", "ran by the pool")
			}
			if t.Input(p).Win && t.Number() > 10 {
				t.End(sametick.Result{Player: p, Rank: 1})
			}
		}
	},
}

// thirdFoul logs the others.
func thirdFoul(s sametick.Sanction) sametick.Hooks[refereed] {
	return sametick.Hooks[refereed]{Violation: func(v sametick.Violation) sametick.Sanction {
		if v.Count == 3 {
			return s
		}
		return sametick.Sanction{}
	}}
}

func finish(t *testing.T, s *client.Session[refereed, move], in move) (err error) {
	t.Helper()
	eventually(t, "the end of the session", func() bool {
		err = s.Update(time.Now(), in)
		return err != nil
	})
	return err
}

func verify(t *testing.T, file []byte) *client.Replay[refereed, move] {
	t.Helper()
	replay, err := client.OpenReplay(&refereedGame, bytes.NewReader(file), int64(len(file)), client.ReplayOptions{})
	if err == nil {
		err = replay.Verify()
	}
	if err != nil {
		t.Fatal(err)
	}
	return replay
}

func filesIn(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*"))
	return names
}

// court is a real lobby with one server. Of a server's charges and pieces, every other answer is lost.
type court struct {
	t               *testing.T
	url, temp       string
	server          *server.Server
	enlisted        chan error
	service         atomic.Pointer[lobby.Lobby]
	cfg             lobby.Config
	charges, pieces atomic.Int64
	// deaf has the lobby take no pieces, and failures counts the errors that the server logs.
	deaf     atomic.Bool
	failures counter
}

type counter struct{ atomic.Int64 }

func (c *counter) Write(b []byte) (int, error) {
	c.Add(1)
	return len(b), nil
}

func newCourt(t *testing.T, review lobby.Review, opts server.Options[refereed]) *court {
	c := &court{t: t, temp: t.TempDir(), enlisted: make(chan error, 1), cfg: lobby.Config{
		DB: filepath.Join(t.TempDir(), "lobby.db"), Secret: fleetSecret, Log: slog.New(slog.DiscardHandler),
		Operators: map[string]string{"olga": operatorSecret}, Review: review,
	}}
	c.restart()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		route := r.Method + " " + r.URL.Path
		if route == api.PostReplay && c.deaf.Load() {
			panic(http.ErrAbortHandler)
		}
		if route == api.PostCharges && c.charges.Add(1)%2 == 1 || route == api.PostReplay && c.pieces.Add(1)%2 == 1 {
			c.service.Load().ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		c.service.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		c.service.Load().Close()
		web.Close()
	})
	c.url, c.server = web.URL, listen(t, server.Config{Logger: slog.New(slog.NewTextHandler(&c.failures, &slog.HandlerOptions{Level: slog.LevelError}))})
	go func() {
		c.enlisted <- server.Enlist(context.Background(), c.server, &refereedGame, server.Fleet{Lobby: []string{web.URL}, Secret: fleetSecret, TempDir: c.temp},
			func(server.Order) (server.Options[refereed], error) { return opts, nil })
	}()
	return c
}

func (c *court) restart() {
	if old := c.service.Load(); old != nil {
		old.Close()
	}
	service, err := lobby.New(c.t.Context(), c.cfg)
	if err != nil {
		c.t.Fatal(err)
	}
	c.service.Store(service)
}

func (c *court) drain() {
	if err := errors.Join(c.server.Drain(c.t.Context()), <-c.enlisted); err != nil {
		c.t.Fatal(err)
	}
}

func (c *court) fetch(token, route, body string) []byte {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequest(method, c.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.t.Fatal(err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		c.t.Fatalf("%s: %v, %s", route, err, data)
	}
	return data
}

func askCourt[T any](c *court, token, route, body string) (answer T) {
	c.t.Helper()
	if err := json.Unmarshal(c.fetch(token, route, body), &answer); err != nil {
		c.t.Fatal(err)
	}
	return answer
}

// reviewer returns the token of a new one, and the cases that they see.
func (c *court) reviewer() (string, []api.Case) {
	s := askCourt[api.Session](c, "", api.CreateGuest, `{}`)
	c.fetch(operatorSecret, api.GrantReviewer, `{"game":"refereed","account":"`+s.Status.Account+`"}`)
	return s.Token, askCourt[api.Cases](c, s.Token, api.ListCases+"?game=refereed", "").Cases
}

func (c *court) match() (visits [2]*client.Lobby[refereed, move], players [2]*client.Session[refereed, move]) {
	var errs [2]error
	var queued sync.WaitGroup
	for i, name := range []string{"Cheat", "Honest"} {
		if visits[i], errs[i] = client.OpenLobby(c.t.Context(), &refereedGame, client.LobbyOptions{URLs: []string{c.url}, Name: name}); errs[i] == nil {
			c.t.Cleanup(visits[i].Close)
			queued.Go(func() { players[i], errs[i] = visits[i].QuickMatch(c.t.Context(), "1v1", client.Options{}) })
		}
	}
	if queued.Wait(); errors.Join(errs[:]...) != nil {
		c.t.Fatal(errs)
	}
	c.t.Cleanup(players[0].Close)
	c.t.Cleanup(players[1].Close)
	return visits, players
}

func TestAPolicysBanReachesTheLobbyAndTheReplayComesBackWhole(t *testing.T) {
	t.Parallel()
	var record bytes.Buffer
	c := newCourt(t, lobby.Review{}, server.Options[refereed]{Record: &record, Hooks: thirdFoul(sametick.Sanction{Review: true, Ban: sametick.Forever})})
	visits, players := c.match()
	c.restart()
	if err := finish(t, players[0], move{Run: true}); !errors.Is(err, client.ErrBanned) {
		t.Fatalf("the cheat's session ended with %v", err)
	}
	eventually(t, "a second try of the charges", func() bool { _ = players[1].Update(time.Now(), move{}); return c.charges.Load() > 1 })
	if _, err := visits[0].QuickMatch(t.Context(), "1v1", client.Options{}); err == nil || !strings.Contains(err.Error(), `banned from "refereed" for good`) {
		t.Errorf("while the match ran on, the cheat's ticket got %v", err)
	}
	_ = finish(t, players[1], move{Win: true})
	eventually(t, "a part of the replay", func() bool { return c.pieces.Load() > 2 })
	c.restart()
	c.drain()
	token, cases := c.reviewer()
	if bans := askCourt[api.Bans](c, operatorSecret, api.ListBans, "").Bans; len(bans) != 1 || len(cases) != 1 || bans[0].Case != cases[0].ID || cases[0].Name != "Cheat" {
		t.Fatalf("the bans are %+v, and the cases %+v", bans, cases)
	}
	if got := askCourt[api.Case](c, token, api.GetCase+"?id="+cases[0].ID, ""); len(got.Violations) < 3 || got.Violations[0].Count != 1 || !got.Violations[2].Review {
		t.Errorf("the case is %+v", got)
	}
	file := c.fetch(token, api.GetReplay+"?id="+cases[0].ID, "")
	if len(file) < 2*api.PieceSize || !bytes.Equal(file, record.Bytes()) || verify(t, file).Truncated() || filesIn(c.temp) != nil {
		t.Errorf("%d bytes came back of %d, and the server has %v", len(file), record.Len(), filesIn(c.temp))
	}
}

func TestAnUnflaggedMatchLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := newCourt(t, lobby.Review{}, server.Options[refereed]{KeepFlagged: dir})
	_, players := c.match()
	recording := filesIn(dir)
	_, _ = finish(t, players[0], move{Run: true, Win: true}), finish(t, players[1], move{})
	c.drain()
	if _, cases := c.reviewer(); len(recording) != 1 || filesIn(dir) != nil || filesIn(c.temp) != nil || len(cases) != 0 || c.charges.Load()+c.pieces.Load() != 0 {
		t.Errorf("it was recorded to %v, and left %v, %v and %+v", recording, filesIn(dir), filesIn(c.temp), cases)
	}
}

// flag plays a match that is flagged, and returns a reviewer's token and its case.
func (c *court) flag() (string, api.Case) {
	_, players := c.match()
	_ = finish(c.t, players[0], move{Run: true})
	_ = finish(c.t, players[1], move{Win: true})
	c.drain()
	token, cases := c.reviewer()
	if len(cases) != 1 {
		c.t.Fatalf("the cases are %+v", cases)
	}
	return token, cases[0]
}

func TestAReplayIsCutAtTheLobbysLimitAndRecordIsNot(t *testing.T) {
	t.Parallel()
	var record bytes.Buffer
	c := newCourt(t, lobby.Review{MaxReplay: 100_000}, server.Options[refereed]{Record: &record, Hooks: thirdFoul(sametick.Sanction{Review: true, Kick: true})})
	token, got := c.flag()
	file := c.fetch(token, api.GetReplay+"?id="+got.ID, "")
	if !bytes.Equal(file, record.Bytes()[:100_000]) || !strings.Contains(got.Replay.Notice, "cut off") || !verify(t, file).Truncated() || verify(t, record.Bytes()).Truncated() {
		t.Errorf("%d bytes came back as %+v", len(file), got.Replay)
	}
	if c.failures.Load() != 0 {
		t.Error("reaching the limit was logged as an error")
	}
}

func TestEnlistFailsIfItMustStopWithAReplayUnsent(t *testing.T) {
	t.Parallel()
	c := newCourt(t, lobby.Review{}, server.Options[refereed]{Hooks: thirdFoul(sametick.Sanction{Review: true, Kick: true})})
	c.deaf.Store(true)
	_, players := c.match()
	_, _ = finish(t, players[0], move{Run: true}), finish(t, players[1], move{Win: true})
	c.server.Close()
	if err := <-c.enlisted; err == nil || !strings.Contains(err.Error(), "replays of 1") {
		t.Errorf("Enlist returned %v", err)
	}
}

func TestACaseOutlivesAServerThatCannotRecord(t *testing.T) {
	t.Parallel()
	c := newCourt(t, lobby.Review{}, server.Options[refereed]{KeepFlagged: os.DevNull + "/nowhere", Hooks: thirdFoul(sametick.Sanction{Review: true, Kick: true})})
	if _, got := c.flag(); got.Replay.State != api.ReplayMissing || got.Kinds[0] != "running" || metric(t, c.server.Addr(), `flagged_replays_total{outcome="lost"}`) != 1 {
		t.Errorf("the case is %+v", got)
	}
}

func TestKeepFlaggedNeedsNoLobbyAndOutlivesRecord(t *testing.T) {
	t.Parallel()
	s, dir := listen(t, server.Config{}), filepath.Join(t.TempDir(), "flagged")
	if _, err := server.Host(s, &refereedGame, server.Options[refereed]{KeepFlagged: os.DevNull + "/nowhere"}); err == nil {
		t.Error("a directory that cannot be made was taken")
	}
	reader, broken := io.Pipe()
	_ = reader.Close()
	for name, in := range map[string]move{"fair": {Win: true}, "foul": {Run: true}} {
		m := host(t, s, &refereedGame, server.Options[refereed]{Name: name, Record: broken, KeepFlagged: dir, Hooks: thirdFoul(sametick.Sanction{Review: true, Kick: true})})
		player, err := client.Join(t.Context(), &refereedGame, m.Invite(), client.Options{})
		if err != nil {
			t.Fatal(err)
		}
		_ = finish(t, player, in)
		player.Close()
		if m.Stop(); !errors.Is(m.Wait(), server.ErrRecording) {
			t.Errorf("with a broken Record, Wait returned %v", m.Wait())
		}
	}
	kept := filesIn(dir)
	if len(kept) != 1 || !strings.Contains(filepath.Base(kept[0]), "-foul-") || filepath.Ext(kept[0]) != ".replay" {
		t.Fatalf("the directory has %v", kept)
	}
	if file, _ := os.ReadFile(kept[0]); verify(t, file).Truncated() {
		t.Error("it is cut off")
	}
}

func TestThoseWhomAnOperatorBansFromAMatchOrAQueueGetErrBanned(t *testing.T) {
	t.Parallel()
	c := newCourt(t, lobby.Review{}, server.Options[refereed]{})
	ban := func(visit *client.Lobby[refereed, move]) {
		c.fetch(operatorSecret, api.AddBan, `{"account":"`+visit.Status().Account+`","game":"refereed","seconds":60,"reason":"abuse"}`)
	}
	visits, players := c.match()
	ban(visits[0])
	if err := finish(t, players[0], move{}); !errors.Is(err, client.ErrBanned) {
		t.Errorf("the session ended with %v", err)
	}
	_ = finish(t, players[1], move{Win: true})
	queued := make(chan error, 1)
	go func() {
		_, err := visits[1].QuickMatch(t.Context(), "1v1", client.Options{})
		queued <- err
	}()
	eventually(t, "a ticket", func() bool { return visits[1].Status().Ticket != nil })
	ban(visits[1])
	err := <-queued
	if refusal, _ := errors.AsType[*client.LobbyError](err); !errors.Is(err, client.ErrBanned) || refusal.Ban.Reason != "abuse" {
		t.Errorf("the wait ended with %v", err)
	}
	c.drain()
}
