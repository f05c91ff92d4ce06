//go:build !js

package mint

import (
	"io"
	"net"
	"net/http"
	"testing"
)

func dial(t *testing.T, l net.Listener, says string) net.Conn {
	conn := must(net.Dial("tcp", l.Addr().String()))
	t.Cleanup(func() { _ = conn.Close() })
	must(io.WriteString(conn, says))
	return conn
}

func wantHungUp(t *testing.T, conn net.Conn) {
	t.Helper()
	if n, err := conn.Read(make([]byte, 1)); err == nil {
		t.Errorf("read %d bytes from a connection that should be closed", n)
	}
}

func TestOnePortServesBothPastSilentClients(t *testing.T) {
	const limit = 4
	l := split(must(net.Listen("tcp", "127.0.0.1:0")), echoIssuer().Serve, limit)
	web := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Method)
	})}
	go func() { _ = web.Serve(l) }()
	defer web.Close()

	oldest := dial(t, l, "")
	for range limit {
		dial(t, l, "")
	}
	wantHungUp(t, oldest)
	wantErr(t, fetchErr(t, l, ""), nil)
	response := string(must(io.ReadAll(dial(t, l, "GET / HTTP/1.0\r\n\r\n"))))
	if got := response[max(0, len(response)-7):]; got != "\r\n\r\nGET" {
		t.Errorf("response %q", response)
	}
}

func TestCloseEndsAllButAcceptedConnections(t *testing.T) {
	entered, returned := make(chan struct{}), false
	l := serve(t, func(c net.Conn) {
		close(entered)
		_, _ = io.Copy(io.Discard, c)
		returned = true
	})
	kept := dial(t, l, "a")
	accepted := must(l.Accept())
	defer accepted.Close()
	doomed := []net.Conn{dial(t, l, ""), dial(t, l, "unaccepted"), dial(t, l, "\x16")}
	<-entered

	wantErr(t, l.Close(), nil)
	if !returned {
		t.Error("Close did not wait for the TLS handler")
	}
	for _, conn := range doomed {
		wantHungUp(t, conn)
	}
	_, err := l.Accept()
	wantErr(t, err, net.ErrClosed)

	must(io.WriteString(kept, "b"))
	wantErr(t, kept.Close(), nil)
	if got := string(must(io.ReadAll(accepted))); got != "ab" {
		t.Errorf("the accepted connection carried %q", got)
	}
}
