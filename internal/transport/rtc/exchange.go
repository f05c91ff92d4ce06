package rtc

import (
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
)

const (
	maxLinks = 512
	// maxAnswered is how many links one account's offers hold open. One more ends the oldest.
	maxAnswered = 4
)

// Exchange makes one player's connections. Its methods are safe for concurrent
// use, and only Close blocks.
type Exchange struct {
	cfg     Config
	running sync.WaitGroup

	mu        sync.Mutex
	links     []*link // oldest first
	listeners map[uint64]*Listener
	callers   callers
	closed    bool
}

// New returns an Exchange, which holds no socket until there is an attempt.
func New(cfg Config) *Exchange {
	return &Exchange{cfg: cfg, listeners: map[uint64]*Listener{}, callers: callers{}}
}

// Dial makes one attempt to reach an account's Listener, which need not exist yet.
func (x *Exchange) Dial(account string, epoch uint64) transport.Link {
	return x.dial(account, epoch, verbDial)
}

// DialPeer meets the link that the other account gets from its own DialPeer.
func (x *Exchange) DialPeer(account string, epoch uint64) transport.Link {
	if x.cfg.Account < account {
		return x.dial(account, epoch, verbMesh)
	}
	return x.dial(account, epoch, verbAnswer)
}

func (x *Exchange) dial(account string, epoch uint64, v verb) transport.Link {
	x.mu.Lock()
	defer x.mu.Unlock()
	l := x.start(account, epoch, v, nil)
	if v == verbAnswer {
		x.takeOffers(account)
	}
	return mailbox.NewClient(&l.inbox, l)
}

// start returns a link, which has already ended if it cannot be had.
func (x *Exchange) start(account string, epoch uint64, v verb, door *Listener) *link {
	l := newLink(x, account, epoch, v, door)
	if v != verbAnswer {
		l.attempt = rand.Uint64() | 1
	}
	switch {
	case x.closed:
		l.end(errShut)
	case account == x.cfg.Account:
		l.end(errSelf)
	case len(x.links) >= maxLinks:
		l.end(errCrowded)
	default:
		x.links = append(x.links, l)
		x.running.Go(func() {
			l.run()
			x.mu.Lock()
			defer x.mu.Unlock()
			x.links = slices.DeleteFunc(x.links, func(other *link) bool { return other == l })
		})
	}
	return l
}

// Signalled takes what another account's Config.Signal sent. The caller vouches
// for from. Data that is malformed or past a limit is ignored.
func (x *Exchange) Signalled(from, data string) {
	s, ok := parseSignal(data)
	x.mu.Lock()
	defer x.mu.Unlock()
	if !ok || x.closed {
		return
	}
	for _, l := range x.links {
		if l.account == from && l.attempt == s.attempt {
			l.hear(s)
			return
		}
	}
	switch s.verb {
	case verbDial, verbMesh:
		x.callers.offer(from, s, time.Now())
		x.takeOffers(from)
	case verbBye:
		x.callers.withdraw(from, s.attempt)
	}
}

// takeOffers answers those of an account's offers that someone waits for.
func (x *Exchange) takeOffers(account string) {
	x.callers.take(account, time.Now(), func(offer signal) bool {
		l := x.answerer(account, offer)
		if l != nil {
			l.attempt = offer.attempt
			l.hear(offer)
		}
		return l != nil
	})
}

func (x *Exchange) answerer(account string, offer signal) *link {
	var answered []*link
	for _, l := range x.links {
		switch {
		case l.account != account || l.ctx.Err() != nil:
		case l.door != nil:
			answered = append(answered, l)
		case offer.verb == verbMesh && l.attempt == 0 && l.epoch == offer.epoch:
			return l
		}
	}
	door := x.listeners[offer.epoch]
	if offer.verb == verbMesh || door == nil {
		return nil
	}
	if len(answered) >= maxAnswered {
		// An attempt makes way before a connection does.
		answered[max(0, slices.IndexFunc(answered, func(l *link) bool { return !l.open.Load() }))].end(errReplaced)
	}
	return x.start(account, offer.epoch, verbAnswer, door)
}

// Path is Direct, Relay or RelayTCP for the newest open link to an account, and
// empty without one. It can improve in a link's first seconds.
func (x *Exchange) Path(account string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, l := range slices.Backward(x.links) {
		if l.account == account && l.open.Load() && l.ctx.Err() == nil {
			return route(l.route.Load()).path()
		}
	}
	return ""
}

// Close ends every link. It waits, for under a second, until their last packets
// have left. A browser sends them after it returns.
func (x *Exchange) Close() {
	x.mu.Lock()
	x.closed = true
	for _, l := range x.links {
		l.end(errShut)
	}
	x.mu.Unlock()
	if !inBrowser {
		x.running.Wait()
	}
}

func (x *Exchange) wake() { mailbox.Wake(x.cfg.Wake) }
