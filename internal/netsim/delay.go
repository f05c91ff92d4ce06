package netsim

import (
	"time"

	"github.com/sametick/sametick/fixed"
)

// delayModel gives packets normally distributed delays and keeps them in order.
//
// Independent draws would often put a packet ahead of the one before, and holding
// it back each time would raise the mean delay with the packet rate. So packets
// closer together than twice the jitter get correlated draws, which seldom cross.
type delayModel struct {
	random        stream
	delay, jitter time.Duration

	deviation   fixed.Num // of the last packet, in units of jitter
	drawn       bool
	lastStart   time.Duration
	lastArrival time.Duration
}

// arrival returns when a packet that sets out at start reaches the far end.
func (m *delayModel) arrival(start time.Duration) time.Duration {
	delay := m.delay
	if m.jitter > 0 {
		m.draw(start - m.lastStart)
		delay += time.Duration(m.deviation.Mul(fixed.Num(m.jitter)))
	}
	m.lastStart = start
	m.lastArrival = max(m.lastArrival, start, start+delay)
	return m.lastArrival
}

// draw moves the deviation on, keeping its variance at one.
func (m *delayModel) draw(gap time.Duration) {
	var kept fixed.Num
	if m.drawn && gap < 2*m.jitter {
		apart := fixed.Num(gap).Div(fixed.Num(2 * m.jitter))
		kept = fixed.One - apart.Mul(apart)
	}
	fresh := (fixed.One - kept.Mul(kept)).Sqrt()
	m.deviation, m.drawn = m.deviation.Mul(kept)+m.random.normal().Mul(fresh), true
}
