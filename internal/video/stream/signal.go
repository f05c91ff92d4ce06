//go:build !js

package stream

import (
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/sametick/sametick/internal/video/encode"
)

const (
	maxOffer      = 64 << 10
	maxField      = 256
	maxCredential = 8 << 10
	offerTimeout  = 10 * time.Second
)

type offer struct {
	Request
	SDP string
}

type answer struct {
	SDP    string       `json:"sdp"`
	Codec  encode.Codec `json:"codec"`
	Width  int          `json:"width"`
	Height int          `json:"height"`
}

// share reports whether the page that sent r may connect, and if so lets it read the response.
func (g *Gateway) share(w http.ResponseWriter, r *http.Request) bool {
	w.Header().Add("Vary", "Origin")
	allowed := g.origins.Allows(r)
	if origin := r.Header.Get("Origin"); allowed && origin != "" {
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	return allowed
}

// signal answers a browser's offer, and starts its player.
func (g *Gateway) signal(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", "POST")
		http.Error(w, "this takes a POST", http.StatusMethodNotAllowed)
		return
	}
	if !g.share(w, r) {
		http.Error(w, "this page's origin is not allowed; add it to Origins if the page is yours", http.StatusForbidden)
		return
	}
	o, ok := readOffer(w, r)
	if !ok {
		return
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	if err := g.enter(host); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	p := newPlayer(g, o.Request)
	sdp, err := p.negotiate(o.SDP)
	if err != nil {
		p.hangUp()
		g.stopWaiting(host)
		g.running.Done()
		http.Error(w, "cannot send "+string(g.cfg.Codec)+" to this browser: "+err.Error(), http.StatusBadRequest)
		return
	}
	go func() {
		defer g.running.Done()
		p.run(host)
	}()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer{SDP: sdp, Codec: g.cfg.Codec, Width: g.cfg.Width, Height: g.cfg.Height})
}

// readOffer responds with the fault, if there is one.
func readOffer(w http.ResponseWriter, r *http.Request) (o offer, ok bool) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(offerTimeout))
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOffer)).Decode(&o)
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		http.Error(w, "the offer is over 64 KiB", http.StatusRequestEntityTooLarge)
	case err != nil:
		http.Error(w, "cannot read the offer: "+err.Error(), http.StatusBadRequest)
	case max(len(o.Match), len(o.Name), len(o.Key)) > maxField || len(o.Credential) > maxCredential:
		http.Error(w, "a match, name or key may have 256 bytes, and a credential 8 KiB", http.StatusBadRequest)
	default:
		return o, true
	}
	return o, false
}
