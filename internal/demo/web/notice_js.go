package web

import (
	"context"
	"fmt"
	"syscall/js"
	"time"
)

// notice covers the game while there is no session, and says why.
type notice struct {
	root, title, detail, button js.Value
	clicked                     chan struct{}
}

func newNotice() *notice {
	n := &notice{byID("notice"), byID("notice-title"), byID("notice-detail"), byID("notice-button"), make(chan struct{})}
	on(n.button, "click", func(js.Value) {
		select {
		case n.clicked <- struct{}{}:
		default:
		}
	})
	return n
}

func (n *notice) show(title, detail, button string) {
	setText(n.title, title)
	setText(n.detail, detail)
	setText(n.button, button)
	n.button.Set("hidden", button == "")
	n.root.Set("hidden", false)
}

func (n *notice) hide() { n.root.Set("hidden", true) }

// countDown blocks for wait, or until the player or ctx cuts it short.
func (n *notice) countDown(ctx context.Context, title string, why error, wait time.Duration) {
	n.show(title, why.Error(), "Rejoin now")
	for ; wait > 0; wait -= time.Second {
		setText(n.button, fmt.Sprintf("Rejoin now (%d)", wait/time.Second))
		select {
		case <-n.clicked:
			return
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

// await blocks until the player presses the button, or ctx ends.
func (n *notice) await(ctx context.Context, title string, why error, button string) {
	n.show(title, why.Error(), button)
	select {
	case <-n.clicked:
	case <-ctx.Done():
	}
}

// offerReload blocks until the player takes the offer.
func (n *notice) offerReload(why error) {
	n.await(context.Background(), "The server runs another build", why, "Reload")
	window.Get("location").Call("reload")
}
