package rtc

import (
	"maps"
	"slices"
	"time"
)

const (
	maxCallers = 1024
	// maxWaiting is how many of an account's offers wait to be taken.
	maxWaiting = 4
	// offerLifetime outlasts the pause between an offer's repeats.
	offerLifetime = 2 * maxRepeat
	// An account's offers are answered answerBurst at once, and then one each answerInterval.
	answerBurst    = 8
	answerInterval = 2 * time.Second
	// memory is how long an account's past attempts are kept, and maxPast how many.
	memory  = time.Minute
	maxPast = 64
)

// callers keeps each account's offers until they are wanted, and limits how often they are.
type callers map[string]*caller

type caller struct {
	waiting []waitingOffer // oldest first
	past    []uint64       // attempts that a late copy must not start again
	heardAt time.Time
	restsAt time.Time // when the whole burst is available again
}

type waitingOffer struct {
	signal
	at time.Time
}

func (cs callers) offer(account string, s signal, now time.Time) {
	if cs[account] == nil {
		maps.DeleteFunc(cs, func(_ string, c *caller) bool { return now.Sub(c.heardAt) > memory })
		if len(cs) >= maxCallers {
			return
		}
		cs[account] = &caller{}
	}
	c := cs[account]
	c.heardAt = now
	if !slices.Contains(c.past, s.attempt) {
		c.remove(s.attempt)
		c.waiting = appendLast(c.waiting, waitingOffer{s, now}, maxWaiting)
	}
}

func (cs callers) withdraw(account string, attempt uint64) {
	if c := cs[account]; c != nil {
		c.remove(attempt)
		c.past = appendLast(c.past, attempt, maxPast)
	}
}

func (c *caller) remove(attempt uint64) {
	c.waiting = slices.DeleteFunc(c.waiting, func(w waitingOffer) bool { return w.attempt == attempt })
}

// take shows answer the live offers, newest first, and forgets those that it accepts.
func (cs callers) take(account string, now time.Time, answer func(signal) bool) {
	c := cs[account]
	if c == nil {
		return
	}
	for _, w := range slices.Backward(slices.Clone(c.waiting)) {
		owed := max(0, c.restsAt.Sub(now)) + answerInterval
		if now.Sub(w.at) <= offerLifetime && owed <= answerBurst*answerInterval && answer(w.signal) {
			c.restsAt = now.Add(owed)
			cs.withdraw(account, w.attempt)
		}
	}
}

// appendLast appends, and keeps the last n.
func appendLast[T any](list []T, item T, n int) []T {
	return append(slices.Delete(list, 0, max(0, len(list)+1-n)), item)
}
