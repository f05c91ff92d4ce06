package lab_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

type options = lab.Options[arena.State]

var harmless = map[string]string{"harmless": "true"}

func run[S, I any](t *testing.T, game *sametick.Game[S, I], opts lab.Options[S]) *lab.Report {
	t.Helper()
	r, err := lab.Run(game, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// play is a run of the arena that must end well.
func play(t *testing.T, opts options) *lab.Report {
	t.Helper()
	r := run(t, &arena.Game, opts)
	if r.Disconnects != 0 || !r.Converged {
		t.Errorf("seed %d on %q without %q: %d disconnects, converged %t", opts.Seed, opts.Link, opts.Off, r.Disconnects, r.Converged)
	}
	return r
}

func confirmed(r *lab.Report) float64 {
	return float64(r.Events["Hits"].Confirmed) / float64(r.Events["Hits"].Predicted)
}

func TestSixteenPlayersPlayWellOnTheWorstCommonLink(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow, and has one goroutine")
	}
	t.Parallel()
	var capture bytes.Buffer
	r := play(t, options{Players: 16, Link: "bungie", For: 30 * time.Second, Seed: 1, Settings: harmless, Capture: &capture})
	if r.InputDelay.P99 > 17 || r.ViewAge.P99 > 450 || r.ViewAge.P50 < 200 || r.Up >= 8000 || r.Down >= 8000 {
		t.Errorf("%+v", r.Experience)
	}
	if r.Events["Hits"].Predicted < 500 || confirmed(r) < 0.99 {
		t.Errorf("hits: %+v", r.Events["Hits"])
	}
	// A pcap file has 24 bytes of header, and 16 before each IP packet.
	var up, down float64
	for rest := capture.Bytes()[24:]; len(rest) > 0; {
		size := binary.LittleEndian.Uint32(rest[8:])
		if packet := rest[16 : 16+size]; binary.BigEndian.Uint16(packet[20:]) == 7777 {
			down += float64(size) / 16 / 30
		} else {
			up += float64(size) / 16 / 30
		}
		rest = rest[16+size:]
	}
	if math.Abs(up-r.Up) > 1 || math.Abs(down-r.Down) > 1 {
		t.Errorf("the capture holds %v up and %v down, and the report says %v and %v", up, down, r.Up, r.Down)
	}
}

func TestEachTechniqueIsWorthSomething(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow, and has one goroutine")
	}
	t.Parallel()
	opts := options{Players: 6, Link: "bungie", For: 20 * time.Second, Seed: 1, Settings: harmless}
	with := play(t, opts)
	for off, worse := range map[sametick.Techniques]func(r *lab.Report) bool{
		sametick.Predict:        func(r *lab.Report) bool { return r.InputDelay.P50 > 400 },
		sametick.Rewind:         func(r *lab.Report) bool { return confirmed(r) < 0.6 },
		sametick.Reconcile:      func(r *lab.Report) bool { return r.Corrections > 5*with.Corrections },
		sametick.SyncClock:      func(r *lab.Report) bool { return r.Corrections > 5*with.Corrections },
		sametick.RepeatInputs:   func(r *lab.Report) bool { return r.Corrections > 5*with.Corrections },
		sametick.SendDeltas:     func(r *lab.Report) bool { return r.Down > 1.5*with.Down },
		sametick.AdaptRate:      func(r *lab.Report) bool { return r.RTT.P50 > 2*with.RTT.P50 },
		^sametick.Techniques(0): func(r *lab.Report) bool { return r.InputDelay.P50 > 400 },
	} {
		opts.Off = off
		if r := play(t, opts); !worse(r) {
			t.Errorf("without %v: %+v and %+v, against %+v", off, r.Experience, r.Events["Hits"], with.Experience)
		}
	}
}

func TestRunsWithDamageConvergeOnEveryKindOfLink(t *testing.T) {
	t.Parallel()
	for i, link := range []string{"perfect", "wifi,loss=20%,burst=5", "bungie", "lte,dup=10%,reorder=10%", "rate=24kbit,queue=8", "delay=700ms"} {
		play(t, options{Players: 5, Link: link, For: 20 * time.Second, Seed: uint64(i), TickRate: []int{60, 20, 128}[i%3], FrameRate: []int{0, 45}[i%2]})
	}
}

func TestRecordedLTELinksKeepEveryPlayer(t *testing.T) {
	t.Parallel()
	data := os.Getenv("SAMETICK_DATA")
	if data == "" {
		t.Skip("SAMETICK_DATA does not name the folder with the recorded links")
	}
	for _, name := range []string{"ATT-LTE-driving-2016", "Verizon-LTE-short"} {
		trace := filepath.Join(data, "links", name)
		r := play(t, options{Link: "delay=20ms,up=" + trace + ".up,down=" + trace + ".down", For: 120 * time.Second, Seed: 1})
		if r.ViewAge.P99 < 2*r.ViewAge.P50 {
			t.Errorf("%s: the outages left no trace in %+v", name, r.ViewAge)
		}
	}
}

func TestOnePlayerOnASteadyLinkIsNeverCorrected(t *testing.T) {
	t.Parallel()
	for seed := range uint64(10) {
		if r := play(t, options{Players: 1, Link: "delay=50ms", Seed: seed}); r.Corrections != 0 || r.Events["Blasts"].Confirmed == 0 {
			t.Errorf("seed %d: %d corrections, and blasts %+v", seed, r.Corrections, r.Events["Blasts"])
		}
	}
}

