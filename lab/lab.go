// Package lab plays a game with bots on a simulated network, in virtual time,
// and reports how it felt.
//
// It runs the same host and client code as the server and client packages,
// encryption included, and a seed reproduces a run exactly, but for what
// a video encoder does.
//
// A run calls the game and its hooks on the caller's goroutine. Runs may go on at the same time.
package lab

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/video/labrun"
)

// Options describe a run. The zero value is four players on perfect links for a minute.
type Options[S any] struct {
	// Players is the number of clients, each played by a bot, up to 4,096. Zero means 4.
	Players int
	// Clients says more of some of them, counted from 1, such as their teams.
	Clients map[int]Client
	// Topology says who talks to whom.
	Topology Topology
	// Link is the path between any two parties that talk, such as "wifi,loss=10%". See docs/links.md.
	Link string
	// LinkFor gives some players, counted from 1, a link of their own for the whole run.
	LinkFor map[int]string
	// LinkAt changes the other players' links at times into the run.
	LinkAt map[time.Duration]string
	// Fault is a mishap to play through.
	Fault Fault
	// Cheat is a way for the last player to misbehave. The run then lasts at least 30 s.
	Cheat Cheat
	// Migrate has a player's match outlive its host, as the faults that strike the host do.
	// HostTimeout is how long that may be silent. Zero means 2 s.
	Migrate     bool
	HostTimeout time.Duration
	// For is how long the bots play, joining included, up to a day. Zero means a
	// minute, or to the end of a match whose Setup calls Lasts.
	For time.Duration
	// Seed picks the run.
	Seed uint64
	// FrameRate is how often a second each client updates, up to 1,000. Zero means
	// the tick rate, and under an input model at least 60.
	FrameRate int
	// Off are the techniques to do without.
	Off sametick.Techniques

	// InputDelay is as in client.Options.
	InputDelay time.Duration

	// Sync, Turns, TickRate, MaxRewind, TimeDelay, ResumeWindow, Settings and Hooks are as in
	// server.Options. Here Admit and what Leave returns run at once, in no virtual time,
	// and an error from that or from Stop is Run's, with no Report.
	Sync         sametick.Model
	Turns        sametick.Turns
	TickRate     int
	MaxRewind    time.Duration
	TimeDelay    time.Duration
	ResumeWindow time.Duration
	Settings     map[string]string
	Hooks        sametick.Hooks[S]

	// Video is needed if Sync is sametick.Video, and otherwise not used.
	Video Video[S]

	// Watch, if set, is given the View of client n, whose first player is me, after each of
	// its Updates until the run has settled. It must not change or keep the View. It does not see a cheater's.
	Watch func(n int, me sametick.Player, view *S)
	// Itemise fills in Report.Bytes, which slows a large run.
	Itemise bool
	// Progress, if set, hears after each virtual second what share of the run has been played.
	Progress func(share float64)

	// Capture, if set, gets a pcap file of every datagram sent while the bots play.
	Capture io.Writer
	// Record, if set, gets a replay of the match. See docs/replays.md.
	Record io.Writer

	studio *labrun.Studio[S] // under video, once Run has started it
}

const longestRun = 24 * time.Hour

