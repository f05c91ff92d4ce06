//go:build !js

package demo

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/server"
)

const (
	operatorSecret = "an operator's long secret"
	suspectName    = "<img src=x onerror=alert(1)>"
	evidence       = `<b>"too" good</b>`
)

type arenaLobby = client.Lobby[arena.State, arena.Input]

// trial is a real lobby and server, on which a match has been flagged.
type trial struct {
	*testing.T
	url     string
	suspect *arenaLobby
}

func (r trial) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

var hidingPlace = fixed.Vec2{X: fixed.One, Y: fixed.One}

// flaggedArena lasts two seconds, and parks its ships on either side of a wall.
func flaggedArena() *sametick.Game[arena.State, arena.Input] {
	game := arena.Game
	var began uint64
	game.Step = func(s *arena.State, t *sametick.Tick[arena.Input]) {
		arena.Game.Step(s, t)
		if !t.Decides(sametick.Entity{}) || s.Ships.Len() < 2 && began == 0 {
			return
		}
		if began == 0 {
			began = t.Number()
		}
		for id, pilot := range s.Pilots.All() {
			p := s.Pilots.Owner(id)
			_, ship := s.Ships.OwnedBy(p)
			if ship.Pos, ship.Shielded = s.Walls[0].Min.Sub(hidingPlace), false; pilot.Name == suspectName {
				ship.Pos = s.Walls[0].Max.Add(hidingPlace)
				if t.Number() == began+60 {
					t.Report(p, "aim", evidence)
				}
			} else if t.Number() == began+30 {
				t.Report(p, "chatter", "this is only logged")
			}
		}
		if t.Number() == began+120 {
			t.End()
		}
	}
	return &game
}

func newTrial(t *testing.T) trial {
	const fleetSecret = "the fleet's long secret"
	r, quiet, game := trial{T: t}, slog.New(slog.DiscardHandler), flaggedArena()
	l, err := lobby.New(context.WithoutCancel(t.Context()), lobby.Config{
		DB: filepath.Join(t.TempDir(), "lobby.db"), Secret: fleetSecret, Log: quiet,
		Operators: map[string]string{"olga": operatorSecret}, Review: lobby.Review{Quorum: 2},
	})
	r.must(err)
	t.Cleanup(l.Close)
	web := httptest.NewServer(l)
	t.Cleanup(web.Close)
	t.Cleanup(l.Interrupt)
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Logger: quiet})
	r.must(err)
	t.Cleanup(func() { s.Close() })
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		_ = server.Enlist(t.Context(), s, game, server.Fleet{Lobby: []string{web.URL}, Secret: fleetSecret}, func(server.Order) (server.Options[arena.State], error) {
			flag := func(v sametick.Violation) sametick.Sanction { return sametick.Sanction{Review: v.Kind == "aim"} }
			return server.Options[arena.State]{Hooks: sametick.Hooks[arena.State]{Violation: flag}}, nil
		})
	})
	r.url = web.URL
	r.suspect = r.guest(suspectName)
	for _, player := range []*arenaLobby{r.suspect, r.guest("Victim")} {
		running.Go(func() {
			session, err := player.QuickMatch(t.Context(), "1v1", client.Options{})
			for ; errors.Is(err, client.ErrWrongVersion) || errors.Is(err, client.ErrUnavailable); time.Sleep(20 * time.Millisecond) { // until the server is there
				session, err = player.QuickMatch(t.Context(), "1v1", client.Options{})
			}
			for ; err == nil && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
				err = session.Update(time.Now(), arena.Input{})
			}
			if !errors.Is(err, client.ErrEnded) {
				t.Error(err)
			}
		})
	}
	t.Setenv("SAMETICK_LOBBY", r.url)
	t.Setenv("SAMETICK_OPERATOR_SECRET", operatorSecret)
	return r
}

func (r trial) guest(name string) *arenaLobby {
	l, err := client.OpenLobby(r.Context(), &arena.Game, client.LobbyOptions{URLs: []string{r.url}, Name: name})
	r.must(err)
	r.Cleanup(l.Close)
	return l
}

func runCommand(ctx context.Context, out io.Writer, args ...string) error {
	root := commands.Root("sametick", "", commands.For(&arena.Game, sametick.Hooks[arena.State]{}))
	review, _, _ := root.Find([]string{"review"})
	review.AddCommand(WatchCommand())
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(io.Discard)
	return root.ExecuteContext(ctx)
}

// says runs a command, whose output or error must have a text.
func (r trial) says(want string, args ...string) []byte {
	r.Helper()
	var out bytes.Buffer
	if err := runCommand(r.Context(), &out, args...); err != nil {
		out.WriteString("error: " + err.Error())
	}
	if !strings.Contains(out.String(), want) {
		r.Fatalf("%q lacks %q:\n%s", args, want, &out)
	}
	return out.Bytes()
}

