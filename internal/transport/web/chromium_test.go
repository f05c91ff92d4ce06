//go:build !js

package web_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/internal/transport/web"
)

// testPage runs the js tests, and then sets output to all that they printed.
const testPage = `<script src="wasm_exec.js"></script><script>
	const lines = [], go = new Go();
	console.log = (line) => lines.push(line);
	go.argv = ["web", "-test.v", "-test.run=InABrowser", "-test.timeout=2m"];
	WebAssembly.instantiateStreaming(fetch("web.wasm"), go.importObject)
		.then(({instance}) => go.run(instance)).catch(console.log).then(() => window.output = lines.join("\n") + "\n");
</script>`

// serveEcho adds a gateway that sends every packet back.
func serveEcho(t *testing.T, mux *http.ServeMux, path string, cfg web.Config) *host {
	h := newHost(t, cfg, 0)
	mux.Handle(path, h.server)
	mux.Handle(path+"/", h.server)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(2 * time.Millisecond) {
			echo(h.Endpoint)
		}
	})
	return h
}

func TestClientInChromium(t *testing.T) {
	chromium := tooltest.Chromium(t)
	files := t.TempDir()
	goForWasm(t, "test", "-c", "-o", filepath.Join(files, "web.wasm"), ".")
	mux := http.NewServeMux()
	mux.Handle("/web.wasm", http.FileServer(http.Dir(files)))
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(goForWasm(t, "env", "GOROOT"), "lib", "wasm"))))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, testPage) })

	hole, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(loopback))
	if err != nil {
		t.Fatal(err)
	}
	defer hole.Close()
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	direct := serveEcho(t, mux, "/direct", web.Config{WebTransportAddr: loopback})
	serveEcho(t, mux, "/off", web.Config{})
	serveEcho(t, mux, "/hole", web.Config{WebTransportAddr: loopback, PublicWebTransportPort: hole.LocalAddr().(*net.UDPAddr).AddrPort().Port()})
	untrusted := serveEcho(t, mux, "/untrusted", web.Config{
		WebTransportAddr: loopback, Certificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &donor.TLS.Certificates[0], nil },
	})
	welcoming := serveEcho(t, mux, "/welcoming", web.Config{WebTransportAddr: loopback, Origins: []string{"127.0.0.1:*"}})

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	defer stopBrowser()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	_, err = chromedp.Run(ctx, chromedp.Steps(chromedp.Navigate("http://"+listen(t, mux)+"/#"+direct.addr+","+welcoming.addr)))
	output := ""
	for ; err == nil && output == ""; time.Sleep(100 * time.Millisecond) {
		output, err = chromedp.Run(ctx, chromedp.Evaluate[string](`window.output ?? ""`))
	}
	if t.Log(output); err != nil || !strings.Contains(output, "\nPASS\n") || strings.Contains(output, "SKIP") {
		t.Fatalf("the page's tests did not pass: %v", err)
	}
	if untrusted.log.count("most likely over the certificate") == 0 || direct.log.count("is not allowed") == 0 {
		t.Error("a failed handshake is missing from the server's log")
	}
}
