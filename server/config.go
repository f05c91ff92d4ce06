//go:build !js

package server

import (
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/sametick/sametick"
)

// Off is the Config.WebTransportAddr or Config.MetricsAddr that does without that service.
const Off = "off"

// Config says where and how a Server listens. The zero value works.
type Config struct {
	// Addr is the host and port to listen on. Empty means 127.0.0.1:7777, an
	// empty host means every interface, and port 0 picks a free one.
	Addr string
	// PublicAddr is the host, or host and port, that invites name in place of
	// Addr's. It must lead to Addr for both TCP and UDP.
	PublicAddr string
	// DSCP marks the datagrams sent to native clients with a code point up to 63.
	DSCP uint8
	// Discoverable gives the invites of its matches to anyone on the local network
	// who calls client.Discover. Addr must be every interface, or a private IPv4 address.
	Discoverable bool

	// WebTransportAddr is the UDP host and port for browsers, or Off. Empty means
	// a free port on Addr's host.
	WebTransportAddr string
	// PublicWebTransportPort is the port that browsers are told, if another leads to it.
	PublicWebTransportPort uint16
	// Certificate gives WebTransport's certificate, as tls.Config.GetCertificate
	// does. Nil means that the server makes and rotates its own.
	Certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// Origins are the hosts of other sites whose pages may join, as patterns of
	// path.Match. Pages from this server always may.
	Origins []string

	// Handler, if set, serves every other HTTP path, such as the game's page.
	Handler http.Handler
	// MetricsAddr is the host and port that serves /metrics, or Off. Empty means
	// Addr, where anyone who can join can also read them.
	MetricsAddr string
	// Logger hears of matches, joins, leaves, panics and dropped datagrams. Nil
	// means slog.Default.
	Logger *slog.Logger
}

// Options describe a match. The zero value works.
type Options[S any] struct {
	// Name is the match's part of the invite: up to 64 ASCII letters, digits,
	// hyphens and underscores. Empty means the next free number, from 1.
	Name string
	// Sync is the model. Zero means the first of Game.Models, or else Snapshots.
	Sync sametick.Model
	// Turns are the options of the input models. MaxRewind, TimeDelay and Debug
	// are those of Snapshots.
	Turns sametick.Turns
	// MaxPlayers is the number of seats, up to 4,096, or 256 under an input model. Zero means 64.
	MaxPlayers int
	// TickRate replaces the Game's, unless it is zero. Clients learn it when they join.
	TickRate int
	// MaxRewind is how far into the past Table.SeenBy may look, up to 1.5 s.
	// Zero means 800 ms, and a negative value means not at all.
	MaxRewind time.Duration
	// TimeDelay, if set, evens out the players' delays: each one's inputs take
	// effect later by what their link saves over the slowest player's, up to this
	// much. They still predict at once. It is at most a second.
	TimeDelay time.Duration
	// ResumeWindow is how long a seat waits for a player whose connection is
	// lost, from 3 s to 5 minutes. Zero means 30 s.
	ResumeWindow time.Duration
	// MaxMessage is the most bytes in a reliable Message. Zero means the limit,
	// sametick.MaxReliable. Each player can make the server hold a few times this.
	MaxMessage int
	// Settings go to Game.Setup.
	Settings map[string]string
	// Hooks run on the match's goroutine, but for those that they say run off the tick.
	Hooks sametick.Hooks[S]
	// Record, if set, gets a replay of the match, written off the tick. Close it
	// after Match.Wait. If it fails, the match goes on. See docs/replays.md.
	Record io.Writer
	// KeepFlagged, if set, is a directory that gets the replay if a Sanction has Review.
	// The match is recorded there as it runs, and the file is deleted if none has.
	KeepFlagged string
	// Debug lets clients switch off SendDeltas and AdaptRate, at the server's cost.
	Debug bool
}

// publicAddr is the host and port of invites.
func publicAddr(public string, bound netip.AddrPort) (string, error) {
	if public == "" {
		return bound.String(), nil
	}
	host, port, err := net.SplitHostPort(public)
	if err != nil {
		host, port = strings.TrimSuffix(strings.TrimPrefix(public, "["), "]"), strconv.Itoa(int(bound.Port()))
	}
	ip, err := netip.ParseAddr(host)
	validHost := err == nil && !ip.IsUnspecified() && ip.Zone() == "" || err != nil && host != "" && !strings.ContainsAny(host, ":/?#@[] ")
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || !validHost {
		return "", fmt.Errorf("players cannot dial the public address %q; write it as host or host:port, such as game.example:7777", public)
	}
	return net.JoinHostPort(host, port), nil
}

// webTransportAddr is invalid if WebTransport is off.
func webTransportAddr(addr string, bound netip.AddrPort) (netip.AddrPort, error) {
	switch addr {
	case Off:
		return netip.AddrPort{}, nil
	case "":
		return netip.AddrPortFrom(bound.Addr(), 0), nil
	}
	resolved, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("the WebTransport address %q: %w", addr, err)
	}
	at := resolved.AddrPort()
	if !at.Addr().IsValid() {
		return netip.AddrPortFrom(netip.IPv6Unspecified(), at.Port()), nil
	}
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port()), nil
}
