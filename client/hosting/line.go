package hosting

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/backoff"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/internal/seam"
	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	askTimeout = 4 * time.Second
	// maxSilence is how long the lobby may say nothing before it counts as gone.
	maxSilence = (api.PollSeconds + 10) * time.Second
)

// retry stays short, as a migration may be waiting.
var retry = backoff.Policy{First: 100 * time.Millisecond, Longest: 2 * time.Second}

// line is a session's connection to the lobby, for one match. It is safe for concurrent use.
type line struct {
	lobby        seam.Lobby
	token, match string
	visit        int64 // set before anything runs
	// news gets a value, if it has room, after each Briefing.
	news chan struct{}

	mu       sync.Mutex
	briefing *api.Briefing // the newest, which is never changed
	heard    map[string]int64
	outbox
}

func (l *line) latest() *api.Briefing {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.briefing
}

// take ignores a Briefing that a newer one has overtaken. One of the same revision has fresher credentials.
func (l *line) take(b *api.Briefing) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if b != nil && (l.briefing == nil || b.Revision >= l.briefing.Revision) {
		l.briefing = b
		poke(l.news)
	}
}

func poke(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func encode[T any](value T) []byte {
	text, _ := json.Marshal(value) // requests have only strings and integers
	return text
}

func decode[T any](text []byte, failed error) (*T, error) {
	value := new(T)
	if failed != nil {
		return nil, failed
	} else if err := json.Unmarshal(text, value); err != nil {
		return nil, fmt.Errorf("%w: the answer is not a lobby's: %w", client.ErrProtocol, err)
	}
	return value, nil
}

// ask sends a request whose answer is a Briefing, once.
func (l *line) ask(ctx context.Context, route string, body []byte) error {
	b, err := decode[api.Briefing](l.lobby.Ask(ctx, askTimeout, route, body))
	l.take(b)
	return err
}

// passing reports a failure after which the same request may do better. A captive portal answers what is not a lobby's.
func passing(err error) bool {
	return errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrRateLimited) || errors.Is(err, client.ErrProtocol)
}

// insist tries until the lobby has answered, or ctx ends.
func insist(ctx context.Context, try func() error) error {
	for failures := 1; ; failures++ {
		if err := try(); !passing(err) || !retry.Pause(ctx, failures) {
			return err
		}
	}
}

// follow takes the match's news until ctx ends, or the lobby will give no more.
func (l *line) follow(ctx context.Context, signalled func(from, data string)) {
	for failures := 1; ; failures++ {
		began := time.Now()
		if !l.listen(ctx, signalled) {
			if err := l.poll(ctx, signalled); !passing(err) {
				return
			}
		}
		if time.Since(began) > retry.Longest {
			failures = 1
		}
		if !retry.Pause(ctx, failures) {
			return
		}
	}
}

// listen follows one WebSocket to its end, and reports whether it ever spoke.
func (l *line) listen(ctx context.Context, signalled func(from, data string)) (spoke bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(askTimeout, cancel)
	defer silence.Stop()
	ear := l.ear()
	ear.Token = l.token
	_ = l.lobby.Listen(ctx, api.WatchMatch, encode(ear), func(message []byte) error {
		silence.Reset(maxSilence)
		news, err := decode[api.Bulletin](message, nil)
		if err == nil && news.Error == nil {
			spoke = true
			l.hear(news, signalled)
		}
		return err
	})
	return spoke
}

// poll is for where a proxy lets no WebSocket through. Its first request is answered
// at once, to pass quickly over a replica that hangs. After a while the socket gets another try.
func (l *line) poll(ctx context.Context, signalled func(from, data string)) error {
	for began, after, limit := time.Now(), int64(0), askTimeout; time.Since(began) < 10*time.Minute; {
		ear := l.ear()
		ear.After = after
		news, err := decode[api.Bulletin](l.lobby.Ask(ctx, limit, api.Listen, encode(ear)))
		if err != nil {
			return err
		} else if news.Briefing == nil {
			break
		}
		l.hear(news, signalled)
		after, limit = news.Briefing.Revision, maxSilence
	}
	return client.ErrUnavailable
}

func (l *line) ear() api.Ear {
	l.mu.Lock()
	defer l.mu.Unlock()
	return api.Ear{Match: l.match, Heard: maps.Clone(l.heard)}
}

// hear leaves the signals to the account's later visit, if there is one.
func (l *line) hear(news *api.Bulletin, signalled func(from, data string)) {
	l.take(news.Briefing)
	for _, s := range news.Signals {
		l.mu.Lock()
		l.heard[s.Peer] = s.Number
		l.mu.Unlock()
		if !l.replaced() {
			signalled(s.Peer, s.Data)
		}
	}
}

func (l *line) replaced() bool { return l.latest().Visit != l.visit }
