package hosting

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/internal/seam"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model/peer"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport/rtc"
)

const (
	// strandedTime is how long a session that the lobby has given up on may be without its host.
	strandedTime = 2 * time.Second
	// Close waits for closeTime in all, and for lobbyTime of it on the lobby. The last report is tried for partingTime.
	closeTime, lobbyTime, partingTime = 3 * time.Second, time.Second, 30 * time.Second
)

// machine drives a peer.Node with real time, real sockets and the lobby. It implements seam.Peer.
type machine struct {
	seam.Visit
	line     *line
	exchange *rtc.Exchange
	log      *slog.Logger
	packets  chan struct{}
	panicked atomic.Pointer[error]

	staying       context.Context // ends once the player leaves
	leave, hangUp context.CancelFunc
	departed      chan struct{} // closed once the others have had their moment to hear

	// The rest is under the Lock.
	node     *peer.Node
	door     *door // the last, or nil
	briefing *api.Briefing
	places   places
	doom     error         // the briefing's verdict
	heard    time.Duration // when the session was last connected
	next     time.Duration // when the Node is due
	farewell api.Report

	aborted, broken bool // after a panic, and after another
}

// newMachine opens the line. depart must follow, and does after start.
func newMachine(v seam.Visit, l *line, log *slog.Logger) *machine {
	m := &machine{Visit: v, line: l, log: log, packets: make(chan struct{}, 1), departed: make(chan struct{}), briefing: &api.Briefing{}}
	m.exchange = rtc.New(rtc.Config{
		Account: v.Account, Servers: l.servers, RelayOnly: v.RelayOnly, Loopback: onOneMachine(v.URLs, l.latest()), Signal: l.signal, Wake: m.packets,
	})
	var open context.Context
	open, m.hangUp = context.WithCancel(context.Background())
	m.staying, m.leave = context.WithCancel(open)
	go l.follow(open, m.exchange.Signalled)
	l.speak(open)
	return m
}

func (m *machine) start(cfg session.HostConfig) (err error) {
	cfg.Hooks.Admit, cfg.Go, cfg.Log = m.guardAdmit(cfg.Hooks), m.runJob, m.log
	m.node, err = peer.New(peer.Config{Account: m.Account, Network: network{m}, Usher: m.places.usher, Client: m.Visit.Client, Host: cfg})
	if err == nil {
		go m.run()
	}
	return err
}

// run does not rest on its timer alone, which a hidden tab slows to once a second or less.
func (m *machine) run() {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
		case <-m.line.news:
		case <-m.packets:
			poke(m.Wake)
		}
		wait, done := m.pass()
		if done {
			m.depart(m.farewell)
			return
		}
		timer.Reset(wait)
	}
}

// pass does what is due, and says how long to leave until the next.
func (m *machine) pass() (wait time.Duration, done bool) {
	m.Lock.Lock()
	defer m.Lock.Unlock()
	now, c := time.Since(m.Epoch), m.node.Client()
	if b := m.line.latest(); b != m.briefing {
		m.follow(b, now)
	}
	if m.contain(); now >= m.next && !m.broken {
		m.safely(func() { m.next = m.node.Tend(now) })
	}
	host := m.node.Host()
	if errors.Is(m.doom, client.ErrBanned) {
		c.Fail(m.doom) // at once: a host's own goodbye would wait for its heirs
	}
	if host != nil || c.Conn != nil && c.Connected() {
		m.heard = now
	} else if m.doom != nil && (c.Player() == 0 || now-m.heard >= strandedTime) {
		c.Fail(m.doom)
	}
	if host != nil {
		m.account(now)
	}
	// The players of a match that has ended get their last events, for as long as the game keeps its session.
	if c.Err != nil && (host == nil || !host.Ended() || host.Done() || m.broken) {
		m.Leave()
	}
	return m.next - time.Since(m.Epoch), m.node.Done() || m.broken
}

