package playability

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/lab"
)

func gamePlan(t *testing.T, game *sametick.Game[arena.State, arena.Input], sweep string, opts lab.Options[arena.State], models ...sametick.Model) Plan {
	t.Helper()
	s, err := ParseSweep(sweep, "")
	if err != nil {
		t.Fatal(err)
	}
	opts.Seed, opts.Turns.WaiveSecrets = 1, true
	return Plan{Sweep: s, Models: models, Workers: 2, Progress: func(float64) {},
		Play: func(model sametick.Model, link string, progress func(float64)) (*lab.Report, error) {
			own := opts
			own.Sync, own.Link, own.Progress = model, link, progress
			return lab.Run(game, own)
		}}
}

func run(t *testing.T, p Plan) *Study {
	t.Helper()
	s, err := p.Run()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestResultsDoNotDependOnTheWorkers(t *testing.T) {
	p := gamePlan(t, &arena.Game, "loss=0%,10%", lab.Options[arena.State]{Players: 2, For: 2 * time.Second}, sametick.Snapshots, sametick.Rollback)
	var shares []float64
	p.Workers, p.Progress = 1, func(share float64) { shares = append(shares, share) }
	alone := run(t, p)
	if len(shares) < 8 || !slices.IsSorted(shares) || math.Abs(shares[len(shares)-1]-1) > 1e-9 {
		t.Errorf("the progress was %v", shares)
	}
	if p.Workers = 4; !reflect.DeepEqual(alone, run(t, p)) {
		t.Error("four workers gave other reports than one")
	}
}

func TestAFailedRunStopsTheRest(t *testing.T) {
	p, calls, refusal := gamePlan(t, &arena.Game, "delay=1ms,2ms", lab.Options[arena.State]{}, sametick.Bucket), 0, errors.New("no")
	p.Workers, p.Play = 1, func(sametick.Model, string, func(float64)) (*lab.Report, error) {
		calls++
		return nil, refusal
	}
	if _, err := p.Run(); !errors.Is(err, refusal) || !strings.Contains(err.Error(), "bucket on the link delay=1ms") || calls != 1 {
		t.Errorf("%v after %d calls", err, calls)
	}
}

func TestWhatWasNotMeasuredIsNoZero(t *testing.T) {
	s := run(t, gamePlan(t, &arena.Game, "loss=0%,100%", lab.Options[arena.State]{Players: 2, For: time.Second}, sametick.Lockstep))
	for _, f := range figures {
		if got := f.of(s.Runs[0][0].Report); math.IsNaN(got) != (f.column == "confirmed") {
			t.Errorf("on a perfect link, %s is %v", f.title, got)
		}
		if got := f.of(s.Runs[0][1].Report); !math.IsNaN(got) && f.unit != "KB/s" {
			t.Errorf("with nobody in the match, %s is %v", f.title, got)
		}
	}
	if v := s.verdict(s.Runs[0]); !strings.Contains(v.Text, "poor from 100") {
		t.Errorf("with nobody in the match, the verdict is %+v", v)
	}
}

// invented makes a Study of sound reports at 0, 10, 20 ms and so on, each with a change.
func invented(t *testing.T, changes ...func(*lab.Report)) *Study {
	t.Helper()
	p := Plan{Sweep: Sweep{Setting: "delay"}, Models: []sametick.Model{sametick.Rollback}, Progress: func(float64) {}}
	for i := range changes {
		p.Sweep.Steps = append(p.Sweep.Steps, Step{Value: float64(10 * i)})
	}
	p.Play = func(model sametick.Model, _ string, _ func(float64)) (*lab.Report, error) {
		r := &lab.Report{
			Sync: model, Seconds: 60, Converged: true, Players: []lab.PlayerReport{{Experience: lab.Experience{Updates: 60}}, {Experience: lab.Experience{Updates: 60}}},
			Events: map[string]lab.EventCounts{"Hits": {}, "Rare": {}}, Happened: map[string]int64{"Hits": 200, "Rare": 50},
		}
		changes[0](r)
		changes = changes[1:]
		return r, nil
	}
	return run(t, p)
}

func TestVerdictsFollowTheThresholds(t *testing.T) {
	delay := func(ms float64) func(*lab.Report) { return func(r *lab.Report) { r.Players[1].InputDelay.P50 = ms } }
	for want, changes := range map[string][]func(*lab.Report){
		"Good up to 10 ms []": {delay(0), delay(60)},
		"Good at 0 ms, fair up to 20 ms, poor from 30 ms [At 10 ms: input delay 61 ms At 30 ms: input delay 151 ms]": {
			delay(0), delay(61), delay(0), delay(151), delay(0)},
		"Poor from 0 ms [At 0 ms: 1 of 2 players disconnected; stalls 6%]":                   {func(r *lab.Report) { r.Disconnects, r.Players[0].Stalled, r.Players[0].ViewAge.P50 = 1, 0.06, 200 }},
		"Poor from 0 ms [At 0 ms: the players never came to agree with the host; desyncs 2]": {func(r *lab.Report) { r.Converged, r.Desyncs = false, 2 }},
		"Fair at 0 ms [At 0 ms: 20% of predicted Hits taken back]": {func(r *lab.Report) {
			r.Events["Hits"], r.Events["Rare"] = lab.EventCounts{Predicted: 100, Confirmed: 80}, lab.EventCounts{Predicted: 5}
		}},
		"Good at 0 ms, poor from 10 ms [At 10 ms: 75% fewer Hits than on the mildest link]": {
			delay(0), func(r *lab.Report) { r.Happened["Hits"], r.Happened["Rare"] = 50, 0 }},
	} {
		s := invented(t, changes...)
		if v := s.verdict(s.Runs[0]); v.Text+" ["+strings.Join(v.Notes, " ")+"]" != want {
			t.Errorf("got %+v, want %s", v, want)
		}
	}
}

func TestEachColumnHoldsItsOwnFigure(t *testing.T) {
	full := func(r *lab.Report) {
		r.InputDelay.P50, r.ViewAge.P50, r.Corrections, r.Stalled, r.Down, r.Up, r.Score = 1, 2, 360, 0.06, 7000, 8000, new(int64(18))
		r.PositionError, r.Events["Hits"] = lab.Distances{P99: 4, Samples: 1}, lab.EventCounts{Predicted: 20, Confirmed: 1}
	}
	alone := func(r *lab.Report) {
		full(r)
		r.Players[0].Updates = 0
	}
	want := "[[rollback 0 ms 1 2 3 4 5 6 7 8 9 good] [rollback 10 ms 1 – 3 4 5 6 7 8 9 poor]]"
	if got := fmt.Sprint(invented(t, full, alone).table().Rows); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheCheapestBytesShareABar(t *testing.T) {
	costs := []lab.Cost{{Kind: "table", Up: 78}}
	for i := range 12 {
		costs = append(costs, lab.Cost{Kind: "field", Up: float64(i + 1)})
	}
	bars := costBars("", "", costs, func(c lab.Cost) float64 { return c.Up }).Bars
	if len(bars) != 10 || bars[0].Value != 12 || bars[9] != (chart.Bar{Name: "(3 more)", Value: 6}) {
		t.Errorf("the bars are %v", bars)
	}
}

func TestTheBytesOfEachRunAreAColumn(t *testing.T) {
	s := invented(t,
		func(r *lab.Report) {
			r.Bytes = []lab.Cost{{Kind: "table", Name: "T", Down: 5}, {Kind: "field", Name: "T.X", Down: 5}}
		},
		func(r *lab.Report) {
			r.Bytes = []lab.Cost{{Kind: "other", Name: "again", Up: 1, Down: 9}, {Kind: "field", Name: "T.X", Down: 6}}
		})
	want := "[{[B/s down under rollback 0 ms 10 ms] [[other again 0 9] [field T.X 5 6] [in all 5 15]]} " +
		"{[B/s up under rollback 0 ms 10 ms] [[other again 0 1] [in all 0 1]]}]"
	if got := fmt.Sprint(s.byteTables()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNamesFromGamesFilesAndPlayersStayText(t *testing.T) {
	const name = `<img src=x>`
	named := func(r *lab.Report) {
		r.Game, r.Players[0].Error, r.Bytes = name, name, []lab.Cost{{Kind: name, Name: name, Up: 1, Down: 1}}
		r.Events[name], r.Happened[name] = lab.EventCounts{Predicted: 200}, 200
	}
	for _, s := range []*Study{invented(t, named), invented(t, named, named)} {
		s.Runs[0][0].Link = "up=" + name
		var b bytes.Buffer
		err := s.Page(name).Write(&b)
		for _, plot := range s.Plots() {
			err = errors.Join(err, chart.WriteSVG(&b, plot.Chart))
		}
		if err != nil || strings.Contains(b.String(), "<img") || strings.Count(b.String(), "&lt;img src=x&gt;") < 8 {
			t.Errorf("%v in\n%s", err, &b)
		}
	}
}
