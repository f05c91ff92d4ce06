package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick/internal/backoff"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// A request goes to each replica in turn, in up to this many rounds, within callTimeout.
	rounds         = 4
	attemptTimeout = 5 * time.Second
	callTimeout    = 20 * time.Second
	// maxAnswer is the most bytes in an answer or a push.
	maxAnswer = 4 << 20
)

// retry is the pause after each round of the replicas.
var retry = backoff.Policy{First: 200 * time.Millisecond, Longest: 10 * time.Second}

var errLongAnswer = errors.New("the answer is longer than 4 MiB")

// request is one over HTTP. Its token and its body, which is JSON, may be empty.
type request struct {
	method, url, token string
	span               string // the Range, if any
	body               []byte
}

// carrier is the platform's HTTP and WebSocket. None of it follows a redirect.
type carrier interface {
	fetch(ctx context.Context, r request) (status int, body []byte, err error)
	// touch returns once url has given any answer.
	touch(ctx context.Context, url string) error
	// listen opens a WebSocket, sends the greeting, and hands over each message
	// until either fails. It never returns nil.
	listen(ctx context.Context, url string, greeting []byte, receive func([]byte) error) error
	close()
}

// replicas sends requests to whichever of a lobby's addresses works.
type replicas struct {
	carrier carrier
	urls    []string
	current atomic.Int64 // an index of urls
	token   string       // set before anything else runs

	open context.Context
	shut context.CancelCauseFunc
}

func newReplicas(urls []string) (*replicas, error) {
	if len(urls) == 0 {
		return nil, fmt.Errorf("%w: LobbyOptions.URLs is empty", ErrInvalid)
	}
	r := &replicas{carrier: newCarrier()}
	for _, text := range urls {
		u, err := url.Parse(strings.TrimSpace(text))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#") {
			return nil, fmt.Errorf("%w: %q is no lobby's URL; write it as https://host or http://host:port", ErrInvalid, text)
		}
		r.urls = append(r.urls, strings.TrimRight(u.String(), "/"))
	}
	r.open, r.shut = context.WithCancelCause(context.Background())
	return r, nil
}

func (r *replicas) close() {
	r.shut(ErrClosed)
	r.carrier.close()
}

// passOver moves on from a replica that failed, unless another request has done so.
func (r *replicas) passOver(failed int64) {
	r.current.CompareAndSwap(failed, (failed+1)%int64(len(r.urls)))
}

func (r *replicas) socketURL(at int64, route string) string {
	_, path, _ := strings.Cut(route, " ")
	return "ws" + strings.TrimPrefix(r.urls[at], "http") + path
}

// bound makes a context that also ends after limit, and at close.
func (r *replicas) bound(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	stop := context.AfterFunc(r.open, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// send returns the body of the first good answer. A route may end in a query.
func (r *replicas) send(ctx context.Context, route string, body []byte) ([]byte, error) {
	return r.sendFor(ctx, route, "", body)
}

// sendFor asks for only a Range of the answer, unless span is empty.
func (r *replicas) sendFor(caller context.Context, route, span string, body []byte) (answer []byte, err error) {
	if len(body) > api.MaxBody {
		return nil, fmt.Errorf("%w: the request has %d bytes, and the limit is %d", ErrTooLarge, len(body), api.MaxBody)
	}
	ctx, done := r.bound(caller, callTimeout)
	defer done()
	for tried := 0; tried < rounds*len(r.urls) && ctx.Err() == nil && r.open.Err() == nil; tried++ {
		if tried > 0 && tried%len(r.urls) == 0 && !retry.Pause(ctx, tried/len(r.urls)) {
			break
		}
		at := r.current.Load()
		if answer, err = r.attempt(ctx, at, attemptTimeout, route, span, body); !errors.Is(err, ErrUnavailable) {
			return answer, err
		}
		if caller.Err() == nil {
			r.passOver(at)
		}
	}
	for _, ended := range []context.Context{caller, r.open} {
		if ended.Err() != nil {
			return nil, context.Cause(ended)
		}
	}
	return nil, err
}

// attempt asks one replica, and returns ErrUnavailable if another might do better.
func (r *replicas) attempt(ctx context.Context, at int64, limit time.Duration, route, span string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	method, path, _ := strings.Cut(route, " ")
	status, answer, err := r.carrier.fetch(ctx, request{method: method, url: r.urls[at] + path, token: r.token, span: span, body: body})
	var refused api.Error
	switch {
	case err != nil:
		return nil, unavailable(r.urls[at], err)
	case status/100 == 2:
		return answer, nil
	case json.Unmarshal(answer, &refused) == nil && refused.Code != "":
		return nil, refusal(refused)
	case status >= 500:
		return nil, unavailable(r.urls[at], fmt.Errorf("HTTP %d", status))
	case status == 429:
		return nil, fmt.Errorf("%w: HTTP 429 from %s", ErrRateLimited, r.urls[at])
	}
	return nil, fmt.Errorf("%w: HTTP %d from %s; check that it is a lobby's URL", ErrProtocol, status, r.urls[at])
}

// unavailable keeps only the cause's text, lest an attempt's deadline pass for the caller's.
func unavailable(url string, cause error) error {
	return fmt.Errorf("%w: %s: %s", ErrUnavailable, url, cause.Error())
}

// ask sends a request whose answer is a T.
func ask[T any](ctx context.Context, r *replicas, route string, body []byte) (T, error) {
	return decode[T](r.send(ctx, route, body))
}

func decode[T any](answer []byte, failed error) (value T, err error) {
	if failed != nil {
		return value, failed
	}
	if err := json.Unmarshal(answer, &value); err != nil {
		return value, fmt.Errorf("%w: the answer is not a lobby's: %w", ErrProtocol, err)
	}
	return value, nil
}

func encode[T any](value T) []byte {
	text, _ := json.Marshal(value) // requests have only strings and integers
	return text
}

// isToken reports whether text can stand in a header.
func isToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
