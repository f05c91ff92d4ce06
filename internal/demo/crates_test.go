//go:build !js

package demo

import (
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
)

// stackACrate drags the nearest crate of the heap's bottom row to the player's dock, and sees it score.
func stackACrate(b *tab) {
	b.t.Helper()
	b.await(`mine() && drawn["YOUR DOCK"]`)
	// Positions are in metres from the player's own wall, and above the floor.
	mouse := func(kind input.DispatchMouseEventType, x, y float64) {
		at := eval[point](b, fmt.Sprintf(`(box => ({x: drawn["YOUR DOCK"].x < drawn["THEIR DOCK"].x ? box.left + %[1]g * metre() : box.right - %[1]g * metre(),
			y: box.top + (22.4 - %[2]g) * metre()}))($("screen").getBoundingClientRect())`, x, y))
		call(b, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, ClickCount: 1})
	}
	b.try("a crate score", func() bool {
		mouse(input.DispatchMouseEventTypeMousePressed, 11.2, 1)
		time.Sleep(300 * time.Millisecond)
		mouse(input.DispatchMouseEventTypeMouseMoved, 5.8, 1.5)
		time.Sleep(700 * time.Millisecond)
		mouse(input.DispatchMouseEventTypeMouseReleased, 5.8, 1.5)
		time.Sleep(time.Second)
		return b.holds(`document.querySelector("#scores .own").cells[1].textContent > 0`)
	})
}

func playCratesUnderLag(b *tab) {
	b.await(`$("notice").hidden && $("rows").checkVisibility() && !$("use-predict").checkVisibility()`)
	checkPicture(b)
	b.slide("delay", 75)
	b.slide("loss", 5)
	stackACrate(b)
	b.steer("KeyA", "KeyD", "the docker follow the keys", `way * (mine().x - start) > metre()`)
	if errors := b.consoleErrors(); errors != "" {
		b.t.Errorf("the console has errors:\n%s", errors)
	}
}
