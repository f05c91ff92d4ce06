package demo

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/proxy"
	"github.com/sametick/sametick/server"
	"github.com/sametick/sametick/video"
)

// serverVariable makes the test binary a benchmark's server, so that its processor
// time is apart from the bots' and the link's. It holds a codec, or "snapshots".
const serverVariable = "SAMETICK_BENCH_SERVER"

func TestMain(m *testing.M) {
	if way := os.Getenv(serverVariable); way == "" {
		m.Run()
	} else if err := hostArena(way); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// hostArena prints where to join. Then it prints its processor times for each line
// that it reads, and once more at the end, when every ffmpeg has been counted.
func hostArena(way string) (err error) {
	mux, choice, credential := http.NewServeMux(), menu.Choice{Game: "arena", Model: sametick.Snapshots}, botCredential
	var gateway *video.Gateway
	if way == "snapshots" {
		clients := newClients(context.Background(), "", io.Discard)
		defer clients.close()
		page, err := clients.site()
		if err != nil {
			return err
		}
		mux.Handle("GET /", page)
		mux.Handle("GET "+clientPath, clients)
		mux.HandleFunc("POST "+menu.StartPath, func(http.ResponseWriter, *http.Request) {}) // it is running
	} else {
		if gateway, err = video.Listen(video.Config{Codec: way}); err != nil {
			return err
		}
		choice.Model, credential = sametick.Video, gateway.Credential(credential)
		mux.Handle("/", gateway)
	}
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Handler: mux})
	if err != nil {
		return err
	}
	defer s.Close()
	// A dead ship has no gauges, so nobody dies.
	m, err := newGames(newGhosts(seats))[choice.Game].host(s, gateway, choice, map[string]string{"harmless": "true"}, &company{people: map[string]int{}})
	if err != nil {
		return err
	}
	fmt.Printf("%q %q %q\n", s.Addr(), m.Invite(), credential)
	for asked := bufio.NewScanner(os.Stdin); asked.Scan(); {
		fmt.Println(used(syscall.RUSAGE_SELF), used(syscall.RUSAGE_CHILDREN))
	}
	if gateway != nil {
		gateway.Close()
	}
	fmt.Println(used(syscall.RUSAGE_SELF), used(syscall.RUSAGE_CHILDREN))
	return nil
}

func used(who int) int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(who, &usage) // it fails only for an unknown who
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// arenaServer is a process that runs hostArena.
type arenaServer struct {
	b                        *testing.B
	addr, invite, credential string
	ask                      io.WriteCloser
	answers                  *bufio.Reader
}

// usage is the processor time of a server and of its children, up to a moment.
type usage struct {
	at            time.Time
	own, children time.Duration
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startArenaServer(b *testing.B, way string) *arenaServer {
	cmd, log := exec.CommandContext(context.WithoutCancel(b.Context()), must(os.Executable())), &bytes.Buffer{}
	cmd.Env, cmd.Stderr = append(os.Environ(), serverVariable+"="+way), log
	s := &arenaServer{b: b, ask: must(cmd.StdinPipe()), answers: bufio.NewReader(must(cmd.StdoutPipe()))}
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = s.ask.Close()
		if err := cmd.Wait(); err != nil || b.Failed() {
			b.Errorf("the server ended with %v:\n%s", err, log)
		}
	})
	s.read("%q %q %q\n", &s.addr, &s.invite, &s.credential)
	return s
}

func (s *arenaServer) read(format string, into ...any) {
	if _, err := fmt.Fscanf(s.answers, format, into...); err != nil {
		s.b.Fatal(err)
	}
}

func (s *arenaServer) usage() (u usage) {
	fmt.Fprintln(s.ask) // to a server that was told to stop, this fails, and its last answer is read
	s.read("%d %d\n", &u.own, &u.children)
	u.at = time.Now()
	return u
}

func (s *arenaServer) stop() usage {
	_ = s.ask.Close()
	return s.usage()
}

// udpPort finds the port in WebRTC's answer or in WebTransport's offer.
var udpPort = regexp.MustCompile(`127\.0\.0\.1 (\d+) typ|&port=(\d+)`)

// behind returns a URL for the server by which a browser's UDP goes through a
// simulated link. The link exists once the browser has been told a port.
func (s *arenaServer) behind(spec string) (string, *atomic.Pointer[proxy.Proxy]) {
	var link atomic.Pointer[proxy.Proxy]
	var serving sync.WaitGroup
	s.b.Cleanup(serving.Wait)
	front := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.addr})
	front.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method != http.MethodPost {
			return nil
		}
		body, err := io.ReadAll(r.Body)
		_ = r.Body.Close()
		if found := udpPort.FindSubmatch(body); found != nil {
			port := string(found[1]) + string(found[2])
			p := must(proxy.Listen(proxy.Config{Listen: "127.0.0.1:0", To: "127.0.0.1:" + port, Link: must(netsim.Parse(spec)), Seed: 1}))
			serving.Go(func() { p.Serve(s.b.Context()) })
			link.Store(p)
			body = bytes.ReplaceAll(body, found[0], bytes.Replace(found[0], []byte(port), []byte(strconv.Itoa(int(p.Addr().Port()))), 1))
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Del("Content-Length")
		return err
	}
	site := httptest.NewServer(front)
	s.b.Cleanup(site.Close)
	return site.URL, &link
}
