package starter

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/internal/installtest"
	"github.com/sametick/sametick/internal/tooltest"
)

// patience is how long any one thing may take on a busy machine.
const patience = 2 * time.Minute

// screen is what one player sees, at 640 by 400, and their keyboard.
type screen struct {
	name string
	look func() image.Image
	// key takes Left or Right.
	key func(name string, down bool)
	// browse sends a tab to another page, and back presses its Back button. A window has neither.
	browse func(url string)
	back   func()
}

// find returns where the middle of a colour is across the rink, if there is about as much of it as a skater has.
func find(picture image.Image, c color.RGBA) (x int, ok bool) {
	const rinkLeft, rinkMiddle, least = 235, 430, 150
	sum, count := 0, 0
	for y := range picture.Bounds().Dy() {
		for x := rinkLeft; x < picture.Bounds().Dx(); x++ {
			if color.RGBAModel.Convert(picture.At(x, y)) == c {
				sum, count = sum+x, count+1
			}
		}
	}
	return sum/max(count, 1) - rinkMiddle, count >= least
}

// has makes await wait for a colour.
func has(c color.RGBA) func(image.Image) bool {
	return func(picture image.Image) bool {
		_, ok := find(picture, c)
		return ok
	}
}

// await waits for a picture, and keeps it or the last in the test's artifacts: see go test -artifacts.
func (s screen) await(t *testing.T, what string, shows func(image.Image) bool) {
	t.Helper()
	picture := s.look()
	for deadline := time.Now().Add(patience); !shows(picture); picture = s.look() {
		if time.Now().After(deadline) {
			defer t.Fatalf("%s never showed %s", s.name, what)
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	if err := os.WriteFile(filepath.Join(t.ArtifactDir(), s.name+" shows "+what+".png"), file.Bytes(), 0o666); err != nil {
		t.Error(err)
	}
}

func openTab(t *testing.T, name, chromium, url string) screen {
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.WSURLReadTimeout(patience))
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), flags...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	// Drawing in software at the full rate would take every core.
	const fewFrames = `const next = requestAnimationFrame; requestAnimationFrame = (draw) => setTimeout(() => next(draw), 100)`
	slow := call(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: fewFrames})
	if _, err := chromedp.Run(ctx, chromedp.Steps(chromedp.EmulateViewport(640, 400), slow, chromedp.Navigate(url))); err != nil {
		t.Fatal(err)
	}
	return screen{name, func() image.Image {
		picture, err := png.Decode(bytes.NewReader(inTab(ctx, t, chromedp.CaptureScreenshot())))
		if err != nil {
			t.Fatal(err)
		}
		return picture
	}, func(key string, down bool) {
		event := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyUp, Code: "Arrow" + key, Key: "Arrow" + key}
		if down {
			event.Type = input.DispatchKeyEventTypeKeyDown
		}
		inTab(ctx, t, call(input.DispatchKeyEvent, event))
	}, func(url string) {
		inTab(ctx, t, chromedp.Navigate(url))
	}, func() {
		inTab(ctx, t, chromedp.NavigateBack())
	}}
}

func call[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return func(ctx context.Context, target *chromedp.Target) (none chromedp.Void, err error) {
		_, err = cdp.Call(ctx, target, command, params)
		return none, err
	}
}

func inTab[T any](ctx context.Context, t *testing.T, action chromedp.Action[T]) T {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// start runs a program until the test ends, and returns its standard output.
func start(t *testing.T, dir string, env []string, program string, args ...string) *bufio.Reader {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = dir, env, t.Output(), 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return bufio.NewReader(stdout)
}

// openWindow runs a desktop client on a display of its own, which the window fills.
func openWindow(t *testing.T, name, program string, args ...string) screen {
	tooltest.Need(t, "Xvfb")
	dir := t.TempDir()
	number, err := start(t, dir, nil, "Xvfb", "-displayfd", "1", "-screen", "0", "960x600x24", "-nolisten", "tcp", "-noreset", "-fbdir", dir).ReadString('\n')
	if err != nil {
		t.Fatal("Xvfb did not start")
	}
	env := append(os.Environ(), "DISPLAY=:"+strings.TrimSpace(number), "LP_NUM_THREADS=1")
	start(t, dir, env, program, args...)
	return screen{name, func() image.Image {
		// An XWD file is a header that starts with its size, 12 bytes for each colour, and then the pixels.
		file := []byte(read(t, dir, "Xvfb_screen0"))
		pixels := file[binary.BigEndian.Uint32(file)+12*binary.BigEndian.Uint32(file[76:]):]
		picture := image.NewRGBA(image.Rect(0, 0, 640, 400))
		for i := range 640 * 400 {
			x, y := i%640, i/640
			p := pixels[4*(y*3/2*960+x*3/2):]
			picture.SetRGBA(x, y, color.RGBA{p[2], p[1], p[0], 255})
		}
		return picture
	}, func(key string, down bool) {
		// With no window manager, nobody else gives the window the keys.
		window := installtest.Run(t, dir, env, "xdotool", "search", "--onlyvisible", "--name", placeholder)
		installtest.Run(t, dir, env, "xdotool", "windowfocus", "--sync", window, map[bool]string{true: "keydown", false: "keyup"}[down], key)
	}, nil, nil}
}
