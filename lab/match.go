package lab

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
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

// After the bots stop, the game runs on for coasting with no inputs over
// perfect links. Then Step stops on every peer at the same tick, so that even a
// world that never rests has one State to agree on, and the Views have up to
// patience to get there.
const (
	coasting = 4 * time.Second
	patience = 15 * time.Second
)

// overtime is how much longer than it said a match may take to end by itself,
// as its players must first join.
const overtime = time.Minute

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
		Settings: opts.Settings, MaxPlayers: opts.Players, Migration: session.Migration{On: opts.Migrate, Timeout: opts.HostTimeout},
		TickRate: opts.TickRate, MaxRewind: opts.MaxRewind, TimeDelay: opts.TimeDelay, ResumeWindow: opts.ResumeWindow, Debug: true,
		Random: random, Recorder: m.record(opts.Record),
		Go: func(job func(context.Context)) { job(context.Background()) }, Log: slog.New(slog.DiscardHandler),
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
		cfg.Endpoint = m.door
		if m.host, err = engine.NewHost(cfg); err != nil {
			return nil, err
		}
		m.nextTick = m.host.Interval()
	}
	for number := 1; number <= opts.Players; number++ {
		p := m.newPlayer(number, client, cfg)
		if c != nil && number == opts.Players {
			c.player = p
		}
		if err := p.connect(); err != nil {
			return nil, err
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

// plan fixes how long the run lasts, and what happens in it.
func (m *match) plan(asked time.Duration, fault Fault) ([]cue, error) {
	own := min(m.host.World().Length, longestRun)
	cues, length, err := fault.cues(cmp.Or(asked, own, time.Minute))
	if err != nil {
		return nil, err
	}
	for _, change := range m.links.changes {
		if change.at < 0 || change.at >= length {
			return nil, fmt.Errorf("the link at %v: that is outside the run, which lasts %v", change.at, length)
		}
	}
	m.progress.length = length
	if m.length = length; asked == 0 && own > 0 {
		m.length += overtime
	}
	return m.links.script(cues), nil
}

// tap starts the capture, if there is one.
func (m *match) tap(file io.Writer) (err error) {
	if file == nil {
		return nil
	}
	if m.capture, err = capture.NewWriter(file); err == nil {
		m.network.Tap = m.capture.Packet
	}
	return err
}

func (m *match) run(script []cue) (*Report, error) {
	var late time.Duration
	for _, cue := range script {
		err := m.advance(cue.at + late)
		for ; cue.needsHeir && err == nil && late < overtime && !m.bequeathed(); late += time.Second {
			m.length += time.Second
			err = m.advance(cue.at + late + time.Second)
		}
		if err != nil {
			return nil, err
		}
		cue.do(m)
	}
	if err := m.advance(m.length); err != nil {
		return nil, err
	}
	if err := m.stopPlaying(); err != nil {
		return nil, err
	}
	converged := false
	for until, left := m.length+coasting+time.Second, patience; !converged && left > 0; until += time.Second {
		if err := m.advance(until); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(m.players, func(p *player) bool { return !p.excused() && p.err == nil && p.client.Paused() }) {
			left = coasting + patience // the pause has a timeout of its own
		}
		left -= time.Second
		converged = m.converged()
	}
	report := m.report(converged)
	m.endRecording()
	m.host.Stop()
	return report, nil
}

// stopPlaying closes the measurements, and turns the links perfect.
func (m *match) stopPlaying() error {
	m.playing, m.played, m.hostStats, m.network.Tap = false, m.now, m.host.Stats(), nil
	m.host.World().Referee = nil // the zero inputs that follow are nobody's play
	for _, p := range m.players {
		p.stopPlaying()
	}
	if m.hostTill != nil {
		m.billUp, m.billDown = m.bill()
	}
	m.links.own = nil
	onEachPath(func(p *path) {
		p.down = false
		p.set(netsim.Spec{})
	})(m)
	// No client is further ahead than this, and a match that has stalled is behind the clock.
	m.last = m.host.World().Tick + uint64(max(coasting/m.host.TickLength(), 1))
	if m.sync != sametick.Snapshots {
		m.last += 4
	}
	m.recordStepsUntil(m.last)
	if m.capture == nil {
		return nil
	}
	return m.capture.Flush()
}

// advance runs the host's ticks and the players' frames before the time until.
// The players' frames are spread evenly. It stops early once a match has ended
// and every player knows, or has been given up on.
func (m *match) advance(until time.Duration) error {
	count := len(m.players)
	for !m.playing || !m.host.Done() {
		ruler, tickAt := m.nextRuler()
		frameAt := time.Duration(m.frames/count)*m.frame + m.frame*time.Duration(2*(m.frames%count)+1)/time.Duration(2*count)
		if m.now = min(tickAt, frameAt, until); m.now == until {
			break
		}
		if m.progress.reach(m.now); frameAt < tickAt {
			if m.players[m.frames%count].frame(); m.err != nil {
				m.host.Stop()
				return m.err
			}
			m.frames++
			continue
		}
		if err := m.tick(ruler); err != nil {
			return fmt.Errorf("tick %d: %w", m.host.World().Tick, err)
		}
	}
	return nil
}

// tick runs the dedicated host, or else a player's.
func (m *match) tick(ruler *player) (err error) {
	host, was := m.host, m.host.World().Tick
	if ruler == nil {
		err = host.Tick(m.now)
		m.nextTick += host.Interval()
	} else if ruler.tend(); ruler.node != nil {
		err = ruler.node.Err()
	}
	if tick := host.World().Tick; tick != was && host == m.host && !m.sharesInputs() {
		if m.behind = m.now - time.Duration(tick)*host.TickLength(); m.sync == sametick.Snapshots {
			m.truth.record(host.World())
		}
	}
	return err
}

// converged reports whether every View holds just what the host would have its
// player know, and every predicted event has met its fate.
func (m *match) converged() bool {
	for _, counts := range m.events {
		if counts.Predicted != counts.Confirmed+counts.Cancelled {
			return false
		}
	}
	for _, p := range m.players {
		if !p.excused() && (p.failure() != nil || !m.agrees(p.client)) {
			return false
		}
	}
	return true
}

func (m *match) agrees(c *session.Client) bool {
	host, want := m.host.World(), m.expected
	if m.sync == sametick.Owners {
		return m.agreesOnRows(c)
	}
	if m.sync != sametick.Snapshots {
		return (host.Ended || min(host.Tick, c.View().Tick) > m.last) && host.Hash() == c.View().Hash()
	}
	carry := func(l *state.Layout, to, from state.Ref, form state.Form) bool {
		record := l.NewRecord()
		return l.Pack(record, from, form, record) == nil && l.Unpack(to, record, form) == nil
	}
	ok := carry(host.Plan.Const, want.Root(), host.Root(), state.Exact) && carry(host.Plan.Globals, want.Root(), host.Root(), state.Exact)
	for i, store := range host.Tables {
		rewriter := want.Tables[i].Rewrite()
		for j, meta := range store.Meta() {
			if form, shown := m.host.Shows(c.Player(), store, j); shown {
				dst, _ := rewriter.Put(meta)
				ok = ok && carry(store.Layout, dst, store.Row(j), form)
			}
		}
		rewriter.Finish()
	}
	return ok && want.Hash() == c.View().Hash()
}
