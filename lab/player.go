package lab

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/peer"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// player is one bot, its client and its link, and what it has been shown.
type player struct {
	match           *match
	config          peer.Config
	client          *session.Client
	node            *peer.Node // nil if the host is dedicated
	tendAt          time.Duration
	line            lobbyLine
	frozen          bool          // the player's machine does nothing
	goneAt          time.Duration // when it did so for good, or zero
	migrations      int
	number          int
	account         string
	who             Client
	newBot          func(seat int) bot // of the client's seats, from zero
	bot             bot                // nil until the player has joined
	dialled, joined time.Duration
	played          bool // it had a View on its latest visit, before the bots stopped
	err             error
	onStep          func(w *state.World) // if set, follows each of the client's under an input model

	companions []bot
	inputs     []state.Ref       // scratch
	seats      []sametick.Player // of all its visits
	watch      func()            // or nil
	// These are for a client with Visits.
	away            bool
	leftAt, absence time.Duration // when it last left, and how long it had been away before
	desyncs         int64         // in its past visits
	lapse           error         // what ended a visit early

	// These are for video, where there is a stream in place of bot.
	newStream func() (stream, error)
	stream    stream
	broken    bool            // the stream has ended for silence, so nothing updates the session
	included  time.Duration   // when the newest input in the View was given
	rows      []time.Duration // the match times at which the View shows the rows of others

	predictions []int64 // by field: those that have yet to meet their fate
	observed    observations
	sighted     uint64        // the tick of the last View whose rows were noted
	handed      []handedInput // not yet in the View
	told        uint64        // the last tick for which the host of an input model has fixed their input
}

// bot gives a frame's input: the game's while playing is true, and then the zero one.
type bot func(elapsed time.Duration, playing bool) state.Ref

type handedInput struct {
	at time.Duration
	// asked is the tick that the client gives it for, and tick the first that can still take it.
	asked, tick uint64
}

func bindBot[S, I any](game *sametick.Game[S, I], p *player, seed uint64) func(int) bot {
	return func(seat int) bot {
		c, input := p.client, new(I)
		if p.who.Spectator {
			return func(time.Duration, bool) state.Ref { return state.RefTo(input) }
		}
		play, view := game.Bot(sametick.Player(c.Players()[seat]), seed+uint64(seat)), state.As[S](c.View().Root())
		return func(elapsed time.Duration, playing bool) state.Ref {
			if *input = *new(I); playing {
				*input = play(view, elapsed)
			}
			return state.RefTo(input)
		}
	}
}

func (m *match) newPlayer(number int, who Client, cfg session.ClientConfig, host session.HostConfig) *player {
	key := "Bot " + strconv.Itoa(number)
	who.Name = cmp.Or(who.Name, key)
	p := &player{match: m, number: number, who: who, away: len(who.Visits) > 0, predictions: make([]int64, len(m.events))}
	cfg.Hello = model.Hello{Name: who.Name, Key: key, Credential: who.Credential, Companions: who.Companions, Spectator: who.Spectator}
	cfg.Rules, cfg.Shown, cfg.Tamper, cfg.Discarded = m.rules, p.shown, p.afterStep, m.discard
	if p.account = cmp.Or(who.Account, cfg.Hello.People()[0].Account); host.Usher != nil {
		cfg.Hello.Pass = p.account
	}
	p.config = peer.Config{Account: p.account, Network: &p.line, Usher: m.lobby.usher, Client: cfg, Host: host}
	return p
}

// connect starts a session.
func (p *player) connect() (err error) {
	m, cfg := p.match, p.config
	if p.cheats() {
		m.cheater.modify(&cfg.Client)
	}
	if m.topology == Dedicated {
		way := m.path(p.number, 0)
		if m.streamed() { // the session is at the server, and only its stream takes the player's path
			way = &path{match: m, number: p.number}
		}
		cfg.Client.Dial = func() transport.Link { return way.dial(p.number, m.door) }
		p.client, err = engine.NewClient(cfg.Client)
		return err
	}
	m.lobby.enrol(p)
	if p.node, err = peer.New(cfg); err == nil {
		p.client = p.node.Client()
	}
	return err
}

func (p *player) cheats() bool { return p.match.cheater != nil && p.match.cheater.player == p }

