package transport

import (
	"fmt"
	"strconv"
	"strings"
)

// Invite is where a server is, and perhaps who it is.
type Invite struct {
	Address     string // host:port
	Match       string // empty for the server's oldest
	Fingerprint string
	Secure      bool // it was given as https or wss
}

// ParseInvite reads host:port, with /match and #fingerprint after it or a scheme before it.
func ParseInvite(text string) (Invite, error) {
	rest, fingerprint, pinned := strings.Cut(strings.TrimSpace(text), "#")
	scheme, place, hasScheme := strings.Cut(rest, "://")
	if !hasScheme {
		place = rest
	}
	to := Invite{Fingerprint: fingerprint}
	to.Address, to.Match, _ = strings.Cut(strings.TrimSuffix(place, "/"), "/")
	if hasScheme {
		port := "80"
		switch strings.ToLower(scheme) {
		case "https", "wss":
			to.Secure, port = true, "443"
		case "http", "ws":
		default:
			return to, fmt.Errorf("the invite %q has an unknown scheme; write it as host:port", text)
		}
		if !strings.Contains(to.Address[strings.LastIndex(to.Address, "]")+1:], ":") {
			to.Address += ":" + port
		}
	}
	host, port, ok := SplitAddress(to.Address)
	if number, err := strconv.ParseUint(port, 10, 16); !ok || err != nil || number == 0 || strings.ContainsAny(host, "/?@ ") {
		return to, fmt.Errorf("the invite %q is no address; write it as host:port, such as 127.0.0.1:7777", text)
	}
	if to.Match != "" {
		if err := CheckMatchName(to.Match); err != nil {
			return to, fmt.Errorf("the invite %q: %w", text, err)
		}
	}
	if pinned && fingerprint == "" {
		return to, fmt.Errorf("the invite %q is cut off after its #; copy all of it", text)
	}
	// A server that listens everywhere prints an address that names no host.
	if strings.Trim(host, "[0.:]") == "" {
		to.Address = "127.0.0.1:" + port
	}
	return to, nil
}