// Run plays a match. A game that plays badly is no error: the report says so.
func Run[S, I any](game *sametick.Game[S, I], opts Options[S]) (*Report, error) {
	if err := game.Validate(); err != nil {
		return nil, err
	}
	if opts.Players = cmp.Or(opts.Players, 4); opts.Fault.strikesHost() || opts.Migrate {
		opts.Topology, opts.Migrate = cmp.Or(opts.Topology, Hosted), true
	}
	opts.TickRate = cmp.Or(opts.TickRate, game.TickRate, state.DefaultTickRate)
	sync, err := engine.Choose(game.Name, game.Models, opts.Sync)
	opts.Sync = sync
	if err := cmp.Or(err, session.CheckPlayers(opts.Players), opts.Topology.check(opts.Players), state.CheckTickRate(opts.TickRate)); err != nil {
		return nil, err
	}
	if opts.studio, err = startVideo(game.Name, &opts); err != nil {
		return nil, err
	}
	if opts.studio != nil {
		opts.FrameRate = cmp.Or(opts.FrameRate, max(opts.TickRate, 60, opts.studio.FrameRate))
	} else if sync != sametick.Snapshots {
		opts.FrameRate = cmp.Or(opts.FrameRate, max(opts.TickRate, 60))
	}
	opts.FrameRate = cmp.Or(opts.FrameRate, opts.TickRate)
	if err := checkCheat(&opts); err != nil {
		return nil, err
	}
	switch {
	case game.Bot == nil:
		return nil, fmt.Errorf("the Game %q has no Bot, so nobody can play it in the lab", game.Name)
	case opts.Fault == Desync && sync == sametick.Snapshots:
		return nil, errors.New("under snapshots only the host's State counts, so there can be no desync; use lockstep, bucket or rollback")
	case opts.Fault == Desync && sync == sametick.Owners:
		return nil, errors.New("under owners one peer decides each row, so there can be no desync; use lockstep, bucket or rollback")
	case opts.Migrate && (opts.Topology == Dedicated || opts.Players < 2):
		return nil, errors.New("only a player's match migrates, to another player; use the topology hosted or mesh, and at least 2 players")
	case opts.Fault.strikesHost() && opts.Record != nil:
		return nil, errors.New("a replay is one host's, and would stop at the fault; leave one of them out")
	case opts.For < 0 || opts.For > longestRun:
		return nil, fmt.Errorf("a run of %v is out of range; it may last up to %v", opts.For, longestRun)
	case opts.FrameRate < 1 || opts.FrameRate > state.MaxTickRate:
		return nil, fmt.Errorf("a frame rate of %d is out of range; use 1 to %d", opts.FrameRate, state.MaxTickRate)
	}
	links, err := parseLinks(&opts)
	if err != nil {
		return nil, err
	}
	if opts.Cheat == "" {
		return play(game, &opts, links, nil)
	}
	return playCheat(game, &opts, links)
}

// play runs a match whose options have been checked. The cheater may be nil.
func play[S, I any](game *sametick.Game[S, I], opts *Options[S], l links, c *cheater) (*Report, error) {
	m, err := newMatch(game, opts, l, c)
	if err != nil {
		return nil, err
	}
	defer m.closeStreams()
	script, err := m.plan(opts.For, opts.Fault)
	if err == nil {
		err = m.tap(opts.Capture)
	}
	if err != nil {
		m.host.Stop()
		return nil, err
	}
	return m.recorded(m.run(script))
}

// links are the parsed link specs of a run.
type links struct {
	common  netsim.Spec
	own     map[int]netsim.Spec
	changes []linkChange // in order of time
}

type linkChange struct {
	at   time.Duration
	spec netsim.Spec
}

func parseLinks[S any](opts *Options[S]) (links, error) {
	l := links{own: map[int]netsim.Spec{}}
	var err error
	if l.common, err = netsim.Parse(opts.Link); err != nil {
		return l, err
	}
	for _, player := range slices.Sorted(maps.Keys(opts.LinkFor)) {
		if l.own[player], err = netsim.Parse(opts.LinkFor[player]); player < 1 || player > opts.Players {
			err = fmt.Errorf("there is no such player; they are numbered 1 to %d", opts.Players)
		}
		if err != nil {
			return l, fmt.Errorf("the link for player %d: %w", player, err)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(opts.LinkAt)) {
		spec, err := netsim.Parse(opts.LinkAt[at])
		if err != nil {
			return l, fmt.Errorf("the link at %v: %w", at, err)
		}
		l.changes = append(l.changes, linkChange{at, spec})
	}
	return l, nil
}