// frame is one turn of a game's loop.
func (p *player) frame() {
	m := p.match
	if p.cheats() {
		m.cheater.frame()
		return
	}
	if p.err != nil || p.frozen || p.away {
		return
	}
	if p.node != nil && p.node.Host() == nil {
		p.tend()
	}
	if !p.seated() {
		p.join()
		return
	}
	input, givenAt := p.input()
	if p.broken {
		return
	}
	if stats := p.client.Stats(); stats.Migrations != p.migrations || stats.Migrations > 0 && stats.Given == 0 || p.client.Resting() {
		p.migrations, p.handed, p.told = stats.Migrations, p.handed[:0], 0 // those inputs are never played
	} else if m.playing && !p.who.Spectator {
		asked := stats.Given + 1
		p.handed = append(p.handed, handedInput{givenAt, asked, max(asked, p.told+1)})
	}
	p.inputs = append(p.inputs[:0], input)
	for _, companion := range p.companions {
		p.inputs = append(p.inputs, companion(m.now-p.joined, m.playing))
	}
	if p.err = p.client.Update(m.now, p.inputs...); p.watch != nil {
		p.watch()
	}
	stats, shown := p.client.Stats(), 0
	for i := 0; m.sync == sametick.Snapshots && i < len(p.handed); i++ { // a client may take back ticks, after the host stalls
		p.handed[i].tick = min(p.handed[i].tick, stats.Given+1)
	}
	for ; shown < len(p.handed) && p.handed[shown].tick <= stats.Included; shown++ {
		if p.included = p.handed[shown].at; p.stream == nil {
			p.observed.inputDelay.Add(m.now - p.included)
		}
	}
	if p.handed = slices.Delete(p.handed, 0, shown); shown > 0 && stats.Migrations == p.migrations {
		m.handover.played(p)
	}
	if p.stream != nil {
		p.stream.film()
	} else if m.playing && stats.RTT > 0 && (p.node == nil || p.node.Host() == nil) {
		p.observed.rtt.Add(stats.RTT)
	}
	if m.playing && m.sharesInputs() && !p.client.Resting() && (stats.Migrations == 0 || stats.Included > 0) {
		p.observed.viewAge.Add(max(time.Duration(m.host.World().Tick)*m.host.TickLength()-stats.Showing, 0))
		p.sight(stats)
	}
	m.desyncs.notice(p, stats.Desyncs)
	p.countEvents()
}

func (p *player) seated() bool { return p.bot != nil || p.stream != nil }

func (p *player) join() {
	m := p.match
	var joined bool
	if joined, p.err = p.client.Join(m.now); !joined {
		return
	}
	p.observed.join.Add(m.now - p.dialled)
	if p.joined, p.played = m.now, p.played || m.playing; m.streamed() {
		p.stream, m.err = p.newStream()
	} else {
		p.bot, p.companions = p.newBot(0), nil
	}
	for i := range p.who.Companions {
		p.companions = append(p.companions, p.newBot(i+1))
	}
	p.seats = append(p.seats, state.Retype[sametick.Player](p.client.Players())...)
	m.audit.admit(p)
}

// input returns this frame's, and when the bot gave it.
func (p *player) input() (state.Ref, time.Duration) {
	if p.stream != nil {
		return p.stream.input()
	}
	return p.bot(p.match.now-p.joined, p.match.playing), p.match.now
}

// took moves the inputs that have missed a tick on to the next.
func (m *match) took(seat state.Player, tick, given uint64) {
	for _, p := range m.players {
		if p.client.Player() != seat {
			continue
		}
		p.told = tick
		for i := range p.handed {
			if h := &p.handed[i]; h.tick == tick && h.asked > given {
				h.tick++
			}
		}
	}
}

// shown takes the match time at which the View shows a row. The host runs each
// tick at its match time, plus any that it has stood still, and the rest is the row's age.
func (p *player) shown(row state.Meta, value state.Ref, at time.Duration) {
	if p.match.playing && row.Owner != p.client.Player() {
		if p.match.streamed() {
			p.rows = append(p.rows, at)
		} else {
			p.observed.viewAge.Add(p.match.now - p.match.behind - at)
		}
		if p.match.sync == sametick.Owners {
			p.match.compareWithDecider(row, value)
		} else {
			p.match.truth.compare(row, value, at)
		}
	}
}

func (p *player) countEvents() {
	for i, log := range p.client.View().Events {
		for _, e := range log.Entries {
			p.match.audit.saw(p, i, e)
			switch counts := &p.match.events[i]; {
			case e.Status == state.Predicted:
				counts.Predicted++
				p.predictions[i]++
			case e.Status == state.Cancelled:
				counts.Cancelled++
				p.predictions[i]--
			case !e.First:
				counts.Confirmed++
				p.predictions[i]--
			}
		}
	}
}

// vanish takes the player out of the run.
func (p *player) vanish() {
	p.goneAt = p.match.now
	p.dropPredictions()
}

// dropPredictions uncounts those whose fate the player will never learn.
func (p *player) dropPredictions() {
	for i, open := range p.predictions {
		p.match.events[i].Predicted -= open
	}
	clear(p.predictions)
}

// countSession adds in the client's own counts, once it has stopped playing.
func (p *player) countSession() {
	stats, o := p.client.Stats(), &p.observed
	o.merge(&observations{resumes: int64(stats.Resumes), corrections: stats.Corrections, rollbacks: stats.Rollbacks, rerun: stats.RerunTicks})
	if p.stream == nil {
		o.merge(&observations{ticks: stats.Ticks, stalls: stats.Stalls, snapshots: stats.Snapshots})
	}
}

func (p *player) stopPlaying() {
	if !p.away {
		p.countSession()
	}
	if p.stream != nil {
		p.stream.stopPlaying()
	}
	p.observed.up, p.observed.down = p.match.traffic(p.number)
}

// excused reports that the player has left as the game or the fault meant them to.
func (p *player) excused() bool {
	return p.goneAt != 0 || p.away || p.cheats() || errors.Is(p.err, model.ErrKicked) || errors.Is(p.err, model.ErrBanned) || errors.Is(p.err, model.ErrSuspended)
}

// failure is why the player is not in the match, unless the match is over.
func (p *player) failure() error {
	switch {
	case p.lapse != nil:
		return p.lapse
	case p.goneAt != 0 || p.away || errors.Is(p.err, model.ErrEnded):
		return nil
	case p.err == nil && !p.seated():
		return errors.New("the player never finished joining")
	}
	return p.err
}
