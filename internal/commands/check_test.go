//go:build !js

package commands

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sametick/sametick"
)

func TestCheckPassesASoundGame(t *testing.T) {
	var out bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		args := "check --game arena --json --players 2 --for 2s --seed 3 --depth 2 --tick-rate 30 --set harmless=true"
		if err := execute(t.Context(), &out, strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	})
	r := object(t, out.Bytes(), "deterministic first_difference ticks")
	if string(r["deterministic"]) != "true" || string(r["first_difference"]) != "null" || string(r["ticks"]) != "60" {
		t.Errorf("got %s", &out)
	}
}

func TestCheckReportsABugAndFails(t *testing.T) {
	type tally struct{ Calls int }
	calls := 0
	game := &sametick.Game[tally, struct{}]{Name: "leaky", Step: func(s *tally, _ *sametick.Tick[struct{}]) { calls++; s.Calls = calls }}
	output := func(args ...string) []byte {
		var out bytes.Buffer
		root := Root("leaky", "", For(game, sametick.Hooks[tally]{}))
		root.SetArgs(args)
		root.SetOut(&out)
		if err := root.Execute(); err == nil || err.Error() != "leaky is not deterministic" {
			t.Errorf("got the error %v", err)
		}
		return out.Bytes()
	}
	if text := output("check"); !bytes.Contains(text, []byte("tick 1: Calls: 2 at first, 3 after a rollback")) {
		t.Errorf("got %s", text)
	}
	r := object(t, output("check", "--json"), "deterministic first_difference hint")
	if d := object(t, r["first_difference"], "tick path text"); string(r["deterministic"]) != "false" || string(d["path"]) != `"Calls"` {
		t.Errorf("got %s", r)
	}
}

func TestCheckRefusesBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--game chess": "unknown game", "--players 0": "--players", "--depth 0": "--depth", "--depth 999": "1 to 256", "--for 0s": "--for",
		"--tick-rate 0": "--tick-rate", "--set x": "KEY=VALUE", "--set x=1": "unknown setting", "extra": "extra",
	} {
		if err := execute(t.Context(), io.Discard, strings.Fields("check "+args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", args, err)
		}
	}
}
