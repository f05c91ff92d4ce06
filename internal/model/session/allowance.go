package session

import "time"

// Allowance holds something to a rate, after a burst. The zero value is whole from time zero on.
type Allowance struct{ paidUntil time.Duration }

// Spend charges a cost, unless that would leave more than credit to be paid for.
func (a *Allowance) Spend(now, cost, credit time.Duration) bool {
	paid := max(a.paidUntil, now) + cost
	if paid > now+credit {
		return false
	}
	a.paidUntil = paid
	return true
}
