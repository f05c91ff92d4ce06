//go:build !js

package demo

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// patience is how long any one thing may take on a busy machine.
const patience = 90 * time.Second

// spy notes where the last frame drew each text, in the window's pixels, and which
// were ever drawn, so that the tests see what a player sees and the page needs no hooks.
const spy = `
	window.drawn = {};
	window.ever = {};
	window.$ = (id) => document.getElementById(id);
	const {clearRect, fillText} = CanvasRenderingContext2D.prototype;
	CanvasRenderingContext2D.prototype.clearRect = function (...args) {
		if (this.canvas.id == "screen") drawn = {};
		clearRect.apply(this, args);
	};
	CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
		const box = this.canvas.getBoundingClientRect(), scale = box.width / this.canvas.width;
		drawn[text] ??= {x: box.x + x * scale, y: box.y + y * scale};
		ever[text] = true;
		fillText.call(this, text, x, y);
	};
	window.mine = () => drawn[$("name").placeholder];
	window.metre = () => $("screen").clientWidth / 40;
`

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// tab is a page in headless Chromium. Its methods fail the test on any error.
type tab struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	errors []string
}

// startDemo returns the demo's URL, and what stops it.
func startDemo(t *testing.T, opts options) (string, func()) {
	ctx, cancel := context.WithCancel(t.Context())
	stdout, writer := io.Pipe()
	done := make(chan error, 1)
	opts.addr = cmp.Or(opts.addr, "127.0.0.1:0")
	go func() {
		done <- run(ctx, opts, writer, t.Output())
		_ = writer.Close()
	}()
	stop := sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal("the demo did not start")
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "play at ")), stop
}

func openTab(t testing.TB, chromium, url string) *tab {
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("allow-loopback-in-peer-connection", true), chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,MediaRouter"))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), flags...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.IsException() || m.Type == chromedp.ConsoleError || strings.Contains(m.Text, "panic") {
				b.mu.Lock()
				b.errors = append(b.errors, m.String())
				b.mu.Unlock()
			}
		}
	}()
	call(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: spy})
	b.do(chromedp.EmulateViewport(1024, 640), chromedp.Navigate(url))
	return b
}

func (b *tab) consoleErrors() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.errors, "\n")
}

func perform[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%v\nconsole: %s", err, b.consoleErrors())
	}
	return result
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	perform(b, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, params)
	})
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	perform(b, chromedp.Steps(steps...))
}

func eval[T any](b *tab, script string) T {
	b.t.Helper()
	return perform(b, chromedp.Evaluate[T](script))
}

func (b *tab) holds(condition string) bool {
	b.t.Helper()
	return eval[bool](b, "Boolean("+condition+")")
}

// try repeats attempt until it succeeds.
func (b *tab) try(what string, attempt func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !attempt(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("never saw %s\nconsole: %s\npage: %s", what, b.consoleErrors(), eval[string](b, "document.body.innerText"))
		}
	}
}

// await bears with errors, since a change of game loads the page again.
func (b *tab) await(condition string) {
	b.t.Helper()
	b.try(condition, func() bool {
		ctx, cancel := context.WithTimeout(b.ctx, patience)
		defer cancel()
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		return err == nil && holds
	})
}

func (b *tab) key(code string, down bool) {
	b.t.Helper()
	event := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyUp, Code: code, Key: code}
	if event.WindowsVirtualKeyCode = map[string]int64{"ArrowLeft": 37, "ArrowRight": 39}[code]; down {
		event.Type = input.DispatchKeyEventTypeKeyDown
	}
	call(b, input.DispatchKeyEvent, event)
}

// within is a point at a share of an element's width, halfway down.
func (b *tab) within(id string, share float64) point {
	b.t.Helper()
	return eval[point](b, fmt.Sprintf(`(box => ({x: box.x + %g * box.width, y: box.y + box.height / 2}))($(%q).getBoundingClientRect())`, share, id))
}

func (b *tab) click(id string) {
	b.t.Helper()
	at := b.within(id, 0.5)
	b.do(chromedp.MouseClickXY(at.X, at.Y))
}

func (b *tab) write(text string) {
	b.t.Helper()
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}
