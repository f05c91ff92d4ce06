//go:build !js

package lobby

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// signalLife is how long a signal waits for a player who is not listening.
	signalLife = 10 * time.Second
	// An account sends signalRate in a second, after signalBurst. A signal counts once more for each KiB.
	signalRate, signalBurst = 100, 500
	// A replica holds so many bytes of signals from one player to another, and in all.
	maxLetters, maxMail = 128 << 10, 256 << 20
	// letterBytes is about what a signal costs beside its text.
	letterBytes = 192
)

// letter is a signal on its way. Its Peer is the sender.
type letter struct {
	api.Signal
	Match   string `json:"match"`
	To      string `json:"to"`
	arrived time.Time
}

func (l letter) size() int { return len(l.Data) + letterBytes }

// mail holds the signals of the last moments. Every replica has them all, since a
// player may come to listen at any. They never reach the database.
type mail struct {
	mu      sync.Mutex
	boxes   map[string][]letter // by recipient, oldest first
	bytes   int
	senders map[string]*rate.Limiter
}

func (m *mail) allow(now time.Time, account string, cost int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.senders[account] == nil {
		m.senders[account] = rate.NewLimiter(signalRate, signalBurst)
	}
	return m.senders[account].AllowN(now, cost)
}

func (m *mail) put(l letter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	held := l.size()
	for _, other := range m.boxes[l.To] {
		if other.Peer == l.Peer && other.Match == l.Match {
			if held += other.size(); other.Number >= l.Number {
				return
			}
		}
	}
	if held <= maxLetters && m.bytes+l.size() <= maxMail {
		m.boxes[l.To], m.bytes = append(m.boxes[l.To], l), m.bytes+l.size()
	}
}

// unheard returns a player's new signals, and notes them in the Ear.
func (m *mail) unheard(account string, ear *api.Ear) (signals []api.Signal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.boxes[account] {
		if l.Match == ear.Match && l.Number > ear.Heard[l.Peer] {
			signals, ear.Heard[l.Peer] = append(signals, l.Signal), l.Number
		}
	}
	return signals
}

func (m *mail) sweep(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for account, box := range m.boxes {
		for len(box) > 0 && now.Sub(box[0].arrived) >= signalLife {
			m.bytes -= box[0].size()
			box[0], box = letter{}, box[1:]
		}
		if m.boxes[account] = box; len(box) == 0 {
			delete(m.boxes, account)
		}
	}
	maps.DeleteFunc(m.senders, func(_ string, bucket *rate.Limiter) bool { return bucket.TokensAt(now) >= signalBurst })
}

func mailTopic(account string) string { return "mail:" + account }

func (l *Lobby) sendSignals(r *http.Request, in api.Signals) (none, error) {
	v, err := read(r.Context(), l, func(t *txn) (visitor, error) { return t.visitor(bearer(r), in.Match) })
	if err != nil {
		return none{}, err
	}
	if !v.playing() {
		return none{}, refuse(api.Forbidden, "the player is no longer in the match")
	}
	var letters []letter
	cost := 0
	for _, s := range in.Signals {
		if len(s.Data) > api.MaxSignal {
			return none{}, refuse(api.TooLarge, "a signal has %d bytes, and the limit is %d", len(s.Data), api.MaxSignal)
		}
		// One for a player who has just left must not cost the rest theirs.
		if to, ok := latest(v.all, s.Peer); ok && !to.Left {
			letters = append(letters, letter{Signal: api.Signal{Peer: v.Account, Number: s.Number, Data: s.Data}, Match: in.Match, To: s.Peer})
		}
		cost += 1 + len(s.Data)>>10
	}
	if !l.mail.allow(l.cfg.now(), v.Account, cost) {
		return none{}, &api.Error{Code: api.RateLimited, Message: "too many signals from this account", RetryAfter: 1}
	}
	if len(letters) > 0 {
		l.metrics.signals.Add(float64(len(letters)))
		l.bus.Post([]byte(toJSON(letters)))
	}
	return none{}, nil
}

// deliver takes what any replica has posted.
func (l *Lobby) deliver(posted []byte) {
	var letters []letter
	_ = json.Unmarshal(posted, &letters) // what is not a replica's has none
	var topics []string
	for _, each := range letters {
		each.arrived = l.cfg.now()
		l.mail.put(each)
		topics = append(topics, mailTopic(each.To))
	}
	l.bus.Wake(slices.Compact(topics))
}

// overhear is follow for a hosted match. Signals come with the Briefing, so that
// a host knows of a newcomer's place before it hears from them.
func (l *Lobby) overhear(ctx context.Context, ear api.Ear, show func(b api.Bulletin, timedOut bool) bool) error {
	v, err := read(ctx, l, func(t *txn) (visitor, error) { return t.visitor(ear.Token, ear.Match) })
	if err != nil {
		return err
	}
	nudged, stop := l.bus.Wait(v.Account, maxWatches)
	defer stop()
	mailed, stopMail := l.bus.Wait(mailTopic(v.Account), maxWatches)
	defer stopMail()
	if nudged == nil || mailed == nil {
		return errManyWatches
	}
	l.playing.add(v.Account, 1)
	defer l.playing.add(v.Account, -1)
	if ear.Heard == nil {
		ear.Heard = map[string]int64{}
	}
	poll := time.NewTicker(pollTime)
	defer poll.Stop()
	for timedOut := false; ; {
		signals := l.mail.unheard(v.Account, &ear)
		b, err := read(ctx, l, func(t *txn) (api.Briefing, error) {
			v, err := t.visitor(ear.Token, ear.Match)
			return l.briefing(t, v), err
		})
		if err != nil {
			return err
		}
		if (b.Revision > ear.After || len(signals) > 0 || timedOut) && !show(api.Bulletin{Briefing: &b, Signals: signals}, timedOut) {
			return nil
		}
		ear.After, timedOut = b.Revision, false
		select {
		case <-nudged:
		case <-mailed:
		case <-poll.C:
			timedOut = true
		case <-ctx.Done():
			return ctx.Err()
		case <-l.closing.Done():
			return l.closing.Err()
		}
	}
}

func (l *Lobby) listen(r *http.Request, ear api.Ear) (news api.Bulletin, err error) {
	ear.Token = bearer(r)
	err = l.overhear(r.Context(), ear, func(b api.Bulletin, _ bool) bool {
		news = b
		return false
	})
	return news, err
}

func (l *Lobby) watchMatch(ctx context.Context, conn *websocket.Conn, first []byte) error {
	var ear api.Ear
	if err := parse(first, &ear, false); err != nil {
		return err
	}
	ear.After = 0
	return l.overhear(ctx, ear, func(b api.Bulletin, timedOut bool) bool { return push(ctx, conn, b, timedOut) })
}
