package crowd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crowd/internal/tracks"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

func saved(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "tracks.csv")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// play returns the walkers' centimetres on each tick, from the first join to the end.
func play(t *testing.T, file string) (frames [][][2]int32) {
	m := newMatch(t, "tracks="+file)
	if run(t, m, 5); m.State().Walkers.Len() != 0 {
		t.Error("the replay began with nobody there")
	}
	m.Join(sametick.Identity{})
	for ended := false; !ended; _, ended = m.Results() {
		run(t, m, 1)
		var frame [][2]int32
		for _, w := range m.State().Walkers.All() {
			frame = append(frame, centimetres(w.Pos))
		}
		frames = append(frames, frame)
	}
	return frames
}

func TestAWalkerLastsFromItsFirstRowToItsLast(t *testing.T) {
	got := fmt.Sprint(play(t, saved(t, "7,a,0.01,0\n8,a,0.02,0\n8,b,-999999.99,0.07\n10,c,1,1")))
	if want := "[[[1 0]] [[2 0] [-99999999 7]] [] [[100 100]]]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAShortGapIsWalkedAndALongOneIsAnAbsence(t *testing.T) {
	frames := play(t, saved(t, "0,a,0,0\n60,a,0.6,0\n121,a,5,0"))
	if got := fmt.Sprint(frames[20], frames[60], frames[61], frames[120], frames[121:]); got != "[[20 0]] [[60 0]] [] [] [[[500 0]]]" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyASuddenLeapIsAJump(t *testing.T) {
	for want, xs := range map[int][]int32{2: {0, 50, 2000, 2050}, -1: {0, 900, 1800, 2700}} {
		var walk []tracks.Point
		for tick, x := range xs {
			walk = append(walk, tracks.Point{Tick: int32(tick), X: x})
		}
		for i := range walk {
			if jumps(walk, i) != (i == want) {
				t.Errorf("in %v, point %d is a jump: %t", xs, i, i != want)
			}
		}
	}
}

func TestTheTapeRunsOnAcrossPages(t *testing.T) {
	points := make([]tracks.Point, pageSamples+2)
	for i := range points {
		points[i] = tracks.Point{Tick: int32(i), Y: -int32(i)}
	}
	tape := record([]tracks.Track{{Points: points}})
	for i := int32(pageSamples - 1); i <= pageSamples+1; i++ {
		if got := tape.sample(i); got != (sample{tick: i, y: -i, left: pageSamples + 1 - i}) {
			t.Errorf("sample %d is %+v", i, got)
		}
	}
}

func TestAClientSeesTheFilesCentimetres(t *testing.T) {
	var text strings.Builder
	for tick := range 60 {
		fmt.Fprintf(&text, "%d,a,-999999.99,0.07\n", tick)
	}
	game, seen := Game, map[[2]int32]bool{}
	game.Bot = func(sametick.Player, uint64) func(*State, time.Duration) Input {
		return func(view *State, _ time.Duration) Input {
			for _, w := range view.Walkers.All() {
				seen[centimetres(w.Pos)] = true
			}
			if view.tape != (tape{}) {
				t.Error("the recording reached a client")
			}
			return Input{}
		}
	}
	report, err := lab.Run(&game, lab.Options[State]{Players: 1, Settings: map[string]string{"tracks": saved(t, text.String())}})
	if err != nil {
		t.Fatal(err)
	}
	if len(seen) != 1 || !seen[[2]int32{-99999999, 7}] || report.Seconds > 3 {
		t.Errorf("saw %v in %g s", seen, report.Seconds)
	}
}

func TestRealRecordingsReplayRowForRow(t *testing.T) {
	dir := os.Getenv("SAMETICK_DATA")
	if dir == "" {
		t.Skip("SAMETICK_DATA does not name the folder of real data")
	}
	for _, name := range []string{"corridor.csv", "shooter.csv"} {
		file := filepath.Join(dir, "tracks", name)
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		frames, rows, shown := play(t, file), strings.Fields(string(text))[1:], 0
		for _, row := range rows {
			var tick, id int
			var x, y float64
			if _, err := fmt.Sscanf(row, "%d,%d,%g,%g", &tick, &id, &x, &y); err != nil {
				t.Fatal(err)
			}
			if !slices.Contains(frames[tick], centimetres(fixed.Vec2{X: fixed.Float(x), Y: fixed.Float(y)})) {
				t.Fatalf("%s: no walker plays %s", name, row)
			}
		}
		for _, frame := range frames {
			shown += len(frame)
		}
		if shown != len(rows) {
			t.Errorf("%s: %d rows made %d positions", name, len(rows), shown)
		}
	}
}
