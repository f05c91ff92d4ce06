package scene

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
	"github.com/sametick/sametick/internal/display/draw/drawtest"
	"github.com/sametick/sametick/lab"
)

// sight is what one frame showed, from the click on.
type sight struct{ pending, ran, obeyed bool }

// clicker plays through a Scene. The lab calls it once between each Update and the next.
func clicker(t *testing.T, sights *[]sight) func(sametick.Player, uint64) func(*skirmish.State, time.Duration) skirmish.Input {
	return func(me sametick.Player, _ uint64) func(*skirmish.State, time.Duration) skirmish.Input {
		s, clicked := New(me, skirmish.Game.TickRate), false
		return func(view *skirmish.State, now time.Duration) skirmish.Input {
			s.Observe(view, now)
			if r := (&drawtest.Recorder{T: t}); clicked {
				s.Draw(r, view)
				_, army := view.Armies.OwnedBy(me)
				ran := slices.ContainsFunc(r.Texts, func(text string) bool { return strings.HasPrefix(text, "move after") })
				*sights = append(*sights, sight{slices.Contains(r.Texts, "sent"), ran, !army.Goals[0].Attack})
			}
			f := controls.Frame{Pointer: draw.Point{X: 20, Y: 12}}
			if !clicked && now > 3*time.Second {
				clicked = true
				f.Press(controls.KeyM)
			}
			return s.Input(view, f)
		}
	}
}

func TestAnOrderShowsOnTheNextFrameAndChangesOnceItHasRun(t *testing.T) {
	const frameRate, roundTrip = 60, 300 * time.Millisecond
	for _, model := range skirmish.Game.Models {
		var sights []sight
		game := skirmish.Game
		game.Bot = clicker(t, &sights)
		if _, err := lab.Run(&game, lab.Options[skirmish.State]{
			Sync: model, Players: 1, Link: "delay=" + (roundTrip / 2).String(), FrameRate: frameRate, For: 7 * time.Second,
		}); err != nil {
			t.Fatal(err)
		}
		pending := slices.IndexFunc(sights, func(s sight) bool { return !s.pending })
		if pending < int(roundTrip*frameRate/time.Second)-1 || sights[0] != (sight{pending: true}) {
			t.Fatalf("%v: the order showed as pending for %d frames, of %v", model, pending, sights)
		}
		if first, last := sights[pending], sights[len(sights)-1]; first != (sight{ran: true, obeyed: true}) || last != (sight{obeyed: true}) {
			t.Errorf("%v: after the wait a frame showed %+v, and the last %+v", model, first, last)
		}
	}
}
