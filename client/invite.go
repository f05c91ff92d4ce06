package client

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sametick/sametick/internal/transport"
)

// invite is where a server is, and perhaps who it is.
type invite struct {
	address     string // host:port
	match       string // empty for the server's oldest
	fingerprint string
	secure      bool // it was given as https or wss
}

// parseInvite reads host:port, with /match and #fingerprint after it or a scheme before it.
func parseInvite(text string) (invite, error) {
	rest, fingerprint, pinned := strings.Cut(strings.TrimSpace(text), "#")
	scheme, place, hasScheme := strings.Cut(rest, "://")
	if !hasScheme {
		place = rest
	}
	to := invite{fingerprint: fingerprint}
	to.address, to.match, _ = strings.Cut(strings.TrimSuffix(place, "/"), "/")
	if hasScheme {
		port := "80"
		switch strings.ToLower(scheme) {
		case "https", "wss":
			to.secure, port = true, "443"
		case "http", "ws":
		default:
			return to, fmt.Errorf("the invite %q has an unknown scheme; write it as host:port", text)
		}
		if !strings.Contains(to.address[strings.LastIndex(to.address, "]")+1:], ":") {
			to.address += ":" + port
		}
	}
	host, port, ok := transport.SplitAddress(to.address)
	if number, err := strconv.ParseUint(port, 10, 16); !ok || err != nil || number == 0 || strings.ContainsAny(host, "/?@ ") {
		return to, fmt.Errorf("the invite %q is no address; write it as host:port, such as 127.0.0.1:7777", text)
	}
	if to.match != "" {
		if err := transport.CheckMatchName(to.match); err != nil {
			return to, fmt.Errorf("the invite %q: %w", text, err)
		}
	}
	if pinned && fingerprint == "" {
		return to, fmt.Errorf("the invite %q is cut off after its #; copy all of it", text)
	}
	// A server that listens everywhere prints an address that names no host.
	if strings.Trim(host, "[0.:]") == "" {
		to.address = "127.0.0.1:" + port
	}
	return to, nil
}
