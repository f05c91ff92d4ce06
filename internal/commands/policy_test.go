//go:build !js

package commands

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
)

func TestTheLastRuleThatAppliesCounts(t *testing.T) {
	var p policy
	for _, text := range []string{"all=kick", "speed=log", " speed : 3 = Ban:72h", "gold=ban", "outlier:2=kick", "outlier:9=log"} {
		if err := p.Set(text); err != nil {
			t.Fatal(err)
		}
	}
	review := sametick.Sanction{Review: true}
	for v, want := range map[sametick.Violation]sametick.Sanction{
		{Kind: "movement", Count: 1}:                  {Kick: true},
		{Kind: "speed", Count: 2}:                     {},
		{Kind: "speed", Count: 3}:                     {Ban: 72 * time.Hour},
		{Kind: "gold", Count: 1}:                      {Ban: sametick.Forever},
		{Kind: "outlier", Count: 1, Sanction: review}: review,
		{Kind: "outlier", Count: 2, Sanction: review}: {Review: true, Kick: true},
		{Kind: "outlier", Count: 9, Sanction: review}: {},
	} {
		if got := p.over(nil)(v); got != want {
			t.Errorf("%+v gave %+v", v, got)
		}
	}
	if got := (policy{}).over(func(sametick.Violation) sametick.Sanction { return review })(sametick.Violation{}); got != review {
		t.Errorf("the game's own hook gave %+v", got)
	}
	for text, want := range map[string]string{
		"kick": "KIND=ACTION", "=kick": "KIND=ACTION", "speed:0=kick": "count", "speed=ban:soon": "length", "speed=kick:1h": "unknown action", "outlier=ban": "no proof",
	} {
		if err := execute(t.Context(), io.Discard, "lab", "--on-violation", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestLabReportsACheatAndItsPolicy(t *testing.T) {
	const args = "--cheat teleport --players 2 --for 30s --on-violation movement:2=ban"
	var r struct {
		Cheat struct {
			Outcome       string `json:"outcome"`
			HonestFlagged *int   `json:"honest_flagged"`
		} `json:"cheat"`
		Violations []struct {
			Action string `json:"action"`
		} `json:"violations"`
	}
	if err := json.Unmarshal(labOutput(t, args, "--json"), &r); err != nil {
		t.Fatal(err)
	}
	if r.Cheat.Outcome != "prevented" || r.Cheat.HonestFlagged == nil || len(r.Violations) != 2 || r.Violations[0].Action != "log" || r.Violations[1].Action != "ban" {
		t.Errorf("%+v", r)
	}
	if table := string(labOutput(t, args)); !strings.Contains(table, "prevented: the cheater claimed") || !strings.Contains(table, "movement, ban: Ships") {
		t.Error(table)
	}
}
