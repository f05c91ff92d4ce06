package lab

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/capture"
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
	if len(cues) > 0 {
		cues[0].strikes = true
	}
	visits, err := m.visitCues(length)
	if err != nil {
		return nil, err
	}
	m.progress.length = length
	if m.length = length; asked == 0 && own > 0 {
		m.length += overtime
	}
	return m.links.script(append(cues, visits...)), nil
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
		m.spared = m.spared || cue.strikes && m.host.Ended()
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
	return report, m.err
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

// fail stops the run, unless err is nil.
func (m *match) fail(err error) { m.err = cmp.Or(m.err, err) }
