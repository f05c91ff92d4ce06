//go:build !js

package web

import "net/http"

// Server is a gateway with one room.
type Server struct {
	*Room
	http.Handler
}

// NewServer returns a server with no connections.
func NewServer(cfg Config) *Server {
	g, _ := NewGateway(cfg)
	return &Server{g.Open("", cfg.MaxClients), g}
}