// follow takes in a Briefing.
func (m *machine) follow(b *api.Briefing, now time.Duration) {
	if b.Reign.Epoch != m.briefing.Reign.Epoch {
		m.places.forget(now)
		m.line.retract()
	}
	m.briefing, m.doom, m.next = b, m.verdict(b), now
	m.places.follow(b.Order.Places, now)
	// To leave would cost the account's later visit its seat. A host that is suspended only hands over.
	if errors.Is(m.doom, client.ErrReplaced) && m.node.Host() != nil {
		m.node.Client().SetSuspended(true)
	}
}

// safely runs the Node. After a panic it gets one more chance, to send the goodbyes.
func (m *machine) safely(run func()) {
	if wasAborted := m.aborted; !m.guard(run) {
		m.broken = m.broken || wasAborted
		m.contain()
	}
}

// contain ends the match once the game has panicked.
func (m *machine) contain() {
	if cause := m.panicked.Load(); cause != nil && !m.aborted {
		m.aborted = true
		if m.node.Client().Fail(*cause); m.node.Host() != nil {
			m.safely(m.node.Host().Abort)
		}
	}
}

// account tells the lobby what its host has found.
func (m *machine) account(now time.Duration) {
	m.places.expire(now, m.node.Client().Paused())
	if host := m.node.Host(); host.Ended() && !m.farewell.Ended {
		m.end(host.World().Ended)
	} else if m.places.vacated && !m.farewell.Ended {
		m.line.tell(api.Report{Left: m.places.departures()})
	}
	m.places.vacated = false
}

// end reports that the match is over, by its Step or not.
func (m *machine) end(natural bool) {
	switch m.farewell.Ended = true; {
	case m.aborted:
		m.farewell.Failure = errFailed.Error()
	case natural:
	case m.staying.Err() == nil && m.node.Client().Err != nil:
		m.farewell.Failure = m.node.Client().Err.Error()
	default:
		m.farewell.Failure = "they left, and nobody could take over"
	}
	m.line.tell(m.farewell)
}

func (m *machine) Client() *session.Client { return m.node.Client() }

func (m *machine) Stats() (path, host string, hosting bool) {
	if m.node.Host() != nil {
		return "local", m.Account, true
	}
	host = m.node.Reign().Host
	return m.exchange.Path(host), host, false
}

func (m *machine) Relink(now time.Duration) {
	if m.door != nil {
		m.door.relink(now)
	}
}

func (m *machine) Leave() {
	if m.staying.Err() != nil {
		return
	}
	c, r := m.node.Client(), m.node.Reign()
	if r.Epoch == 1 && r.Host == m.Account && m.node.Host() == nil && c.Err != nil && c.Player() == 0 {
		m.end(false) // it could not even start
	}
	// One who has heard the end leaves it to the host to say, lest the room seat them in the same match again.
	m.farewell.Withdraw = c.Player() == 0
	m.farewell.Leave = c.Player() != 0 && !errors.Is(c.Err, client.ErrEnded)
	m.leave()
	m.safely(m.node.Close)
	if m.node.Host() != nil {
		m.account(time.Since(m.Epoch))
	}
	poke(m.packets)
}

// Wait does not in a browser, where a callback must not block and the page lives on.
func (m *machine) Wait() {
	if runtime.GOOS != "js" {
		select {
		case <-m.departed:
		case <-time.After(closeTime):
		}
	}
}

// depart frees all that the machine holds, and has its last word with the lobby.
func (m *machine) depart(last api.Report) {
	defer m.Lobby.Close()
	m.exchange.Close()
	m.hangUp()
	ctx, cancel := context.WithTimeout(context.Background(), partingTime)
	defer cancel()
	patience, stop := context.WithTimeout(ctx, lobbyTime)
	defer stop()
	context.AfterFunc(patience, func() { close(m.departed) })
	last.Match, last.Visit = m.Match, m.line.visit
	_ = insist(ctx, func() error { return m.line.ask(ctx, api.Tell, encode(last)) })
}
