package lab

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/capture"
	"github.com/sametick/sametick/internal/replay"
	"github.com/sametick/sametick/internal/state"
)

// match is one run.
type match struct {
	rules    *model.Rules
	sync     sametick.Model
	codec    string // under video, where sync is that of the sessions at the server
	err      error  // what stops the run
	topology Topology
	random   *rand.ChaCha8
	seed     uint64
	length   time.Duration
	last     uint64 // the tick after which Step stops
	frame    time.Duration
	links    links
	network  *netsim.Network
	door     *door // a dedicated host's
	lobby    lobby
	capture  *capture.Writer
	recorder *replay.Recorder // or nil
	host     engine.Host      // of the newest epoch
	rulers   []*player        // whose machines host, or think so
	players  []*player
	paths    []*path
	between  map[[2]int]*path
	weather  path // what a new path starts as
	// These count what has been made so far, to give each its own address.
	doors, peerLinks int
	dials            map[int]int // by player

	now      time.Duration
	nextTick time.Duration // of a dedicated host
	behind   time.Duration // how much later than its match time the host ran its last tick
	frames   int           // of all players together
	playing  bool
	spared   bool         // the match ended before its fault
	expected *model.World // scratch

	cheater              *cheater // or nil
	maxRewind            time.Duration
	fairness             fairness
	truth                truth
	outcome              outcome
	progress             progress
	desyncs              desyncs
	handover             handover
	discarded            map[string]int64 // by field
	hostTill, clientTill *till            // or nil
	billUp, billDown     map[costName]float64
	audit                *audit // or nil
	played               time.Duration
	hostStats            session.HostStats
	events               []EventCounts
}

func newMatch[S, I any](game *sametick.Game[S, I], opts *Options[S], l links, c *cheater) (*match, error) {
	seats, placed, err := checkClients(opts)
	if err != nil {
		return nil, err
	}
	m := &match{
		sync: opts.Sync, topology: cmp.Or(opts.Topology, Dedicated), last: math.MaxUint64,
		cheater: c, maxRewind: opts.MaxRewind, seed: opts.Seed, frame: state.TickLength(opts.FrameRate), links: l, playing: true, network: netsim.NewNetwork(opts.Seed),
	}
	stopping, hooks := *game, opts.Hooks
	if opts.studio != nil {
		m.sync, m.codec, stopping.Models = sametick.Snapshots, opts.studio.Codec, []sametick.Model{sametick.Snapshots}
	}
	stopping.Step = func(s *S, t *sametick.Tick[I]) {
		if t.Number() <= m.last {
			game.Step(s, t)
		}
	}
	hooks.AfterTick = func(s *S, tick uint64) {
		if tick <= m.last && opts.Hooks.AfterTick != nil {
			opts.Hooks.AfterTick(s, tick)
		}
	}
	rules, err := model.Bind(&stopping)
	if err != nil {
		return nil, err
	}
	m.rules, m.expected, m.events = rules, rules.NewWorld(state.Viewing), make([]EventCounts, len(rules.Plan.Events))
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], opts.Seed)
	random := rand.NewChaCha8(seed)
	m.random, m.dials, m.between, m.weather.spec = random, map[int]int{}, map[[2]int]*path{}, l.common
	bound := model.BindHooks(hooks)
	own := bound.Desync
	bound.Write = model.BindHooks(opts.Hooks).Write
	bound.Desync = func(d *model.Desync) {
		m.explain(d)
		own(d)
	}
	m.outcome, m.progress.tell = newOutcome(game, rules.Plan), opts.Progress
	m.watchTicks(&bound)
	if opts.Migrate {
		m.watchEvents(&bound)
	}
	cfg := session.HostConfig{
		Rules: rules, Hooks: bound, Sync: m.sync, Turns: opts.Turns, Mesh: opts.Topology == Mesh, Took: m.took, Discarded: m.discard,
		Settings: opts.Settings, MaxPlayers: seats, Migration: session.Migration{On: opts.Migrate, Timeout: opts.HostTimeout},
		TickRate: opts.TickRate, MaxRewind: opts.MaxRewind, TimeDelay: opts.TimeDelay, ResumeWindow: opts.ResumeWindow, Debug: true,
		HookFailed: m.fail, Random: random, Recorder: m.record(opts.Record),
		Go: model.RunJob, Log: slog.New(slog.DiscardHandler),
	}
	if m.watchFairness(&cfg); c != nil {
		c.match, c.player, c.played, c.removals, c.removedAt = m, nil, false, 0, 0
		c.watch(&cfg)
	}
	client := session.ClientConfig{Off: opts.Off, InputDelay: opts.InputDelay, Random: random}
	if opts.Itemise && m.streamed() {
		m.billUp, m.billDown = map[costName]float64{}, map[costName]float64{}
	} else if opts.Itemise {
		m.hostTill, m.clientTill = newTill(), newTill()
		cfg.Meter, client.Meter = m.hostTill, m.clientTill
	}
	if m.topology == Dedicated {
		if m.door, err = m.openDoor(opts.Players); err != nil {
			return nil, err
		}
		if cfg.Endpoint = m.door; placed {
			cfg.Usher = m.usher
		}
		if m.host, err = engine.NewHost(cfg); err != nil {
			return nil, err
		}
		m.nextTick = m.host.Interval()
	}
	for number := 1; number <= opts.Players; number++ {
		p := m.newPlayer(number, opts.Clients[number], client, cfg)
		if opts.Watch != nil {
			p.watch = func() { opts.Watch(number, sametick.Player(p.client.Player()), state.As[S](p.client.View().Root())) }
		}
		if c != nil && number == opts.Players {
			c.player = p
		}
		if err := p.connect(); err != nil {
			return nil, fmt.Errorf("client %d: %w", number, err)
		}
		seed := random.Uint64()
		if p.newBot, m.players = bindBot(game, p, seed), append(m.players, p); m.streamed() {
			p.newStream = func() (stream, error) { return openStream(game, opts.studio, p, opts.TickRate, seed) }
		}
	}
	if m.topology != Dedicated {
		if err := m.crown(); err != nil {
			return nil, err
		}
	}
	m.truth = newTruth(m.host.World())
	return m, nil
}
