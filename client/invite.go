package client

import "github.com/sametick/sametick/internal/transport"

// invite is where a server is, and perhaps who it is.
type invite struct {
	address     string // host:port
	match       string // empty for the server's oldest
	fingerprint string
	secure      bool // it was given as https or wss
}

func parseInvite(text string) (invite, error) {
	to, err := transport.ParseInvite(text)
	return invite{to.Address, to.Match, to.Fingerprint, to.Secure}, err
}
