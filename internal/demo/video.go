//go:build !js

package demo

import (
	"net"
	"net/http"

	"github.com/sametick/sametick/video"
)

// videoPath is where the page's video.js looks for the gateway.
const videoPath = "/video"

// openGateway opens the port for pictures, unless it is open. The caller holds mu.
func (all *matches) openGateway() error {
	if all.gateway.Load() != nil {
		return nil
	}
	cfg := video.Config{Logger: all.log}
	if host, _, err := net.SplitHostPort(all.opts.addr); err == nil {
		cfg.Addr = net.JoinHostPort(host, "0")
	}
	gateway, err := video.Listen(cfg)
	all.gateway.Store(gateway)
	return err
}

func (all *matches) serveVideo(w http.ResponseWriter, r *http.Request) {
	if gateway := all.gateway.Load(); gateway != nil {
		gateway.ServeHTTP(w, r)
	} else {
		http.Error(w, "no match is being streamed", http.StatusNotFound)
	}
}
