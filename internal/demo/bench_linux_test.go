package demo

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/internal/video/encode"
)

const (
	benchBots = 5
	// idleTime is how long the server is measured with the bots alone.
	idleTime = 5 * time.Second
)

// meter plays from the first picture on. It flies about, and presses Space at an uneven time
// after each reload. The game's Step then launches a rocket, which empties the rocket's gauge.
// It notes how long that takes to be in a frame that the browser renders, and when each frame is.
const meter = `{
	const delays = [], frames = [], probe = new OffscreenCanvas(8, 1).getContext("2d", {willReadFrequently: true});
	const key = (code, down) => document.body.dispatchEvent(new KeyboardEvent(down ? "keydown" : "keyup", {code, bubbles: true}));
	// A full gauge is orange. The drawing is 40 by 24 metres, in the middle of the picture.
	const loaded = (picture) => {
		const width = picture.videoWidth ?? picture.width, height = picture.videoHeight ?? picture.height, metre = Math.min(width / 40, height / 24);
		probe.clearRect(0, 0, 8, 1);
		probe.drawImage(picture, width / 2 - 11 * metre, height / 2 + 11.25 * metre - 0.5, 2.4 * metre, 1, 0, 0, 8, 1);
		const {data} = probe.getImageData(0, 0, 8, 1);
		return data.filter((red, i) => i % 4 == 0 && red > 130 && red > data[i + 2] + 25).length > 4;
	};
	let due, pressedAt;
	const shown = (picture) => {
		const now = performance.now();
		frames.push(now);
		if (pressedAt && !loaded(picture)) {
			delays.push(now - pressedAt);
			due = pressedAt = 0;
		} else if (!due && loaded(picture)) {
			due = setTimeout(() => {
				pressedAt = performance.now();
				key("Space", true);
				key("Space", false);
			}, 100 + 100 * Math.random());
		}
	};
	const keys = ["KeyW", "KeyD", "KeyS", "KeyA"];
	let turns = 0;
	setInterval(() => frames.length && (key(keys[turns % 4], false), key(keys[++turns % 4], true)), 900);

	// Under snapshots, the page paints in an animation frame. A JPEG is painted before one.
	addEventListener("DOMContentLoaded", () => {
		const paint = window.paintShapes;
		if (paint) window.paintShapes = (context, ...rest) => (paint(context, ...rest), context.canvas.id == "screen" && shown(context.canvas));
	});
	const {drawImage} = CanvasRenderingContext2D.prototype;
	let request;
	CanvasRenderingContext2D.prototype.drawImage = function (source, ...rest) {
		drawImage.call(this, source, ...rest);
		if (!(source instanceof ImageBitmap)) return;
		cancelAnimationFrame(request);
		request = requestAnimationFrame(() => shown(this.canvas));
	};
	const watch = (video) => video.requestVideoFrameCallback(() => (watch(video), shown(video)));
	document.addEventListener("loadstart", ({target}) => watch(target), true);

	window.readings = () => ({delays, frames, now: performance.now(), waiting: pressedAt ? performance.now() - pressedAt : 0});
}`

// readings are the meter's, in milliseconds. Frames and Now count from the page's load.
type readings struct {
	Delays  []float64 `json:"delays"`
	Frames  []float64 `json:"frames"`
	Now     float64   `json:"now"`
	Waiting float64   `json:"waiting"` // for the last key's effect
}

// BenchmarkArenaInChromium plays for a second a round, and a rocket takes 2.5 to reload, so give it -benchtime=60x.
func BenchmarkArenaInChromium(b *testing.B) {
	for _, link := range []struct{ name, spec string }{{"loopback", "loss=0%"}, {"thin", "rate=500kbit,loss=2%"}} {
		for _, way := range []string{"vp8", "h264", "jpeg", "snapshots"} {
			b.Run(link.name+"/"+way, func(b *testing.B) { playArena(b, way, link.spec) })
		}
	}
}

func playArena(b *testing.B, way, spec string) {
	if codec := encode.Codec(way); way != "snapshots" {
		if chosen, _ := encode.Choose(codec, "", slog.New(slog.DiscardHandler)); chosen != codec {
			tooltest.Lack(b, "an ffmpeg that encodes "+way)
		}
	}
	browser := openTab(b, tooltest.Chromium(b), "about:blank")
	call(browser, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: meter})
	s := startArenaServer(b, way)
	url, link := s.behind(spec)

	var bots sync.WaitGroup
	defer bots.Wait()
	playing, stop := context.WithCancel(b.Context())
	defer stop()
	for i := range benchBots {
		bots.Go(func() {
			opts := client.Options{Name: callSign(i), Credential: s.credential}
			if err := newGames(nil)["arena"].play(playing, s.invite, opts); playing.Err() == nil {
				b.Errorf("a bot dropped out: %v", err)
			}
		})
	}
	time.Sleep(time.Second)
	idleFrom := s.usage()
	time.Sleep(idleTime)
	idleTo := s.usage()

	browser.do(chromedp.Navigate(url))
	browser.await("readings().frames.length")
	if way == "snapshots" {
		browser.await(`$("status").textContent == "WebTransport"`) // a WebSocket would go round the link
	}
	from, before := s.usage(), link.Load().Stats()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	r, after := eval[readings](browser, "readings()"), link.Load().Stats()
	stop()
	to := s.stop()

	share := func(used time.Duration, from, to usage) float64 {
		return 100 * used.Seconds() / to.at.Sub(from.at).Seconds()
	}
	r.report(b)
	b.ReportMetric(float64(after.DownBytes-before.DownBytes)/125/b.Elapsed().Seconds(), "down-kbit/s")
	b.ReportMetric(float64(after.UpBytes-before.UpBytes)/125/b.Elapsed().Seconds(), "up-kbit/s")
	b.ReportMetric(share(to.own-from.own, from, to)-share(idleTo.own-idleFrom.own, idleFrom, idleTo), "server-%core")
	b.ReportMetric(share(to.children-from.children, from, to), "ffmpeg-%core")
}

func (r readings) report(b *testing.B) {
	if len(r.Delays) == 0 || r.Waiting > 5000 {
		b.Fatalf("a key did not change the picture, after %d that did", len(r.Delays))
	}
	freeze := r.Now - r.Frames[len(r.Frames)-1]
	for i, at := range r.Frames[1:] {
		freeze = max(freeze, at-r.Frames[i])
	}
	slices.Sort(r.Delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(r.Delays)), "keys")
	b.ReportMetric(r.Delays[len(r.Delays)/2], "median-ms")
	b.ReportMetric(slices.Max(r.Delays), "worst-ms")
	b.ReportMetric(r.Frames[0], "first-picture-ms")
	b.ReportMetric(freeze, "freeze-ms")
	b.ReportMetric(1000*float64(len(r.Frames))/(r.Now-r.Frames[0]), "frames/s")
}
