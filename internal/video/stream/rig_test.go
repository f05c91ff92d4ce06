//go:build !js

package stream

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/internal/video/encode"
)

// patience is how long any one thing may take on a busy machine.
const patience = 60 * time.Second

// lamp is a Source whose corner is lit while KeyL is down. KeyE makes it
// fail, and KeyP panic. Squares fly over the rest, to give the encoder work.
type lamp struct {
	lamps  *lamps
	behind func() time.Duration
	lit    bool
	frames int
}

// lamps opens them.
type lamps struct {
	squares              int
	open                 atomic.Int32
	steps, draws, losses atomic.Int32
	behind               atomic.Int64 // at the last Step
	request              atomic.Pointer[Request]
	click                atomic.Pointer[Event]
}

func (l *lamps) Open(_ context.Context, r Request, behind func() time.Duration) (Source, error) {
	if r.Match == "missing" {
		return nil, errors.New("no such match")
	}
	l.request.Store(&r)
	l.open.Add(1)
	return &lamp{lamps: l, behind: behind}, nil
}

func (l *lamp) Step(_ time.Time, events []Event) error {
	l.lamps.steps.Add(1)
	l.lamps.behind.Store(int64(l.behind()))
	for _, e := range events {
		switch e.Key {
		case "KeyL":
			l.lit = e.Down
		case "Mouse0":
			l.lamps.click.Store(&e)
		case "KeyE":
			return errors.New("<b>game over</b>")
		case "KeyP":
			panic("a secret")
		}
	}
	return nil
}

func (l *lamp) Draw(dst *image.RGBA) {
	fill := func(r image.Rectangle, c color.RGBA) { draw.Draw(dst, r, image.NewUniform(c), image.Point{}, draw.Src) }
	fill(dst.Rect, color.RGBA{20, 30, 60, 255})
	l.frames++
	l.lamps.draws.Add(1)
	for i := range l.lamps.squares {
		turn := float64(l.frames*(i%7+3))/200 + float64(i)
		x, y := int(float64(dst.Rect.Dx())*(1+math.Sin(turn))/2), int(float64(dst.Rect.Dy())*(1+math.Cos(1.3*turn+float64(i)))/2)
		fill(image.Rect(x-10, y-10, x+10, y+10), color.RGBA{uint8(i * 53), uint8(i * 101), uint8(i * 199), 255})
	}
	corner := color.RGBA{A: 255}
	if l.lit {
		corner = color.RGBA{255, 255, 255, 255}
	}
	fill(image.Rect(0, 0, 32, 32), corner)
}

func (l *lamp) Close(lost bool) {
	if lost {
		l.lamps.losses.Add(1)
	}
	l.lamps.open.Add(-1)
}

func newGateway(t testing.TB, cfg Config) *Gateway {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil && cfg.Codec != encode.JPEG {
		tooltest.Lack(t, "ffmpeg on PATH")
	}
	g, err := NewGateway(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	if g.cfg.Codec != cfg.Codec {
		tooltest.Lack(t, "an ffmpeg that encodes "+string(cfg.Codec))
	}
	return g
}

// serve mounts a handler under a path, which the page must not mind, and returns its URL.
func serve(t testing.TB, h http.Handler) string {
	server := httptest.NewServer(http.StripPrefix("/video", h))
	t.Cleanup(server.Close)
	return server.URL + "/video/"
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw " + what)
		}
	}
}

// watcher reads the lamp from the picture.
const watcher = `
	window.probe = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	window.picture = () => document.querySelector("#screen > *");
	window.lit = () => {
		probe.drawImage(picture(), 16, 16, 1, 1, 0, 0, 1, 1);
		return probe.getImageData(0, 0, 1, 1).data[1] > 128;
	};
	window.notice = () => document.getElementById("notice").hidden ? "" : document.getElementById("status").textContent;
	true`

// tab is a page in headless Chromium. Its methods fail the test on any error.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func openTab(t testing.TB) tab {
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(tooltest.Chromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP *.* ~NOTFOUND, EXCLUDE 127.*"), chromedp.Flag("allow-loopback-in-peer-connection", true),
		chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,MediaRouter"))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), flags...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	if _, err := chromedp.Run(ctx, chromedp.EmulateViewport(800, 800)); err != nil {
		t.Fatal(err)
	}
	return tab{t, ctx}
}

func perform[T any](b tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

func (b tab) visit(url string) {
	b.t.Helper()
	perform(b, chromedp.Navigate(url))
	perform(b, chromedp.Evaluate[bool](watcher))
}

// join waits for the first picture.
func (b tab) join(url string) {
	b.t.Helper()
	b.visit(url)
	b.await(`notice() != "Connecting…"`)
	if notice := perform(b, chromedp.Evaluate[string]("notice()")); notice != "" {
		b.t.Fatal(notice)
	}
}

func (b tab) await(condition string) {
	b.t.Helper()
	await(b.t, condition, func() bool { return perform(b, chromedp.Evaluate[bool]("Boolean("+condition+")")) })
}

func (b tab) key(code string, kind input.DispatchKeyEventType) {
	b.t.Helper()
	perform(b, func(ctx context.Context, target *chromedp.Target) (chromedp.Void, error) {
		_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code, Key: code})
		return chromedp.Void{}, err
	})
}
