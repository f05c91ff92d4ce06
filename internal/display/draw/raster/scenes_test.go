//go:build !js

package raster

import (
	"cmp"
	"flag"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	arenascene "github.com/sametick/sametick/internal/display/arena/scene"
	cratesscene "github.com/sametick/sametick/internal/display/crates/scene"
	"github.com/sametick/sametick/internal/display/draw"
	duelscene "github.com/sametick/sametick/internal/display/duel/scene"
	skirmishscene "github.com/sametick/sametick/internal/display/skirmish/scene"
)

var pictures = flag.String("pictures", "", "a directory in which to save a frame of each scene")

type scene[S any] interface {
	Observe(view *S, now time.Duration)
	Draw(c draw.Canvas, view *S)
}

// match is a game between bots, as its first player sees it.
type match struct {
	name string
	play func(d time.Duration)
	draw func(c draw.Canvas)
}

func newMatch[S, I any](t testing.TB, name string, game *sametick.Game[S, I], players int, show func(sametick.Player) scene[S]) match {
	sim, err := sametick.NewSim(game, sametick.SimOptions{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	var (
		seats []sametick.Player
		bots  []func(*S, time.Duration) I
		now   time.Duration
	)
	for _, name := range []string{"Gasket", "Zoë", "Квазар", "Rivet", "Fizz", "Pilot 7"}[:players] {
		p := sim.Join(sametick.Identity{Name: name})
		seats, bots = append(seats, p), append(bots, game.Bot(p, 1))
	}
	s := show(seats[0])
	play := func(d time.Duration) {
		for end := now + d; now < end; now += time.Second / time.Duration(cmp.Or(game.TickRate, 60)) {
			if err := sim.Step(); err != nil {
				t.Fatal(err)
			}
			s.Observe(sim.State(), now)
			for i, p := range seats {
				sim.SetInput(p, bots[i](sim.As(p), now))
			}
		}
	}
	play(5 * time.Second)
	return match{name, play, func(c draw.Canvas) { s.Draw(c, sim.State()) }}
}

func matches(t testing.TB) []match {
	return []match{
		newMatch(t, "arena", &arena.Game, 6, func(p sametick.Player) scene[arena.State] { return arenascene.New(p, arena.Game.TickRate) }),
		newMatch(t, "duel", &duel.Game, 2, func(p sametick.Player) scene[duel.State] { return duelscene.New(p) }),
		newMatch(t, "skirmish", &skirmish.Game, 2, func(p sametick.Player) scene[skirmish.State] { return skirmishscene.New(p, skirmish.Game.TickRate) }),
		newMatch(t, "crates", &crates.Game, 4, func(p sametick.Player) scene[crates.State] { return cratesscene.New(p) }),
	}
}

func TestScenesLeaveNothingForTheNextFrameAndAllocateNothing(t *testing.T) {
	var used Canvas
	for _, m := range matches(t) {
		got, want := frame(), frame()
		paint := func() { used.Begin(got); m.draw(&used) }
		paint()
		m.play(time.Second)
		if n := testing.AllocsPerRun(3, paint); n > 0 {
			t.Errorf("%s: painting a frame allocates %v times", m.name, n)
		}
		var fresh Canvas
		fresh.Begin(want)
		if m.draw(&fresh); string(got.Pix) != string(want.Pix) {
			t.Errorf("%s: a used canvas paints another picture than a new one", m.name)
		}
		if inked(got).Dx() < 590 || !got.Opaque() {
			t.Errorf("%s: painted %v, opaque: %v", m.name, inked(got), got.Opaque())
		}
		if *pictures != "" {
			save(t, filepath.Join(*pictures, m.name+".png"), got)
		}
	}
}

func save(t *testing.T, path string, picture image.Image) {
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := png.Encode(file, picture); err != nil {
		t.Fatal(err)
	}
}

// BenchmarkFrame paints a running match at 640 by 360. Its floor is Begin, which clears the image.
func BenchmarkFrame(b *testing.B) {
	for _, m := range matches(b) {
		b.Run(m.name, func(b *testing.B) {
			var c Canvas
			var clearing, painting time.Duration
			dst := frame()
			for b.Loop() {
				m.play(time.Second / 30)
				start := time.Now()
				c.Begin(dst)
				clearing += time.Since(start)
				m.draw(&c)
				painting += time.Since(start)
			}
			b.ReportMetric(float64(painting)/float64(b.N), "ns/op")
			b.ReportMetric(float64(painting)/float64(clearing), "x-clear")
		})
	}
}
