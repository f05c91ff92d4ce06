//go:build !js

package demo

import (
	"bytes"
	"context"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/video"
)

// videoPath is where the page's video.js looks for the gateway.
const videoPath = "/video"

func (all *matches) routeVideo(mux *http.ServeMux) {
	mux.Handle("GET "+videoPath+"/stream.js", http.StripPrefix(videoPath, http.HandlerFunc(all.serveGateway)))
	mux.HandleFunc("GET "+videoPath+"/{name}/viewer", all.serveViewer)
	mux.HandleFunc("POST "+videoPath+"/{name}/{viewer}/play", all.serveOffer)
}

// videoHost is where the gateway and the viewers' proxies listen.
func (all *matches) videoHost() string {
	if host, _, err := net.SplitHostPort(all.opts.addr); err == nil {
		return host
	}
	return "127.0.0.1"
}

// openGateway opens the port for pictures, unless it is open. The caller holds mu.
func (all *matches) openGateway() error {
	if all.gateway.Load() != nil {
		return nil
	}
	gateway, err := video.Listen(video.Config{Addr: net.JoinHostPort(all.videoHost(), "0"), Logger: all.log})
	all.gateway.Store(gateway)
	return err
}

func (all *matches) serveGateway(w http.ResponseWriter, r *http.Request) {
	if gateway := all.gateway.Load(); gateway != nil {
		gateway.ServeHTTP(w, r)
	} else {
		http.Error(w, "no match is being streamed", http.StatusNotFound)
	}
}

// streamed returns the match that a request names, or else responds. The caller owes a call of tenders.Done for a match.
func (all *matches) streamed(w http.ResponseWriter, r *http.Request) *match {
	all.mu.Lock()
	defer all.mu.Unlock()
	choice, ok := menu.Parse(r.PathValue("name"))
	if m := all.running[choice]; ok && m != nil && choice.Model == sametick.Video {
		all.tenders.Add(1)
		return m
	}
	http.Error(w, "no such match is being streamed", http.StatusNotFound)
	return nil
}

// serveViewer holds a page's WebSocket, which brings its sliders and takes it the scoreboard.
func (all *matches) serveViewer(w http.ResponseWriter, r *http.Request) {
	m := all.streamed(w, r)
	if m == nil {
		return
	}
	defer all.tenders.Done()
	v := m.company.audience.admit()
	if v == nil {
		http.Error(w, "too many viewers", http.StatusServiceUnavailable)
		return
	}
	defer m.company.audience.dismiss(v)
	defer v.close(m.over)
	conn, err := websocket.Accept(w, r, nil) // refuses other origins
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(m.over)
	all.tenders.Go(func() {
		defer cancel()
		v.obey(ctx, conn)
	})
	v.inform(ctx, conn, &m.company.audience)
	_ = conn.CloseNow()
}

// serveOffer has the gateway answer, and points the browser at the viewer's proxy.
func (all *matches) serveOffer(w http.ResponseWriter, r *http.Request) {
	m := all.streamed(w, r)
	if m == nil {
		return
	}
	v := m.company.audience.find(r.PathValue("viewer"))
	if all.tenders.Done(); v == nil {
		http.Error(w, "there is no such viewer; join again", http.StatusNotFound)
		return
	}
	answer, request := &heldBody{ResponseWriter: w}, r.Clone(r.Context())
	request.URL.Path = "/play"
	all.serveGateway(answer, request)
	body := answer.body.Bytes()
	if !answer.refused {
		var err error
		if body, err = v.divert(body, all.videoHost()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
	}
	_, _ = w.Write(body)
}

// heldBody keeps back the body of a response.
type heldBody struct {
	http.ResponseWriter
	body    bytes.Buffer
	refused bool
}

func (h *heldBody) Write(data []byte) (int, error) { return h.body.Write(data) }
func (h *heldBody) Unwrap() http.ResponseWriter    { return h.ResponseWriter }

func (h *heldBody) WriteHeader(code int) {
	if h.refused = code != http.StatusOK; h.refused {
		h.ResponseWriter.WriteHeader(code)
	}
}