func TestASeedReproducesARunToTheByte(t *testing.T) {
	t.Parallel()
	record := func(seed uint64) string {
		var out bytes.Buffer
		r := play(t, options{Link: "lte,loss=5%,dup=1%,reorder=1%", For: 10 * time.Second, Seed: seed, Capture: &out})
		if err := json.NewEncoder(&out).Encode(r); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	if first := record(7); first != record(7) || first == record(8) {
		t.Error("a run should depend on its seed and on nothing else")
	}
}

func TestLinksDifferByPlayerAndOverTime(t *testing.T) {
	t.Parallel()
	r := play(t, options{
		Players: 2, Link: "delay=10ms", For: 30 * time.Second,
		LinkFor: map[int]string{2: "delay=50ms"}, LinkAt: map[time.Duration]string{25 * time.Second: "delay=150ms"},
	})
	near := func(got, want float64) bool { return math.Abs(got-want) < 2 }
	if a, b := r.Players[0].RTT, r.Players[1].RTT; !near(a.P50, 20) || !near(a.P99, 300) || !near(b.P50, 100) || !near(b.P99, 100) {
		t.Errorf("the round trips are %+v and %+v", a, b)
	}
}

func TestEverySeatOutlivesAFault(t *testing.T) {
	t.Parallel()
	for _, fault := range []lab.Fault{lab.Outage, lab.AddressChange} {
		for seed, link := range []string{"perfect", "lte,loss=10%", "bungie"} {
			left := 0
			r := play(t, options{Link: link, Fault: fault, For: 30 * time.Second, Seed: uint64(seed), Hooks: sametick.Hooks[arena.State]{
				Leave: func(_ *arena.State, _ sametick.Player, _ sametick.Identity, why sametick.LeaveReason) func(context.Context) error {
					if why != sametick.MatchEnded {
						left++
					}
					return nil
				},
			}})
			if r.Resumes != 4 || left != 0 {
				t.Errorf("%s on %s: %d resumes and %d leaves", fault, link, r.Resumes, left)
			}
		}
	}
}

func TestALostPlayerIsReported(t *testing.T) {
	t.Parallel()
	for _, opts := range []options{
		{LinkFor: map[int]string{2: "loss=100%"}},
		{LinkAt: map[time.Duration]string{2 * time.Second: "loss=100%"}, LinkFor: map[int]string{1: ""}},
	} {
		opts.Players, opts.For, opts.ResumeWindow = 2, 15*time.Second, 10*time.Second
		if r := run(t, &arena.Game, opts); r.Disconnects != 1 || r.Converged || !strings.Contains(r.Players[1].Error, "timed out") {
			t.Errorf("%d disconnects, converged %t, and the error %q", r.Disconnects, r.Converged, r.Players[1].Error)
		}
	}
}

func TestAViewThatDiffersFromTheHostHasNotConverged(t *testing.T) {
	t.Parallel()
	vandal := arena.Game
	vandal.Bot = func(sametick.Player, uint64) func(*arena.State, time.Duration) arena.Input {
		return func(view *arena.State, _ time.Duration) arena.Input {
			view.Harmless = true // a const field, so the host never sends it again
			return arena.Input{}
		}
	}
	if r := run(t, &vandal, options{Players: 1, For: time.Second}); r.Converged || r.Disconnects != 0 {
		t.Errorf("converged %t, with %d disconnects", r.Converged, r.Disconnects)
	}
}

func TestAMatchThatEndsEndsTheRun(t *testing.T) {
	t.Parallel()
	short := arena.Game
	short.Step = func(s *arena.State, tick *sametick.Tick[arena.Input]) {
		if arena.Game.Step(s, tick); tick.Number() == 600 {
			tick.End()
		}
	}
	if r := run(t, &short, options{Link: "lte,loss=10%"}); r.Seconds < 10 || r.Seconds > 13 || !r.Converged || r.Disconnects != 0 {
		t.Errorf("%v s, converged %t, with %d disconnects", r.Seconds, r.Converged, r.Disconnects)
	}
}

func TestBadOptionsNameTheirCause(t *testing.T) {
	t.Parallel()
	for want, opts := range map[string]options{
		"dealy":         {Link: "dealy=5ms"},
		"player 9":      {LinkFor: map[int]string{9: "lan"}},
		"2m0s":          {LinkAt: map[time.Duration]string{2 * time.Minute: "lan"}},
		"5000 players":  {Players: 5000},
		"tick rate":     {TickRate: -1},
		"frame rate":    {FrameRate: 5000},
		"rewind":        {MaxRewind: time.Minute},
		"earthquake":    {Fault: "earthquake"},
		"resume window": {ResumeWindow: time.Hour},
		"harmles":       {Settings: map[string]string{"harmles": "true"}},
	} {
		if _, err := lab.Run(&arena.Game, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not mention %q", err, want)
		}
	}
}

func BenchmarkSixteenPlayers(b *testing.B) {
	for b.Loop() {
		if _, err := lab.Run(&arena.Game, options{Players: 16, Link: "bungie", Settings: harmless}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(60*float64(b.N)/b.Elapsed().Seconds(), "x-real-time")
}
