//go:build !js

package demo

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sametick/sametick/internal/tooltest"
)

func TestPlayInABrowser(t *testing.T) {
	chromium := tooltest.Chromium(t)
	// Nobody dies in a harmless match, so only the keys move the player's ship.
	opts := options{bots: 3, settings: map[string]string{"harmless": "true"}}
	url, stop := startDemo(t, opts)
	b := openTab(t, chromium, url)

	b.await(`$("notice").hidden && mine() && $("scores").rows.length == 4 && (drawn.Zigzag || drawn.Quasar || drawn.Rivet)`)
	b.await(`$("status").textContent == "WebTransport"`)
	checkPicture(b)
	b.steer("KeyA", "KeyD", "the ship follow the keys", `way * (mine().x - start) > metre()`)
	loseFocus(b)
	shoot(b)
	chat(b)
	feelTheLink(b)
	rename(b)
	if errors := b.consoleErrors(); errors != "" {
		t.Errorf("the console has errors:\n%s", errors)
	}

	stop()
	b.await(`!$("notice").hidden && $("notice-detail").textContent`)
	opts.addr = strings.TrimPrefix(url, "http://")
	startDemo(t, opts)
	b.await(`$("notice").hidden && $("scores").rows.length == 4`)
}

func checkPicture(b *tab) {
	colours := eval[int](b, `new Set(new Uint32Array($("screen").getContext("2d").getImageData(0, 0, $("screen").width, $("screen").height).data.buffer)).size`)
	if colours < 100 {
		b.t.Errorf("the drawing has only %d colours", colours)
	}
	if !b.holds(`document.documentElement.scrollHeight <= innerHeight && document.documentElement.scrollWidth <= innerWidth`) {
		b.t.Error("the page scrolls at 1024 by 640")
	}
}

// steer flies left and right in turn, since a wall may be in the way, until a
// condition holds. That may use way, which is -1 or 1, and start, the ship's X at the turn.
func (b *tab) steer(left, right, what, condition string) {
	b.t.Helper()
	way := -1
	b.try(what, func() bool {
		way = -way
		key := map[int]string{-1: left, 1: right}[way]
		test := fmt.Sprintf(`((way, start) => %s)(%d, %g)`, condition, way, eval[float64](b, `mine().x`))
		b.key(key, true)
		defer b.key(key, false)
		for turn := time.Now().Add(2 * time.Second); time.Now().Before(turn); time.Sleep(30 * time.Millisecond) {
			if b.holds(test) {
				return true
			}
		}
		return false
	})
}

// loseFocus checks that a key whose release never comes does not stick. A ship
// that is stuck flying left cannot fly right, since the two keys cancel.
func loseFocus(b *tab) {
	b.key("ArrowLeft", true)
	eval[chromedp.Void](b, `dispatchEvent(new Event("blur"))`)
	b.steer("KeyA", "KeyD", "the ship fly right after a blur", `mine().x - start > 3 * metre()`)
}

// shoot flies about as it fires, since the bots may be fighting behind a wall.
func shoot(b *tab) {
	keys, began := [...]string{"KeyD", "KeyS", "KeyA", "KeyW"}, time.Now()
	b.try("a confirmed hit", func() bool {
		key := keys[int(time.Since(began)/(1700*time.Millisecond))%len(keys)]
		b.key(key, true)
		defer b.key(key, false)
		time.Sleep(100 * time.Millisecond)
		// A name is drawn above its ship, if that is in sight.
		at := eval[point](b, `["Zigzag", "Quasar", "Rivet"].map(name => drawn[name] ?? drawn.GUN).map(p => ({x: p.x, y: p.y + (p == drawn.GUN ? 0 : 1.7 * metre())}))
			.sort((p, q) => Math.hypot(p.x - mine().x, p.y - mine().y) - Math.hypot(q.x - mine().x, q.y - mine().y))[0]`)
		b.do(chromedp.MouseClickXY(at.X, at.Y))
		return b.holds(`parseInt($("hits").textContent) > 0`)
	})
	b.await(`drawn.ROCKET`)
	b.try("a rocket reload", func() bool {
		b.key("Space", true)
		b.key("Space", false)
		return b.holds(`drawn.RELOADING`)
	})
}

func chat(b *tab) {
	const markup = `<img src=x onerror=alert(1)><b>wasd</b>`
	b.key("Enter", true)
	b.key("Enter", false)
	b.do(chromedp.KeyEvent(markup + kb.Enter))
	b.await(fmt.Sprintf(`$("chat-log").textContent.includes(%q)`, markup))
	if b.holds(`$("chat-log").querySelector("img, b") || document.activeElement == $("chat")`) {
		b.t.Error("a line of chat became markup, or kept the keyboard")
	}
	b.try("the rate limit", func() bool {
		return b.holds(`[1, 2, 3, 4].map(n => { $("chat").value = n; $("chat").form.requestSubmit() }) &&
			$("chat-log").textContent.includes("too fast")`)
	})
}

func feelTheLink(b *tab) {
	from, to := b.within("delay", 0.02), b.within("delay", 0.7)
	b.do(chromedp.DragAndDropXY(from.X, from.Y, to.X, to.Y))
	delay := eval[int](b, `$("delay").valueAsNumber`)
	if delay < 150 {
		b.t.Fatalf("the slider went to %d ms", delay)
	}
	b.await(fmt.Sprintf(`$("rtt").textContent > %d`, 2*delay-50))
	b.steer("ArrowLeft", "ArrowRight", "the arrows work after a slider", `way * (mine().x - start) > metre()`)
	if now := eval[int](b, `$("delay").valueAsNumber`); now != delay {
		b.t.Errorf("the arrows moved the slider from %d to %d", delay, now)
	}

	b.click("ghosts")
	b.await(`drawn["on host"]`)
	const lead = `way * (mine().x - start) > metre() && way * (mine().x - drawn["on host"].x)`
	b.steer("KeyA", "KeyD", "a predicted ship lead its ghost", lead+` > metre()`)
	b.click("use-predict")
	b.steer("KeyA", "KeyD", "an unpredicted ship trail its ghost", lead+` < -metre()`)

	b.click("all-off")
	b.await(`!$("techniques").querySelector(":checked")`)
	b.click("all-on")
	b.await(`!$("techniques").querySelector("input:not(:checked)")`)
}

func rename(b *tab) {
	b.click("name")
	b.write("<i>" + strings.Repeat("é", 20))
	b.do(chromedp.KeyEvent(kb.Enter))
	b.await(fmt.Sprintf(`$("notice").hidden && $("scores").querySelector(".own td")?.textContent == %q`, "<i>"+strings.Repeat("é", 14)))
	b.await(`$("scores").rows.length == 4`)
}
