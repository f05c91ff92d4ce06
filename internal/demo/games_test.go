//go:build !js

package demo

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/tooltest"
)

// pick clicks a game's or a model's button, and waits for a match that draws a text.
func (b *tab) pick(button, match, text string) {
	b.t.Helper()
	b.click("pick-" + button)
	b.await(fmt.Sprintf(`location.hash == "#%s" && $("notice").hidden && $("scores").rows.length == 2 && drawn[%q]`, match, text))
}

func (b *tab) slide(id string, value int) {
	b.t.Helper()
	eval[chromedp.Void](b, fmt.Sprintf(`$(%[1]q).value = %[2]d; $(%[1]q).dispatchEvent(new Event("input"))`, id, value))
}

func TestPickEachGameAndPlayIt(t *testing.T) {
	chromium := tooltest.Chromium(t)
	url, _ := startDemo(t, options{bots: 1, settings: map[string]string{"harmless": "true", "units": "100"}})
	b := openTab(t, chromium, url+"/#arena-bucket")

	b.await(`$("notice").hidden && mine() && $("input-delay").checkVisibility() && !$("use-predict").checkVisibility()`)
	b.steer("KeyA", "KeyD", "the ship follow the keys", `way * (mine().x - start) > metre()`)
	b.slide("delay", 100)
	fight(b) // on the same link, though with another client
	command(b)
	freeze(b, url+"/skirmish-lockstep")
	if errors := b.consoleErrors(); errors != "" {
		t.Errorf("the console has errors:\n%s", errors)
	}
}

func fight(b *tab) {
	b.pick("duel", "duel-rollback", "YOU")
	checkPicture(b)
	b.try("the fighter walk", func() bool {
		start, middle := eval[float64](b, `drawn.YOU.x`), b.within("screen", 0.5).X
		key, way := "KeyA", -1
		if start < middle {
			key, way = "KeyD", 1
		}
		b.key(key, true)
		defer b.key(key, false)
		time.Sleep(500 * time.Millisecond)
		return b.holds(fmt.Sprintf(`Object.keys(drawn).every(text => !text.startsWith("Round")) && %d * (drawn.YOU.x - %g) > 2 * metre()`, way, start))
	})
	b.await(`$("rollbacks").textContent > 0 && $("rtt").textContent > 150`)
	b.slide("hold", 8)
	b.await(`$("input-delay").textContent > 150 && $("desyncs").textContent == "0"`)
}

func command(b *tab) {
	b.pick("skirmish", "skirmish-lockstep", "1")
	checkPicture(b)
	if !b.holds(`$("pick-snapshots").disabled && !$("rollbacks").checkVisibility()`) {
		b.t.Error("the page offers what does not suit the skirmish under lockstep")
	}
	order(b)
}

// freeze stops the page in the debugger, where it sends nothing, like a hidden one.
// A native player must see the match go on, and the page must then play again.
func freeze(b *tab, invite string) {
	witness, err := client.Join(b.t.Context(), &skirmish.Game, invite, client.Options{})
	if err != nil {
		b.t.Fatal(err)
	}
	defer witness.Close()
	call(b, debugger.Enable, debugger.EnableParams{})
	call(b, debugger.Pause, cdp.Empty{})
	// Points come once a second, so four lots are more than the inputs that were on their way.
	var last uint32
	for lots, deadline := 0, time.Now().Add(patience); lots < 4; time.Sleep(20 * time.Millisecond) {
		if err := witness.Update(time.Now()); err != nil || time.Now().After(deadline) {
			b.t.Fatalf("the match did not go on without the page: %v", err)
		}
		var points uint32
		for _, army := range witness.View().Armies.All() {
			points += army.Score
		}
		if points != last {
			lots, last = lots+1, points
		}
	}
	witness.Close()
	call(b, debugger.Disable, cdp.Empty{})
	b.await(`$("scores").rows.length == 2`)
	order(b)
	b.await(`$("desyncs").textContent == "0"`)
}

// order sends the army to whichever of two places it is not near, and sees it acknowledged and obeyed.
func order(b *tab) {
	to := b.within("screen", 0.35)
	if eval[float64](b, `drawn[1].x`) < b.within("screen", 0.5).X {
		to = b.within("screen", 0.65)
	}
	eval[chromedp.Void](b, `ever = {}`)
	b.do(chromedp.MouseClickXY(to.X, to.Y))
	b.key("KeyM", true) // an attack could be held up by the bot for good
	b.key("KeyM", false)
	b.await(`ever.sent && Object.keys(ever).some(text => text.startsWith("move after"))`)
	b.await(fmt.Sprintf(`Math.abs(drawn[1].x - %g) < 5 * metre()`, to.X))
}
