package scene

import (
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
	"github.com/sametick/sametick/internal/display/draw/drawtest"
)

// desk is one player at the controls.
type desk struct {
	*sametick.Sim[skirmish.State, skirmish.Input]
	*Scene
	controls.Frame
	drawtest.Recorder
}

func newDesk(t *testing.T, units string) *desk {
	sim, err := sametick.NewSim(&skirmish.Game, sametick.SimOptions{Settings: map[string]string{"units": units}})
	if err != nil {
		t.Fatal(err)
	}
	d := &desk{Sim: sim, Scene: New(sim.Join(sametick.Identity{Name: "Ace"}), skirmish.Game.TickRate)}
	d.T = t
	d.frame()
	return d
}

// frame plays one, and returns the order that it gave.
func (d *desk) frame() (order skirmish.Order) {
	d.Input(d.As(d.me), d.Take())
	if err := d.Step(); err != nil {
		d.T.Fatal(err)
	}
	d.Texts = d.Texts[:0]
	d.Observe(d.State(), d.now+d.tick)
	d.Draw(&d.Recorder, d.State())
	for _, given := range d.State().Orders.All() {
		order = given
	}
	return order
}

func (d *desk) tap(b controls.Buttons, at draw.Point) skirmish.Order {
	d.Pointer = at
	d.Press(b)
	d.Release(b)
	return d.frame()
}

func TestOrdersGoToTheSelectedSquadsAndStayOnTheField(t *testing.T) {
	d, middle := newDesk(t, "800"), draw.Point{X: 20, Y: 12} // on a field of 100 by 60 m
	expect := func(got, want skirmish.Order) {
		t.Helper()
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	_, army := d.State().Armies.OwnedBy(d.me)
	home, tent := d.place(army.Home), d.place(army.Goals[0].To)
	d.tap(controls.MouseLeft, tent.Plus(1.2, 0))
	expect(d.tap(controls.MouseRight, middle), skirmish.Order{Squads: 1, To: fixed.V(50, 30), Attack: true})
	d.tap(controls.Key("Digit4"), middle)
	d.tap(controls.MouseLeft, middle) // on nothing
	expect(d.tap(controls.KeyM, draw.Point{X: -5, Y: 90}), skirmish.Order{Squads: 1 << 3, To: fixed.V(0, 60)})

	d.Pointer = home.Plus(-2.4, 5)
	d.Press(controls.MouseLeft)
	d.frame()
	d.Pointer = home.Plus(-4, -5)
	d.Release(controls.MouseLeft)
	d.frame()
	expect(d.tap(controls.KeyA, middle), skirmish.Order{Squads: 1<<2 | 1<<3, To: fixed.V(50, 30), Attack: true})
	d.tap(controls.Space, middle)
	expect(d.tap(controls.KeyM, middle), skirmish.Order{Squads: skirmish.AllSquads, To: fixed.V(50, 30)})
}

func TestAnOrderThatIsRefusedSaysSo(t *testing.T) {
	d := newDesk(t, "100")
	view := skirmish.Game.Clone(d.State()) // which takes no commands
	d.Press(controls.MouseRight)
	d.Input(view, d.Take())
	if d.frame(); !slices.Contains(d.Texts, "not sent") {
		t.Errorf("drew %q", d.Texts)
	}
}

func TestARoundIsDrawnAndThenForgotten(t *testing.T) {
	d, falls := newDesk(t, "100"), 0
	rival := d.Join(sametick.Identity{Name: "Rival"})
	play := skirmish.Game.Bot(rival, 1)
	for d.tap(controls.MouseRight, draw.Point{X: 20, Y: 12}); !slices.Contains(d.Texts, "Rival wins the round"); falls += len(d.falls) {
		if play(d.As(rival), d.now); d.now > 10*time.Minute {
			t.Fatalf("the last frame drew %q", d.Texts)
		}
		d.frame()
	}
	view := skirmish.Game.Clone(d.State())
	d.Texts = nil
	d.Observe(view, d.now+time.Minute)
	if d.Draw(&d.Recorder, view); falls == 0 || len(d.falls) > 0 || slices.Contains(d.Texts, "Rival wins the round") {
		t.Errorf("falls showed %d times, and a minute later there are %d, with %q", falls, len(d.falls), d.Texts)
	}
}
