//go:build !js

package commands

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
)

// enter makes a folder of files the working directory.
func enter(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := (siteFile{name, []byte(text)}).replaceIn("."); err != nil {
			t.Fatal(err)
		}
	}
}

func executeWithClient(ctx context.Context, stdout io.Writer, hooks sametick.Hooks[arena.State], args string) error {
	root := WithClient(For(&arena.Game, hooks), "./client")
	root.SetArgs(strings.Fields(args))
	root.SetOut(stdout)
	root.SetErr(io.Discard)
	return root.ExecuteContext(ctx)
}

func TestFolderServesOnlyItsPlainFiles(t *testing.T) {
	enter(t, map[string]string{
		"secret": "", "site/index.html": "page", "site/.env": "", "site/sub/x": "",
		"site/new.wasm": "plain", "site/new.wasm.gz": "packed", "site/stale.js": "plain", "site/stale.js.gz": "packed",
	})
	old := time.Now().Add(-time.Hour)
	if err := errors.Join(os.Chtimes("site/new.wasm", old, old), os.Chtimes("site/stale.js.gz", old, old)); err != nil {
		t.Fatal(err)
	}
	_ = os.Symlink("../secret", "site/link") // Windows may refuse
	const missing = "404 page not found\n"
	for _, c := range []struct{ path, accept, want string }{
		{"/", "", "page"}, {"/new.wasm", "br, gzip", "packed"}, {"/new.wasm", "gzip;q=0", "plain"}, {"/stale.js", "gzip", "plain"},
		{"/.env", "", missing}, {"/sub/", "", missing}, {"/sub", "", missing}, {"/../secret", "", missing}, {"/link", "", missing},
	} {
		r, w := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		r.Header.Set("Accept-Encoding", c.accept)
		folder("site").ServeHTTP(w, r)
		h := w.Header()
		if w.Body.String() != c.want || (h.Get("Content-Encoding") == "gzip") != (c.want == "packed") ||
			c.path == "/new.wasm" && h.Get("Content-Type") != "application/wasm" {
			t.Errorf("%+v: got %q with %v", c, w.Body, h)
		}
	}
}

func TestAnOlderGzipIsSentOnlyIfItHasTheSameContents(t *testing.T) {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, "one")
	_ = w.Close()
	enter(t, map[string]string{"copied.js": "one", "copied.js.gz": packed.String(), "edited.js": "two", "edited.js.gz": packed.String()})
	for name, want := range map[string]string{"copied.js": packed.String(), "edited.js": "two"} {
		if err := os.Chtimes(name+".gz", time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
		r, got := httptest.NewRequest(http.MethodGet, "/"+name, nil), httptest.NewRecorder()
		r.Header.Set("Accept-Encoding", "gzip")
		if folder(".").ServeHTTP(got, r); got.Body.String() != want {
			t.Errorf("%s: got %q", name, got.Body)
		}
	}
}

func TestFolderLeadsToASubfoldersPageAndOnlyReads(t *testing.T) {
	enter(t, map[string]string{"a b/index.html": "page"})
	w := httptest.NewRecorder()
	if folder(".").ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/a%20b?name=Ann", nil)); w.Header().Get("Location") != "/a%20b/?name=Ann" {
		t.Errorf("got %d with %v", w.Code, w.Header())
	}
	w = httptest.NewRecorder()
	if folder(".").ServeHTTP(w, httptest.NewRequest(http.MethodDelete, "/a%20b/", nil)); w.Code != http.StatusMethodNotAllowed {
		t.Errorf("DELETE gave %d", w.Code)
	}
}

func TestAPageTakesInALinkedFolderButNoLoop(t *testing.T) {
	enter(t, map[string]string{"art/ship.png": "ship", "page/.git/HEAD": ""})
	if os.Symlink("../art", "page/art") != nil {
		t.Skip("this system makes no links")
	}
	if files, err := readPage(os.DirFS("page"), "."); err != nil || len(files) != 1 || files[0].name != "art/ship.png" || string(files[0].data) != "ship" {
		t.Errorf("got %q and %v", files, err)
	}
	if err := os.Symlink(".", "page/again"); err != nil {
		t.Fatal(err)
	}
	if _, err := readPage(os.DirFS("page"), "."); err == nil || !strings.Contains(err.Error(), "again") {
		t.Errorf("a loop gave %v", err)
	}
}

func TestPlayAndWebRefuseBadInputAndWriteNothing(t *testing.T) {
	refuses := func(args, want string) {
		t.Helper()
		if err := executeWithClient(t.Context(), io.Discard, sametick.Hooks[arena.State]{}, args); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
		if _, err := os.Stat("out"); err == nil {
			t.Errorf("%s made its folder", args)
		}
	}
	enter(t, nil)
	refuses("web out", "game's source")
	enter(t, map[string]string{"go.mod": "module x\n"})
	refuses("web out", "index.html")
	enter(t, map[string]string{"go.mod": "module x\n", "client/web/index.html": "", "client/main.go": "not Go", "pages/.git/HEAD": ""})
	for args, want := range map[string]string{
		"web": "DIR", "web .": "has files", "web client/web/out": "own source", "web out": "main.go:1", "web pages": "main.go:1",
		"help nope": "unknown command", "serve --video-fps 10": "unknown flag", "lab --sync video": "videocli.Main",
		"play --bots -1": "--bots", "play --sync video": "serve --sync video", "play --addr 127.0.0.1": "--addr",
		"serve --web client": "index.html", "serve --web client/web --sync video": "--web",
	} {
		refuses(args, want)
	}
}

func TestPlayServesThePageAndSeatsItsBots(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles the runtime for browsers")
	}
	enter(t, map[string]string{"go.mod": "module x\n", "client/web/index.html": "", "client/web/art/a.txt": "art", "client/main.go": "package main; func main() {}"})
	t.Chdir(filepath.Join("client", "web"))
	seated := make(chan string, 2)
	hooks := sametick.Hooks[arena.State]{Admit: func(_ context.Context, who sametick.Identity, _ string) (func(*arena.State, sametick.Player), error) {
		return func(*arena.State, sametick.Player) { seated <- who.Name }, nil
	}}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stdout, writer := io.Pipe()
	go func() { writer.CloseWithError(executeWithClient(ctx, writer, hooks, "play --addr 127.0.0.1:0")) }()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"/art/a.txt": "art", "/client.wasm": "\x00asm", "/wasm_exec.js": "// Copyright"} {
		response, err := http.Get(strings.TrimSpace(strings.TrimPrefix(line, "play at ")) + path)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if _ = response.Body.Close(); err != nil || !strings.HasPrefix(string(body), want) {
			t.Errorf("%s: %v, %.20q", path, err, body)
		}
	}
	for range 2 {
		select {
		case name := <-seated:
			if !strings.HasPrefix(name, "Bot ") {
				t.Errorf("%q joined", name)
			}
		case <-time.After(time.Minute):
			t.Fatal("a bot never joined")
		}
	}
	stop()
	if _, err := io.ReadAll(stdout); err != nil {
		t.Error(err)
	}
}
