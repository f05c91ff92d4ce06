//go:build !js

package stream

import (
	"math"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/internal/video/encode"
)

const down, up = input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp

func TestInChromium(t *testing.T) {
	t.Parallel()
	browser := openTab(t).ctx
	start := func(t *testing.T, codec encode.Codec) (tab, *lamps, *Gateway, string) {
		l := &lamps{squares: 4}
		g := newGateway(t, Config{Open: l.Open, Codec: codec})
		return tab{t, browser}, l, g, serve(t, g)
	}
	for _, codec := range []encode.Codec{encode.VP8, encode.H264, encode.JPEG} {
		t.Run("a key changes the picture in "+string(codec), func(t *testing.T) {
			b, l, _, url := start(t, codec)
			if codec == encode.H264 && !perform(b, chromedp.Evaluate[bool](`RTCRtpReceiver.getCapabilities("video").codecs.some((c) => c.mimeType == "video/H264")`)) {
				t.Skip("this build of Chromium has no H.264")
			}
			b.join(url)
			b.await("!lit() && (picture().videoWidth ?? picture().width) == 640")
			b.key("KeyL", down)
			b.await("lit()")
			b.key("KeyL", up)
			b.await("!lit()")
			b.visit("about:blank")
			await(t, "the Source closed", func() bool { return l.open.Load() == 0 })
		})
	}
	t.Run("loss of focus lets keys go, and a click is placed in the picture", func(t *testing.T) {
		b, l, _, url := start(t, encode.JPEG)
		b.join(url)
		b.key("KeyL", down)
		b.await("lit()")
		b.await(`dispatchEvent(new Event("blur"))`)
		b.await("!lit()")
		perform(b, chromedp.MouseClickXY(200, 400+90)) // the picture is 800 by 450, in the middle
		await(t, "the click", func() bool { return l.click.Load() != nil })
		if e := l.click.Load(); math.Abs(e.X-0.25) > 0.01 || math.Abs(e.Y-0.7) > 0.01 {
			t.Errorf("the click is at %g, %g, want 0.25, 0.7", e.X, e.Y)
		}
	})
	t.Run("a page that the server gave up on dials again", func(t *testing.T) {
		if testing.Short() {
			t.Skip("waits out the silence")
		}
		b, l, _, url := start(t, encode.JPEG)
		b.join(url)
		b.await(`(window.send = RTCDataChannel.prototype.send, RTCDataChannel.prototype.send = () => {})`)
		b.await(`notice() == "Reconnecting…" && (RTCDataChannel.prototype.send = send)`)
		b.await(`notice() == ""`)
		if lost, open := l.losses.Load(), l.open.Load(); lost != 1 || open != 1 {
			t.Errorf("%d Sources were lost, and %d are open", lost, open)
		}
	})
	t.Run("each end is shown as text, and the key is kept", func(t *testing.T) {
		b, l, g, url := start(t, encode.JPEG)
		b.visit(url + "?match=missing")
		b.await(`notice() == "no such match"`)
		b.join(url + "?match=m&name=Ann#credential=c")
		first := *l.request.Load()
		if want := (Request{"m", "Ann", first.Key, "c"}); first != want || len(first.Key) != 32 {
			t.Errorf("the request is %+v", first)
		}
		b.key("KeyP", down)
		b.await(`notice() == "the game failed on the server"`)
		b.join(url + "?name=Ann&match=m")
		if again := l.request.Load(); again.Key != first.Key {
			t.Errorf("the key was %s and is %s", first.Key, again.Key)
		}
		b.key("KeyE", down)
		b.await(`notice() == "<b>game over</b>"`)
		b.join(url)
		g.Close()
		if open := l.open.Load(); open != 0 {
			t.Errorf("%d Sources outlive the gateway", open)
		}
		b.await(`notice() == "the server has stopped"`)
	})
}
