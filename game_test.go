package sametick_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

type (
	entity = sametick.Entity
	player = sametick.Player
	tick   = sametick.Tick[input]
)

type input struct {
	Move fixed.Num `net:"precision=0.25,min=-1,max=1"`
	Aim  fixed.Num `net:"precision=0.002,angle"`
	Fire bool      `net:"press"`
}

type unit struct {
	Health int
	Friend entity
	Name   string   `net:"max=8"`
	Bag    []entity `net:"max=4"`
}

type say struct {
	Text   string `net:"max=8"`
	Volume uint8  `net:"max=10"`
}

type world struct {
	Walls  []uint8 `net:"const,max=4"`
	Hard   bool    `net:"const"`
	Round  int
	Leader entity
	Units  sametick.Table[unit] `net:"rewind"`
	Flags  sametick.Table[struct{}]
	News   sametick.Events[unit]
	Chat   sametick.Commands[say]
}

func gameOf[S any]() *sametick.Game[S, input] {
	return &sametick.Game[S, input]{Name: "test", Step: func(*S, *tick) {}}
}

// script is a Sim whose Step is given anew for each tick.
type script struct {
	*sametick.Sim[world, input]
	t    *testing.T
	next func(*world, *tick)
}

func newScript(t *testing.T, seed uint64) *script {
	t.Helper()
	sc, game := &script{t: t}, gameOf[world]()
	game.Setup = func(s *world, _ *sametick.Setup) error {
		s.Walls, s.Hard = []uint8{1, 2}, true
		return nil
	}
	game.Step = func(s *world, t *tick) { sc.next(s, t) }
	var err error
	sc.Sim, err = sametick.NewSim(game, sametick.SimOptions{Seed: seed})
	must(t, err)
	return sc
}

func (sc *script) try(step func(*world, *tick)) error {
	sc.next = step
	return sc.Step()
}

func (sc *script) run(step func(*world, *tick)) {
	sc.t.Helper()
	must(sc.t, sc.try(step))
}

func idle(*world, *tick) {}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestValidateNamesWhatIsWrong(t *testing.T) {
	type game = sametick.Game[world, input]
	for want, g := range map[string]game{
		"no Name":       {Step: idle},
		"no Step":       {Name: "x"},
		"shorten them":  {Name: "x", Version: strings.Repeat("1", 65), Step: idle},
		"use 1 to 1000": {Name: "x", TickRate: -1, Step: idle},
	} {
		wantError(t, g.Validate(), want)
	}
	_, err := sametick.NewSim(gameOf[struct{ Scores map[int]int }](), sametick.SimOptions{})
	wantError(t, err, "State.Scores: a map")
}

func TestRulesLinkNoNetworking(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./fixed").Output()
	if must(t, err); !strings.Contains(string(out), "/internal/state\n") {
		t.Fatalf("go list gave %q", out)
	}
	for path := range strings.FieldsSeq(string(out)) {
		if strings.Contains("/"+path+"/", "/net/") || strings.Contains(path, "/internal/transport") {
			t.Errorf("the rules link %s", path)
		}
	}
}

func TestTechniquesSurviveText(t *testing.T) {
	for want := range sametick.AdaptRate << 1 {
		got := sametick.Rewind
		if err := got.UnmarshalText([]byte(want.String())); err != nil || got != want {
			t.Fatalf("%q gave %q and the error %v", want, got, err)
		}
	}
	var set sametick.Techniques
	if must(t, set.UnmarshalText([]byte("all"))); set != sametick.AdaptRate<<1-1 {
		t.Errorf("all is %q", set)
	}
	must(t, set.UnmarshalText([]byte(" Delta, predict,")))
	wantError(t, set.UnmarshalText([]byte("smooth,guess")), `"guess"`, "reconcile")
	if set != sametick.Predict|sametick.SendDeltas || set.String() != "predict,delta" {
		t.Errorf("got %q", set)
	}
}

func TestEveryLeaveReasonHasText(t *testing.T) {
	for reason, want := range map[sametick.LeaveReason]string{0: "reason 0", sametick.TimedOut: "timed out", 10: "reason 10"} {
		if reason.String() != want {
			t.Errorf("got %q, want %q", reason, want)
		}
	}
}
