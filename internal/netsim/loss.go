package netsim

import "github.com/sametick/sametick/fixed"

// lossModel is a two-state chain: the chance of losing a packet depends on the
// fate of the one before. Independent loss is the case of equal chances.
type lossModel struct {
	random    stream
	afterPass fixed.Num
	afterLoss fixed.Num
	lostLast  bool
}

func (m *lossModel) set(loss, burst float64) {
	if burst == 0 || loss == 0 || loss == 1 {
		m.afterPass, m.afterLoss = fixed.Float(loss), fixed.Float(loss)
		return
	}
	// A run ends with chance 1/burst, and runs must start as often as they end.
	burst = max(burst, shortestBurst(loss))
	m.afterPass = fixed.Float(loss / (1 - loss) / burst)
	m.afterLoss = fixed.One - fixed.Float(1/burst)
}

func (m *lossModel) loses() bool {
	chance := m.afterPass
	if m.lostLast {
		chance = m.afterLoss
	}
	m.lostLast = m.random.happens(chance)
	return m.lostLast
}
