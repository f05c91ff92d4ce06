//go:build !js

package web

import (
	"crypto/sha256"
	"net/http"
	"net/netip"
)

type quicPort struct {
	addr       netip.AddrPort
	publicPort uint16
}

func listenQUIC(Config, *failureLog, http.HandlerFunc) (*quicPort, error) { return nil, nil }
func (*quicPort) hashes() [][sha256.Size]byte                             { return nil }
func (*quicPort) close()                                                  {}
func (*Gateway) serveWebTransport(http.ResponseWriter, *http.Request)     {}
