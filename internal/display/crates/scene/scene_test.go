package scene

import (
	"image/color"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
	"github.com/sametick/sametick/internal/display/draw/drawtest"
)

// tints counts the crates that are drawn in each colour.
type tints struct {
	drawtest.Recorder
	crates map[color.NRGBA]int
}

func (r *tints) Stroke(points []draw.Point, width float64, paint color.NRGBA) {
	if r.Recorder.Stroke(points, width, paint); len(points) == 6 {
		r.crates[paint]++
	}
}

func TestDraggedCrateTakesThePlayersColourAndScores(t *testing.T) {
	sim, err := sametick.NewSim(&crates.Game, sametick.SimOptions{})
	if err != nil {
		t.Fatal(err)
	}
	me := sim.Join(sametick.Identity{Name: "Me"})
	s, r := New(me), &tints{Recorder: drawtest.Recorder{T: t}}
	var f controls.Frame
	play := func(frames int) {
		r.Texts = nil
		for range frames {
			sim.SetInput(me, s.Input(sim.State(), f.Take()))
			if err := sim.Step(); err != nil {
				t.Fatal(err)
			}
			r.crates = map[color.NRGBA]int{}
			s.Observe(sim.State(), s.now+time.Second/60)
			s.Draw(r, sim.State())
		}
	}
	if play(10); r.crates[wood] != crates.Count || !slices.Contains(r.Texts, "Me") {
		t.Fatalf("at the start it drew %v", r.crates)
	}
	f.Pointer = draw.Point{X: 11, Y: ground - 0.5}
	f.Press(controls.MouseLeft)
	play(1)
	f.Pointer.X = 6
	if play(40); r.crates[draw.Own] == 0 {
		t.Errorf("with one in hand it drew %v", r.crates)
	}
	f.Release(controls.MouseLeft)
	if play(300); r.crates[wood] != crates.Count || !slices.Contains(r.Texts, "+1") {
		t.Errorf("after it was put down it drew %v, with the points at %v", r.crates, sim.State().Points)
	}
}
