//go:build !js

package demo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/display/screens"
	"github.com/sametick/sametick/internal/tooltest"
	streaming "github.com/sametick/sametick/internal/video/command"
)

// ownShip finds the player's ship in the picture by its colour, and gives how far across it is.
const ownShip = `window.ship = () => {
	const picture = document.querySelector("#screen > *, #stream > *"), context = new OffscreenCanvas(640, 360).getContext("2d");
	if (!picture) return NaN;
	context.drawImage(picture, 0, 0);
	context.clearRect(0, 320, 210, 40); // the gauges have its colour too
	const {data} = context.getImageData(0, 0, 640, 360), xs = [];
	for (let i = 0; i < data.length; i += 4) if (data[i] < 130 && data[i+1] > 190 && data[i+2] > 220) xs.push(i / 4 % 640);
	return xs.length < 8 ? NaN : xs.sort((a, b) => a - b)[xs.length >> 1];
}`

// serveVideo returns the URL that serve prints.
func serveVideo(t *testing.T, args ...string) string {
	ctx, cancel := context.WithCancel(t.Context())
	stdout, writer := io.Pipe()
	root, done := commands.Root("sametick", "", streaming.For(&arena.Game, sametick.Hooks[arena.State]{}, screens.Arena)), make(chan error, 1)
	root.SetArgs(append([]string{"serve", "--sync", "video", "--addr", "127.0.0.1:0"}, args...))
	root.SetOut(writer)
	root.SetErr(t.Output())
	go func() {
		done <- root.ExecuteContext(ctx)
		_ = writer.Close()
	}()
	t.Cleanup(func() {
		if cancel(); <-done != nil {
			t.Error("serve failed")
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	_, url, found := strings.Cut(strings.TrimSpace(line), " at ")
	if !found {
		t.Fatalf("serve printed %q", line)
	}
	return url
}

func TestChromiumFliesAShipThatServeStreams(t *testing.T) {
	b := openTab(t, tooltest.Chromium(t), "about:blank")
	for element, ffmpeg := range map[string]string{"video": "ffmpeg", "canvas": "no-such-ffmpeg"} {
		t.Run(element, func(t *testing.T) {
			var args []string
			if element == "canvas" {
				args = []string{"--ffmpeg", ffmpeg}
			} else {
				tooltest.Need(t, ffmpeg)
			}
			b := &tab{t: t, ctx: b.ctx}
			b.do(chromedp.Navigate(serveVideo(t, args...)))
			b.await(ownShip)
			b.await(fmt.Sprintf(`(p => (p?.videoWidth ?? p?.width) == 640 && (p.videoHeight ?? p.height) == 360)(document.querySelector(%q))`, element))
			flyStreamedShip(b)
		})
	}
}

func flyStreamedShip(b *tab) {
	b.t.Helper()
	// It may start under the gauges, or beside a wall.
	keys, tries := [...]string{"KeyW", "KeyA", "KeyS", "KeyD"}, 0
	b.try("the ship move", func() bool {
		for i, key := range keys {
			b.key(key, i == tries/5%len(keys))
		}
		tries++
		return b.holds("Math.abs(ship() - (window.start ||= ship())) > 16")
	})
}

func TestChromiumPicksVideoAndComesBack(t *testing.T) {
	chromium := tooltest.Chromium(t)
	url, _ := startDemo(t, options{bots: 1, settings: map[string]string{"harmless": "true"}})
	b := openTab(t, chromium, url)
	b.await(`$("notice").hidden`)
	b.await(ownShip)
	b.await(`window.RTCPeerConnection = class extends RTCPeerConnection { constructor(...args) { super(...args); window.peer = this; } }`)
	b.click("pick-video")
	b.await(`$("notice").hidden && $("stream").firstChild && !["screen", "lobby-toggle"].some(id => $(id).checkVisibility())`)
	b.click("delay") // 150 ms each way, and the keys must not stay with the slider
	flyStreamedShip(b)
	b.await(`$("rtt").textContent >= 2 * $("delay").value && $("delay").value > 100 && $("pictures").textContent > 0 && $("down").textContent > 0`)
	b.await(`$("scores").rows.length == 2 && $("scores").querySelector(".own") && !$("scores").querySelector(".own").innerText.includes("Zigzag")`)
	b.click("pick-snapshots")
	b.await(`$("notice").hidden && peer.connectionState == "closed" && !$("stream").firstChild && $("screen").checkVisibility() && mine()`)
	if errors := b.consoleErrors(); errors != "" {
		t.Errorf("the console has errors:\n%s", errors)
	}
}
