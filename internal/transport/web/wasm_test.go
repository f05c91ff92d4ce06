//go:build !js

package web_test

import (
	"cmp"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web"
)

func goForWasm(t *testing.T, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestWasmClientLinksNoHTTP(t *testing.T) {
	for dependency := range strings.FieldsSeq(goForWasm(t, "list", "-deps", ".")) {
		if dependency == "net/http" || strings.Contains(dependency, "websocket") || strings.Contains(dependency, "quic") {
			t.Errorf("the wasm build imports %s", dependency)
		}
	}
}

// TestWasmClient runs the js tests under Node, whose WebSocket is a browser's.
func TestWasmClient(t *testing.T) {
	const websockets = "--experimental-websocket"
	if testing.Short() || exec.Command("node", websockets, "-e", "WebSocket").Run() != nil {
		t.Skip("needs Node 20.10 or later, and no -short")
	}
	binary := filepath.Join(t.TempDir(), "web.wasm")
	goForWasm(t, "test", "-c", "-o", binary, ".")
	runner := filepath.Join(goForWasm(t, "env", "GOROOT"), "lib", "wasm", "wasm_exec_node.js")

	gateway, err := web.NewGateway(web.Config{WebTransportAddr: loopback, Resolve: func(name string) (string, bool) {
		return cmp.Or(name, "first"), true
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer gateway.Close()
	server := gateway.Open("first", 1)
	mux := http.NewServeMux()
	mux.Handle("/echo", gateway)
	mux.Handle("/echo/", gateway)
	node := exec.CommandContext(t.Context(), "node", websockets, runner, binary, "-test.v", "-test.timeout=1m")
	// The runner has room for only a small environment.
	node.Env = []string{"SAMETICK_ECHO_ADDR=" + listen(t, mux), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	var out []byte
	done := make(chan struct{})
	go func() {
		defer close(done)
		out, err = node.CombinedOutput()
	}()
	for {
		select {
		case <-done:
			if err != nil || !strings.Contains(string(out), "--- PASS: TestAgainstAServer") {
				t.Fatalf("%v\n%s", err, out)
			}
			return
		case <-time.After(time.Millisecond):
			echo(server)
		}
	}
}

func echo(server transport.Endpoint) {
	now := time.Since(started)
	for _, e := range server.Poll(now) {
		if e.Kind == transport.Packet {
			server.Send(e.Peer, e.Data)
		}
		if string(e.Data) == "quit" {
			server.Disconnect(e.Peer)
		}
	}
	server.Flush(now)
}
