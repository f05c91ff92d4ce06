//go:build !js

package video_test

import (
	"bytes"
	"image"
	"io"
	"log/slog"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/screens"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/lab"
	"github.com/sametick/sametick/video"
)

var small = video.Config{Width: 96, Height: 54, Codec: "jpeg", Logger: slog.New(slog.DiscardHandler)}

func labOptions(link string, cfg video.Config) lab.Options[arena.State] {
	return lab.Options[arena.State]{Sync: sametick.Video, Video: video.Lab(screens.Arena, cfg), Players: 2, For: 2 * time.Second, Link: link, Itemise: true}
}

func runLab[S, I any](t *testing.T, game *sametick.Game[S, I], opts lab.Options[S]) *lab.Report {
	t.Helper()
	r, err := lab.Run(game, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestLabShowsTheRoundTrip(t *testing.T) {
	near, far := runLab(t, &arena.Game, labOptions("", small)), runLab(t, &arena.Game, labOptions("delay=50ms", small))
	if near.Sync != sametick.Video || !near.Converged || near.Disconnects != 0 || near.Stalled != 0 || near.LongestFreeze < 33 || near.LongestFreeze > 51 || near.Updates < 25 || near.Updates > 30 {
		t.Errorf("on a perfect link: %+v", near)
	}
	for name, more := range map[string]float64{
		"input delay": far.InputDelay.P50 - near.InputDelay.P50, "round trip": far.RTT.P50 - near.RTT.P50, "twice the view age": 2 * (far.ViewAge.P50 - near.ViewAge.P50),
	} {
		if math.Abs(more-100) > 35 {
			t.Errorf("100 ms there and back added %.1f ms to %s", more, name)
		}
	}
	var up, down float64
	for _, c := range far.Bytes {
		if up, down = up+c.Up, down+c.Down; strings.Contains(c.Name, "handshakes") {
			t.Errorf("the link carried what the stream did not send: %+v", c)
		}
	}
	if down == 0 || math.Abs(down-far.Down) > 1 || math.Abs(up-far.Up) > 1 {
		t.Errorf("the bytes add up to %.1f and %.1f, of %.1f and %.1f", up, down, far.Up, far.Down)
	}
	if again := runLab(t, &arena.Game, labOptions("delay=50ms", small)); !reflect.DeepEqual(far, again) {
		t.Errorf("with JPEG, one seed gave two reports:\n%+v\n%+v", far, again)
	}
}

func TestLabBotSeesOnlyThePicture(t *testing.T) {
	type clock struct{ Ticks uint32 }
	var drawn, behind uint32
	game := sametick.Game[clock, bool]{
		Name: "clock", TickRate: 50, Step: func(s *clock, _ *sametick.Tick[bool]) { s.Ticks++ },
		Bot: func(sametick.Player, uint64) func(*clock, time.Duration) bool {
			return func(view *clock, _ time.Duration) bool { behind = drawn - view.Ticks; return false }
		},
	}
	screen := func(sametick.Player, int) video.Screen[clock, bool] {
		return video.Screen[clock, bool]{Draw: func(_ *image.RGBA, view *clock) { drawn = view.Ticks }}
	}
	runLab(t, &game, lab.Options[clock]{Sync: sametick.Video, Video: video.Lab(screen, small), Players: 1, For: 2 * time.Second, Link: "delay=200ms"})
	if behind < 7 || behind > 13 {
		t.Errorf("over 10 ticks of delay, the bot was %d behind the newest picture", behind)
	}
}

func TestLabCountsFreezes(t *testing.T) {
	opts := labOptions("delay=10ms", small)
	opts.For, opts.LinkAt = 4*time.Second, map[time.Duration]string{time.Second: "loss=100%", 2 * time.Second: "delay=10ms"}
	opts.LinkFor = map[int]string{2: "delay=300ms"}
	r := runLab(t, &arena.Game, opts)
	if cut := r.Players[0]; cut.Stalled < 0.24 || cut.Stalled > 0.4 || cut.LongestFreeze < 1000 || cut.LongestFreeze > 1600 || r.Disconnects != 0 {
		t.Errorf("a second's outage in four: stalled %v, for %v ms at most, with %d disconnects", cut.Stalled, cut.LongestFreeze, r.Disconnects)
	}
	if r.LongestFreeze != r.Players[0].LongestFreeze || r.Players[1].LongestFreeze > 100 {
		t.Errorf("the longest freeze is %v ms, and %v ms for one whose first picture was merely late", r.LongestFreeze, r.Players[1].LongestFreeze)
	}
}

func TestLabOutageLetsGoOfKeysAndResumes(t *testing.T) {
	type clock struct{ Ticks uint32 }
	var released, pressed time.Duration
	const tick = 100 * time.Millisecond
	game := sametick.Game[clock, bool]{
		Name: "clock", TickRate: 10, Step: func(s *clock, t *sametick.Tick[bool]) {
			s.Ticks++
			for _, p := range t.Players() {
				if now := tick * time.Duration(s.Ticks); t.Input(p) {
					if pressed = now; now < 15*time.Second {
						released = now + tick
					}
				}
			}
		},
		Bot: func(sametick.Player, uint64) func(*clock, time.Duration) bool {
			return func(*clock, time.Duration) bool { return true }
		},
	}
	screen := func(sametick.Player, int) video.Screen[clock, bool] {
		return video.Screen[clock, bool]{Draw: func(*image.RGBA, *clock) {}}
	}
	// The run is made 25 s long, and the outage starts at 5 s.
	r := runLab(t, &game, lab.Options[clock]{Sync: sametick.Video, Video: video.Lab(screen, small), Players: 1, For: time.Second, Fault: lab.Outage})
	if r.Disconnects != 0 || r.Resumes != 1 || !r.Converged || r.LongestFreeze < 15_000 || r.LongestFreeze > 17_000 {
		t.Errorf("after 15 s of outage: %+v", r)
	}
	if (released-6*time.Second).Abs() > 5*tick || pressed < 24*time.Second {
		t.Errorf("the key was let go at %v, and was last down at %v", released, pressed)
	}
}

func TestLabFollowsASlowLink(t *testing.T) {
	cfg := small
	cfg.Width, cfg.Height = 160, 90
	opts := labOptions("delay=10ms,down.rate=200kbit", cfg)
	opts.Players, opts.For = 1, 8*time.Second
	if r := runLab(t, &arena.Game, opts); r.InputDelay.P50 > 200 || 8*r.Down < 80_000 || 8*r.Down > 240_000 {
		t.Errorf("at 200 kbit: %.0f bits a second, and an input delay of %v ms", 8*r.Down, r.InputDelay.P50)
	}
}

func TestLabBacksOffUnderHeavyLoss(t *testing.T) {
	cfg := small
	cfg.Width, cfg.Height = 160, 90
	opts := labOptions("delay=10ms", cfg)
	opts.Players, opts.For = 1, 6*time.Second
	clean := runLab(t, &arena.Game, opts)
	opts.Link += ",down.loss=40%"
	if lossy := runLab(t, &arena.Game, opts); lossy.Down >= clean.Down {
		t.Errorf("%.0f bytes a second with heavy loss, resends included, and %.0f with none", lossy.Down, clean.Down)
	}
}

func TestLabWithoutFFmpegSaysSo(t *testing.T) {
	var log bytes.Buffer
	cfg := small
	cfg.Codec, cfg.FFmpeg, cfg.Logger = "", "no-such-ffmpeg", slog.New(slog.NewTextHandler(&log, nil))
	if r := runLab(t, &arena.Game, labOptions("", cfg)); r.Codec != "jpeg" || strings.Count(log.String(), "falls back to JPEG") != 1 {
		t.Errorf("the codec is %q, and the log %q", r.Codec, &log)
	}
}

func TestLabEncodesWithFFmpeg(t *testing.T) {
	tooltest.Need(t, "ffmpeg")
	cfg := small
	cfg.Codec = "vp8"
	opts := labOptions("delay=10ms,loss=5%", cfg)
	opts.Players = 1
	if r := runLab(t, &arena.Game, opts); r.Codec != "vp8" || r.Updates < 20 || r.Down < 2000 {
		t.Errorf("%+v", r)
	}
}

func TestLabRefuses(t *testing.T) {
	type options = lab.Options[arena.State]
	for want, change := range map[string]func(*options){
		"nothing draws":      func(o *options) { o.Video = lab.Video[arena.State]{} },
		"topology dedicated": func(o *options) { o.Topology = lab.Hosted },
		"no migration":       func(o *options) { o.Migrate = true },
		"host-loss strikes":  func(o *options) { o.Fault = lab.HostLoss },
		"suspend strikes":    func(o *options) { o.Fault = lab.Suspend },
		"change of address":  func(o *options) { o.Fault = lab.AddressChange },
		"unknown fault":      func(o *options) { o.Fault = "flood" },
		"cheats":             func(o *options) { o.Cheat = "speed" },
		"nothing to capture": func(o *options) { o.Capture = io.Discard },
		"limit of 16":        func(o *options) { o.Players = 17 },
		"must be even":       func(o *options) { o.Video = video.Lab(screens.Arena, video.Config{Width: 33}) },
		"unknown video":      func(o *options) { o.Video = video.Lab(screens.Arena, video.Config{Codec: "gif"}) },
		"no Draw": func(o *options) {
			o.Video = video.Lab(func(sametick.Player, int) (none video.Screen[arena.State, arena.Input]) { return none }, small)
		},
	} {
		opts := labOptions("", small)
		change(&opts)
		if _, err := lab.Run(&arena.Game, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, and got %v", want, err)
		}
	}
}
