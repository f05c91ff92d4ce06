//go:build !js

// Package rtctest runs a package's tests in Chromium, as a player for its native
// tests to connect to.
package rtctest

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

const page = `<script src="wasm_exec.js"></script><script>
	const go = new Go();
	go.argv = ["page", "-test.run=InABrowser"];
	WebAssembly.instantiateStreaming(fetch("page.wasm"), go.importObject).then(({instance}) => go.run(instance));
</script>`

// Site builds the present package's tests for a browser, and serves a page that
// runs those with InABrowser in their names.
func Site(t testing.TB) *http.ServeMux {
	t.Helper()
	wasm, mux := build(t), http.NewServeMux()
	mux.HandleFunc("/page.wasm", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/wasm")
		_, _ = w.Write(wasm)
	})
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(Go(t, "env", "GOROOT"), "lib", "wasm"))))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	return mux
}

// built is shared by a package's tests, as linking takes seconds.
var built struct {
	sync.Mutex
	wasm []byte
}

func build(t testing.TB) []byte {
	built.Lock()
	defer built.Unlock()
	if built.wasm == nil {
		var err error
		file := filepath.Join(t.TempDir(), "page.wasm")
		Go(t, "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", file, ".")
		if built.wasm, err = os.ReadFile(file); err != nil {
			t.Fatal(err)
		}
	}
	return built.wasm
}

// Go runs the go command for WebAssembly, and returns what it prints.
func Go(t testing.TB, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Open shows a page until the test ends, and logs its console if that failed.
// The browser offers its real addresses, loopback included, so it sends no mDNS.
func Open(t testing.TB, chromium, url string) {
	t.Helper()
	profile, err := os.MkdirTemp("", "chromium") //nolint:usetesting // a child may still write while it is removed
	if err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--no-proxy-server", "--host-resolver-rules=MAP *.* ~NOTFOUND, EXCLUDE 127.*, EXCLUDE 203.0.113.*", "--enable-logging=stderr", "--user-data-dir=" + profile,
		"--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	// Chromium exits when its debugging pipe closes, so it does even if the test crashes.
	orders, leash, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer orders.Close()
	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), chromium, append(args, "--remote-debugging-pipe", url)...)
	cmd.ExtraFiles = []*os.File{orders, os.Stderr}
	cmd.Stderr, cmd.WaitDelay, cmd.Cancel = &log, 3*time.Second, leash.Close
	t.Cleanup(func() {
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
		for line := range strings.Lines(log.String()) {
			if t.Failed() && strings.Contains(line, "CONSOLE") {
				t.Log(strings.TrimSpace(line))
			}
		}
	})
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
}
