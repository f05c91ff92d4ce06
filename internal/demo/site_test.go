//go:build !js

package demo

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/demo/wasm"
	"github.com/sametick/sametick/internal/demo/web/menu"
)

func fetchClient(binary, encodings, tag string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, clientPath, nil)
	r.Header.Set("Accept-Encoding", encodings)
	r.Header.Set("If-None-Match", tag)
	newFile(".wasm", []byte(binary)).ServeHTTP(w, r)
	return w
}

func TestClientIsGzippedForThoseWhoAsk(t *testing.T) {
	for encodings, want := range map[string]bool{"gzip, br": true, "br, gzip; q=0.5": true, "": false, "gzip;q=0": false} {
		w := fetchClient("program", encodings, "")
		var body io.Reader = w.Body
		if got := w.Header().Get("Content-Encoding") == "gzip"; got != want {
			t.Fatalf("%q: gzipped is %t", encodings, got)
		}
		if want {
			body, _ = gzip.NewReader(body)
		}
		if got, err := io.ReadAll(body); string(got) != "program" || w.Header().Get("Content-Type") != "application/wasm" {
			t.Errorf("%q: %q, %v, %v", encodings, got, err, w.Header())
		}
	}
}

func TestBrowserKeepsTheClientUntilItChanges(t *testing.T) {
	tag := fetchClient("old", "gzip", "").Header().Get("ETag")
	if same, changed := fetchClient("old", "gzip", tag).Code, fetchClient("new", "gzip", tag).Code; same != 304 || changed != 200 {
		t.Errorf("the same client gave %d, and a changed one %d", same, changed)
	}
}

func TestClientLinksNoHTTP(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "list", "-C", "../..", "-deps", wasm.ClientsDir+"...")
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "\nsyscall/js\n") {
		t.Fatalf("%v\n%s", err, out)
	}
	if strings.Contains(string(out), "\nnet/http\n") {
		t.Error("the browser client imports net/http")
	}
}

func TestArenasClientIsUnderTwoMegabytesGzippedAndHasNoOtherGame(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the browser client")
	}
	c := newClients(t.Context(), "", t.Output())
	defer c.close()
	p, err := c.get("arena")
	if err != nil {
		t.Fatal(err)
	}
	if size := len(p.binary.gzipped); size > 2e6 {
		t.Errorf("it has %d bytes", size)
	}
	for _, game := range menu.Games {
		if linked := bytes.Contains(p.binary.plain, []byte("examples/"+game.Name+".step")); linked != (game.Name == "arena") {
			t.Errorf("%s linked: %t", game.Name, linked)
		}
	}
}
