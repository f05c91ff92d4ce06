//go:build !js

package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model"
)

// Fleet says which lobby a Server works for, and on what terms. Lobby and Secret are required.
type Fleet struct {
	// Lobby has the URL of the lobby, or those of its replicas. When one fails, the next is tried.
	Lobby []string
	// Secret is the one that the lobby shares with its servers.
	Secret string
	// Region is where the server stands. Empty means "default".
	Region string
	// Capacity is the most matches that the lobby may place here at once. Zero means 1.
	Capacity int
	// RoomSettings are the keys of the settings that players may choose for their
	// rooms. A match with any other is refused. Setup must distrust their values.
	RoomSettings []string
	// JoinTimeout is how long a place waits for its player to come. Zero means 30 s.
	JoinTimeout time.Duration
	// MaxIdle, if set, has Enlist take its leave after this long without a match.
	MaxIdle time.Duration
	// WebURL is where browsers reach this server, such as https://eu1.game.example,
	// if that is through a proxy. Empty means the public address.
	WebURL string
	// TempDir holds each match's recording until it is sent to the lobby for review, or
	// turns out not to be wanted. Empty means os.TempDir.
	TempDir string
}

// Order is a match that a lobby asks for.
type Order struct {
	// ID is unique, and is also the match's name.
	ID string
	// Mode is the name of the queue, or the mode of the room.
	Mode string
	// Room says that Mode, Sync and Settings are a player's choice, and not the operator's.
	Room bool
	// Sync is zero if the choice is the server's.
	Sync     sametick.Model
	Settings map[string]string
	// The match has seats for Teams teams of TeamSize.
	Teams, TeamSize int
}

// Enlist has s run the matches of a game that a lobby places on it, and report
// their results, bans and flagged replays. Only players who hold the lobby's pass get
// in. While the lobby cannot be reached, play goes on and results wait. See docs/hosting.md.
//
// options, which may be nil, is called for each match, perhaps for several at once.
// An error refuses the match, and its players are shown the text. The order then
// sets the Name, replaces the Sync if it has one, and adds its Settings. MaxPlayers
// is the most seats that the order may ask for. A Record that is an io.Closer is
// closed after the match.
//
// Enlist returns once s has drained, or after MaxIdle. If ctx ends or s is closed,
// it stops its matches, and gives the lobby 3 s more to take the results. It fails
// if that was too little, if the lobby turns the server down at the start, or, in the
// end, if a Leave or Stop hook returned an error.
func Enlist[S, I any](ctx context.Context, s *Server, game *sametick.Game[S, I], fleet Fleet, options func(Order) (Options[S], error)) error {
	rules, err := model.Bind(game)
	if err = cmp.Or(err, fleet.complete()); err != nil {
		return err
	}
	if at, err := netip.ParseAddrPort(s.ports.public); err == nil && at.Addr().IsUnspecified() {
		return fmt.Errorf("a lobby cannot send players to %s; give the server a public address", at)
	}
	if options == nil {
		options = func(Order) (Options[S], error) { return Options[S]{}, nil }
	}
	done, err := s.enlist()
	if err != nil {
		return err
	}
	defer close(done)
	e := &enlistment{
		id: rand.Text(), server: s, fleet: fleet, log: s.log.With("game", rules.Name), lobby: newLobbyClient(fleet),
		news: make(chan struct{}, 1), duties: map[string]*duty{}, idleSince: time.Now(),
		report: api.Server{
			Region: fleet.Region, Capacity: fleet.Capacity, Probe: cmp.Or(fleet.WebURL, "http://"+s.ports.public) + "/healthz",
			Build: api.Build{Game: rules.Name, Version: rules.Version, Schema: fmt.Sprintf("%016x", rules.Plan.Schema)},
		},
		host: func(order Order, places *places) (*Match, io.Writer, error) {
			return hostOrder(s, game, options, order, places)
		},
	}
	return e.run(ctx)
}

// Validate reports what Enlist would refuse in f.
func (f Fleet) Validate() error { return f.complete() }

// complete fills in the defaults, and checks the fields.
func (f *Fleet) complete() (err error) {
	f.Region, f.Capacity, f.JoinTimeout = cmp.Or(f.Region, "default"), cmp.Or(f.Capacity, 1), cmp.Or(f.JoinTimeout, 30*time.Second)
	switch {
	case len(f.Lobby) == 0:
		return errors.New("the fleet has no lobby; give its URL")
	case f.Secret == "":
		return errors.New("the fleet has no secret; give the lobby's")
	case slices.ContainsFunc([]byte(f.Secret), func(c byte) bool { return c < ' ' || c == 0x7f }):
		return errors.New("the fleet's secret holds a line break or another control character")
	case len(f.Region) > api.MaxLabel:
		return fmt.Errorf("the region's name has %d bytes, and the limit is %d", len(f.Region), api.MaxLabel)
	case f.Capacity < 0 || f.JoinTimeout < 0 || f.MaxIdle < 0:
		return errors.New("the fleet's capacity, join timeout and idle time cannot be negative")
	}
	if info, err := os.Stat(f.TempDir); f.TempDir != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("the fleet's temporary directory %q is no directory; make it first", f.TempDir)
	}
	f.Lobby = slices.Clone(f.Lobby)
	for i := 0; i < len(f.Lobby) && err == nil; i++ {
		f.Lobby[i], err = baseURL("the lobby's URL", f.Lobby[i])
	}
	if f.WebURL != "" && err == nil {
		f.WebURL, err = baseURL("the URL for browsers", f.WebURL)
	}
	return err
}

// baseURL returns a URL to which a path can be added.
func baseURL(what, text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", fmt.Errorf("%s is %q; write it as http://host:port or https://host", what, text)
	}
	return u.Scheme + "://" + u.Host + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// enlist has Drain and Close wait until the channel is closed.
func (s *Server) enlist() (chan struct{}, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(s.draining) {
		return nil, ErrClosed
	}
	done := make(chan struct{})
	s.enlisted = append(slices.DeleteFunc(s.enlisted, func(other chan struct{}) bool { return isClosed(other) }), done)
	return done, nil
}
