//go:build !js

package stream

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxReport     = 8 << 10
	maxEvents     = 64 // in a report; the page has the same limit
	maxHeld       = 16 // the page has the same limit
	maxSeen       = 16
	maxQueued     = 256
	reportsPerSec = 300
	keysPerSec    = 200
)

// ReleaseTimeout is the silence after which every key is let go.
const ReleaseTimeout = time.Second

var (
	errTooOften = errors.New("reports come too often")
	keyName     = regexp.MustCompile(`^[A-Za-z0-9]{1,32}$`)
)

// report is what the page sends on every change, and several times a second. Any
// may be lost or late, so each repeats the events that the server has not acked.
type report struct {
	Number uint32   // rises with each report
	First  uint32   // the number of Events[0], or with no events of the next
	Events []Event  // of keys and buttons only
	Held   []string // after those events
	X, Y   float64
	Seen   []sighting
}

// read replaces r, and keeps its slices' memory.
func (r *report) read(message []byte) error {
	if len(message) > maxReport {
		return errors.New("it is over 8 KiB")
	}
	*r = report{Events: emptied(r.Events), Held: emptied(r.Held), Seen: emptied(r.Seen)}
	if err := json.Unmarshal(message, r); err != nil {
		return err
	}
	return r.check()
}

// emptied zeroes all of a slice's memory, since json fills in only the fields that it is given.
func emptied[T any](s []T) []T {
	clear(s[:cap(s)])
	return s[:0]
}

func (r *report) check() error {
	if len(r.Events) > maxEvents || len(r.Held) > maxHeld || len(r.Seen) > maxSeen {
		return errors.New("it has too many items")
	}
	inside := func(x, y float64) bool { return min(x, y) >= 0 && max(x, y) <= 1 }
	if !inside(r.X, r.Y) || slices.ContainsFunc(r.Events, func(e Event) bool { return !inside(e.X, e.Y) }) {
		return errors.New("the pointer is outside the picture")
	}
	unnamed := func(key string) bool { return !keyName.MatchString(key) }
	if slices.ContainsFunc(r.Held, unnamed) || slices.ContainsFunc(r.Events, func(e Event) bool { return unnamed(e.Key) }) {
		return errors.New("a key's name must be 1 to 32 letters and digits")
	}
	return nil
}

// controls turns reports into events, each once and in order.
type controls struct {
	mu            sync.Mutex
	reports, keys *rate.Limiter
	heardAt       time.Time
	last          report
	newest, next  uint32 // the numbers of the last report and the next event
	held          []string
	x, y          float64
	moved         bool
	queue         []Event
}

func newControls() *controls {
	return &controls{
		reports: rate.NewLimiter(reportsPerSec, reportsPerSec), keys: rate.NewLimiter(keysPerSec, 2*maxEvents),
		x: 0.5, y: 0.5,
	}
}

// take reads a report, and returns it with the number of the next event wanted.
// Events over the limits are left for the page to send again. The report's slices last until the next call.
func (c *controls) take(now time.Time, message []byte) (r report, ack uint32, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.reports.AllowN(now, 1) {
		return r, c.next, errTooOften
	}
	if err := c.last.read(message); err != nil {
		return r, c.next, fmt.Errorf("cannot read the page's input: %w", err)
	}
	c.heardAt = now
	if c.last.Number > c.newest {
		c.newest = c.last.Number
		c.apply(now, &c.last)
	}
	return c.last, c.next, nil
}

func (c *controls) apply(now time.Time, r *report) {
	c.moved = c.moved || r.X != c.x || r.Y != c.y
	c.x, c.y = r.X, r.Y
	if r.First > c.next { // the page gave up on some, so start from no keys down
		c.releaseAllBut(nil)
		c.next = r.First
	}
	for _, e := range r.Events[min(c.next-r.First, uint32(len(r.Events))):] {
		if !c.set(now, e) {
			return
		}
		c.next++
	}
	c.releaseAllBut(r.Held)
	for _, key := range r.Held {
		c.set(now, Event{Key: key, Down: true, X: c.x, Y: c.y})
	}
}

// set queues an event unless it changes nothing, and is false if it must wait.
func (c *controls) set(now time.Time, e Event) bool {
	at := slices.Index(c.held, e.Key)
	switch {
	case e.Down == (at >= 0), e.Down && len(c.held) == maxHeld:
		return true
	case !e.Down:
		c.held = slices.Delete(c.held, at, at+1)
	case len(c.queue) >= maxQueued || !c.keys.AllowN(now, 1):
		return false
	default:
		c.held = append(c.held, e.Key)
	}
	c.queue = append(c.queue, e)
	return true
}

func (c *controls) releaseAllBut(kept []string) {
	c.held = slices.DeleteFunc(c.held, func(key string) bool {
		if slices.Contains(kept, key) {
			return false
		}
		c.queue = append(c.queue, Event{Key: key, X: c.x, Y: c.y})
		return true
	})
}

// drain appends the events since the last call. Moves are merged into one, the last.
func (c *controls) drain(now time.Time, events []Event) []Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now.Sub(c.heardAt) > ReleaseTimeout {
		c.releaseAllBut(nil)
	}
	events = append(events, c.queue...)
	if c.moved {
		events = append(events, Event{X: c.x, Y: c.y})
	}
	c.queue, c.moved = c.queue[:0], false
	return events
}

func (c *controls) silence(now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return now.Sub(c.heardAt)
}
