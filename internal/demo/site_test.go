//go:build !js

package demo

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/demo/wasm"
)

func fetchClient(t *testing.T, binary, encodings, tag string) *httptest.ResponseRecorder {
	s, err := newSite(wasm.Program{Binary: []byte(binary)})
	if err != nil {
		t.Fatal(err)
	}
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, clientPath, nil)
	r.Header.Set("Accept-Encoding", encodings)
	r.Header.Set("If-None-Match", tag)
	s.ServeHTTP(w, r)
	return w
}

func TestClientIsGzippedForThoseWhoAsk(t *testing.T) {
	for encodings, want := range map[string]bool{"gzip, br": true, "br, gzip; q=0.5": true, "": false, "gzip;q=0": false} {
		w := fetchClient(t, "program", encodings, "")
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
	tag := fetchClient(t, "old", "gzip", "").Header().Get("ETag")
	if same, changed := fetchClient(t, "old", "gzip", tag).Code, fetchClient(t, "new", "gzip", tag).Code; same != 304 || changed != 200 {
		t.Errorf("the same client gave %d, and a changed one %d", same, changed)
	}
}

func TestClientLinksNoHTTP(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "list", "-C", "../..", "-deps", clientPackage)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "\nsyscall/js\n") {
		t.Fatalf("%v\n%s", err, out)
	}
	if strings.Contains(string(out), "\nnet/http\n") {
		t.Error("the browser client imports net/http")
	}
}

func TestClientIsUnderTwoMegabytesGzipped(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the browser client")
	}
	s, err := buildSite(t.Context(), "", t.Output())
	if size := len(s[clientPath].gzipped); err != nil || size == 0 || size > 2e6 {
		t.Errorf("%d bytes, %v", size, err)
	}
}
