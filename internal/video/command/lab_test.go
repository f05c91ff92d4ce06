//go:build !js

package command

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/display/screens"
	"github.com/sametick/sametick/lab"
)

func TestTheLabCommandRunsVideo(t *testing.T) {
	var out bytes.Buffer
	root := commands.Root("sametick", "", For(&arena.Game, sametick.Hooks[arena.State]{}, screens.Arena))
	root.SetArgs(strings.Fields("lab --sync video --link wifi --players 2 --for 2s --video-size 64x36 --video-fps 15 --video-codec jpeg --json"))
	root.SetOut(&out)
	root.SetErr(io.Discard)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	var r lab.Report
	if err := json.Unmarshal(out.Bytes(), &r); err != nil {
		t.Fatal(err)
	}
	if r.Sync != sametick.Video || r.Codec != "jpeg" || r.Updates < 10 || r.Updates > 15 || r.InputDelay.P50 < r.RTT.P50 || !r.Converged ||
		!strings.Contains(out.String(), `"longest_freeze_ms"`) {
		t.Errorf("the report is %s", &out)
	}
}
