//go:build !js

package demo

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/tooltest"
)

func TestThePageMeetsANativePlayerThroughTheLobby(t *testing.T) {
	chromium := tooltest.Chromium(t)
	url, _ := startDemo(t, options{bots: 1, operators: map[string]string{"olga": operatorSecret}})
	b := openTab(t, chromium, url)
	const inTheOpenMatch = `$("notice").hidden && $("scores").innerText.includes("Zigzag") && $("lobby-toggle").textContent == "Lobby"`
	const markup = "<img src=x>"
	against := fmt.Sprintf(`$("notice").hidden && $("scores").rows.length == 2 && $("scores").innerText.includes(%q) && $("lobby").hidden`, markup)
	succeed := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	leave := func() {
		b.click("lobby-toggle")
		b.click("lobby-leave")
		b.await(inTheOpenMatch)
	}
	opts := client.LobbyOptions{URLs: []string{url}, Name: markup}
	pilot, err := client.OpenLobby(t.Context(), &arena.Game, opts)
	succeed(err)
	defer pilot.Close()
	fighter, err := client.OpenLobby(t.Context(), &duel.Game, opts)
	succeed(err)
	defer fighter.Close()
	b.await(inTheOpenMatch)

	b.click("lobby-toggle")
	b.click("quick-match")
	b.await(`$("lobby-toggle").textContent == "Searching…"`)
	first, err := pilot.QuickMatch(t.Context(), "arena-snapshots", client.Options{})
	succeed(err)
	defer first.Close()
	b.await(against)
	leave()
	succeed(pilot.LeaveMatch(t.Context()))

	b.click("create-room")
	b.await(`$("lobby-code").textContent`)
	succeed(pilot.JoinRoom(t.Context(), eval[string](b, `$("lobby-code").textContent`)), pilot.SetReady(t.Context(), true))
	b.await(fmt.Sprintf(`$("lobby-members").children[1]?.textContent == %q && !document.querySelector("#lobby img")`, markup+"ready"))
	b.click("lobby-ready")
	second, err := pilot.Join(t.Context(), client.Options{})
	succeed(err)
	defer second.Close()
	b.await(against)
	leave()

	b.click("room-code")
	b.write("?")
	b.click("join-room")
	b.await(`$("lobby-problem").textContent && $("lobby-code").hidden`)
	succeed(fighter.CreateRoom(t.Context(), client.RoomRules{Mode: "duel-rollback", MaxPlayers: 2}), fighter.SetReady(t.Context(), true))
	eval[string](b, `$("room-code").value = ""`)
	b.click("room-code")
	b.write(strings.ToLower(fighter.Status().Room.Code))
	b.click("join-room")
	b.await(`$("game").textContent == "duel" && drawn.YOU && $("lobby-members").children.length == 2`)
	b.click("lobby-ready")
	third, err := fighter.Join(t.Context(), client.Options{})
	succeed(err)
	defer third.Close()
	b.try("the duel of the room", func() bool {
		succeed(third.Update(time.Now()))
		return b.holds(against)
	})

	members := fighter.Status().Room.Members
	page := members[slices.IndexFunc(members, func(m client.Member) bool { return m.Name != markup })]
	t.Setenv("SAMETICK_OPERATOR_SECRET", operatorSecret)
	succeed(runCommand(t.Context(), io.Discard, "review", "ban", page.Account, "--lobby", url, "--game", "duel", "--for", "1h", "--reason", markup))
	b.await(fmt.Sprintf(`!$("lobby").hidden && /^You are banned from duel until .*: %s$/.test($("lobby-problem").textContent)`, markup))
	time.Sleep(3 * time.Second)
}