func TestFlaggedMatchIsWatchedJudgedAndItsBanLifted(t *testing.T) {
	r := newTrial(t)
	first, second := r.guest("Rita"), r.guest("Rob")
	t.Setenv("SAMETICK_TOKEN", first.Token())
	r.says("error: ", "review", "list")
	r.says("Rita", "review", "grant", first.Status().Account)
	r.says("Rob", "review", "grant", second.Status().Account)
	r.must(second.SetPassword(t.Context(), "rob", "correct horse battery", ""))
	var cases []client.Case
	for deadline := time.Now().Add(patience); len(cases) == 0 || cases[0].ReplayBytes == 0; time.Sleep(100 * time.Millisecond) {
		var err error
		if cases, err = first.Cases(t.Context(), client.CaseFilter{}); err != nil || t.Failed() || time.Now().After(deadline) {
			t.Fatalf("no case came: %+v, %v", cases, err)
		}
	}
	id, file := cases[0].ID, filepath.Join(t.TempDir(), "a case.replay")
	r.says(suspectName, "review", "list")
	r.says("aim (review): "+evidence, "review", "show", id)
	r.says("error: ", "review", "fetch", "nonesuch", file)
	r.says(`"bytes"`, "review", "fetch", id, file, "--json")
	r.says("exists", "review", "fetch", id, file)
	if left, _ := os.ReadDir(filepath.Dir(file)); len(left) != 1 {
		t.Errorf("fetching left %v", left)
	}
	r.says("aim (review): "+evidence, "replay", file)
	r.says("is no vote", "review", "vote", id, "maybe")
	r.says(`"vote": "guilty"`, "review", "vote", id, "guilty", "--json")
	r.says(`"cases": []`, "review", "list", "--json")

	t.Run("in a browser", func(t *testing.T) { watchAndVote(t, file) })
	t.Setenv("SAMETICK_PASSWORD", "correct horse battery")
	r.says(`"verdict": "guilty"`, "review", "vote", id, "guilty", "--username", "rob", "--json") // the same again, if there was a browser

	var bans api.Bans
	r.must(json.Unmarshal(r.says(id, "review", "bans", "--json"), &bans))
	status := r.suspect.Status()
	for ; len(status.Bans) == 0; status = r.suspect.Status() {
		_, err := r.suspect.Wait(t.Context(), status.Revision)
		r.must(err)
	}
	err := r.suspect.Enqueue(t.Context(), "1v1")
	if refusal, _ := errors.AsType[*client.LobbyError](err); !errors.Is(err, client.ErrBanned) || *refusal.Ban != status.Bans[0] || refusal.Ban.ID != bans.Bans[0].ID || refusal.Ban.Until.IsZero() {
		t.Fatalf("the suspect got %v, and has %+v", err, status.Bans)
	}
	r.says("lifted", "review", "lift", bans.Bans[0].ID, "--reason", "an appeal")
	r.must(r.suspect.Enqueue(t.Context(), "1v1"))
	r.says("either --for", "review", "ban", status.Account, "--reason", "why")
	r.says("never", "review", "ban", status.Account, "--forever", "--every-game", "--reason", "why")
	r.says("Rob", "review", "revoke", first.Status().Account)
	if _, err := first.Cases(t.Context(), client.CaseFilter{All: true}); !errors.Is(err, client.ErrForbidden) {
		t.Errorf("a former reviewer got %v", err)
	}
}

func watchAndVote(t *testing.T, file string) {
	chromium := tooltest.Chromium(t)
	stdout, writer := io.Pipe()
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		writer.CloseWithError(runCommand(t.Context(), writer, "review", "watch", "--addr", "127.0.0.1:0"))
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	b := openTab(t, chromium, strings.TrimSpace(strings.TrimPrefix(line, "review at ")))
	b.await(`!$("login").hidden`)
	eval[string](b, `$("speed").value = "0.1"`)
	watchFile(b, file)
	b.click("username")
	b.write("rob")
	b.click("secret")
	b.write("correct horse battery")
	b.click("enter")
	b.await(`$("cases").children.length == 1`)
	b.click("cases")
	b.await(`!$("vote").hidden && !$("controls").inert && $("play").textContent == "Pause"`)
	b.await(`$("timeline").value > 1`)
	b.click("play")
	at := b.within("timeline", 0.8)
	b.do(chromedp.MouseClickXY(at.X, at.Y))
	b.await(`$("play").textContent == "Play" && Math.abs($("timeline").value / $("timeline").max - 0.8) < 0.05 && drawn.HULL && !drawn.Victim`)
	b.click("own-view")
	b.await(`drawn.Victim`)
	tick := eval[int](b, `$("timeline").valueAsNumber`)
	b.click("back")
	b.await(fmt.Sprintf(`$("position").textContent.endsWith("tick %d")`, tick-1))
	b.do(chromedp.Click("#violations button"))
	b.await(fmt.Sprintf(`$("timeline").value < %d && $("play").textContent == "Pause"`, tick-1))
	b.click("guilty")
	b.click("cast")
	b.await(`$("outcome").textContent == "You voted guilty. The verdict is guilty." && !$("no-cases").hidden`)
	if text := eval[string](b, `$("case").innerText`); !strings.Contains(text, suspectName) || !strings.Contains(text, evidence) || b.consoleErrors() != "" {
		t.Errorf("the case reads %q, and the console %q", text, b.consoleErrors())
	}
}

// watchFile needs no login.
func watchFile(b *tab, file string) {
	b.do(chromedp.SetUploadFiles("#file", []string{file}))
	b.await(`$("timeline").value > 1 && $("vote").hidden && $("suspect").textContent == "a case.replay"`)
	if text := eval[string](b, `$("violations").innerText`); !strings.Contains(text, suspectName) || !strings.Contains(text, evidence) {
		b.t.Errorf("the file's violations read %q", text)
	}
	// The view is that of the player who was flagged, and not of the first with a violation.
	at := b.within("timeline", 0.8)
	b.click("play")
	b.do(chromedp.MouseClickXY(at.X, at.Y))
	b.await(`$("timeline").value / $("timeline").max > 0.75 && drawn.HULL && !drawn.Victim`)
	other := filepath.Join(b.t.TempDir(), "other.replay")
	if err := os.WriteFile(other, []byte("something else altogether"), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.SetUploadFiles("#file", []string{other}))
	b.await(fmt.Sprintf(`$("controls").inert && $("notice-detail").textContent.includes(%q)`, client.ErrNotReplay))
}
