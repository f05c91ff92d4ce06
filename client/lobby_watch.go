package client

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

// maxSilence is how long a replica may say nothing before it counts as gone.
const maxSilence = (api.PollSeconds + 10) * time.Second

var errSilent = errors.New("it has stopped answering")

// watch keeps the newest Status, whether it came as a push or as an answer.
type watch struct {
	replicas *replicas

	mu      sync.Mutex
	status  LobbyStatus
	changed chan struct{} // closed and replaced at each change
	outage  error
}

func startWatch(r *replicas, first api.Status) *watch {
	w := &watch{replicas: r, status: statusOf(first), changed: make(chan struct{})}
	go w.run()
	return w
}

func (w *watch) run() {
	r := w.replicas
	for failures := 0; ; {
		at, began := r.current.Load(), time.Now()
		heard, err := w.listen(at)
		if !heard && errors.Is(err, ErrUnavailable) {
			err = w.poll(at)
		}
		if errors.Is(err, ErrUnauthorized) {
			r.shut(err)
			r.carrier.close()
			return
		}
		// A replica that greets and then hangs up must not reset the backoff.
		if err == nil || heard && time.Since(began) > retry.Longest {
			failures = 0
		}
		if err != nil {
			if failures++; !errors.Is(err, ErrUnavailable) {
				err = unavailable(r.urls[at], err)
			}
			w.setOutage(err)
			r.passOver(at)
		}
		if !retry.Pause(r.open, (failures+len(r.urls)-1)/len(r.urls)) {
			return
		}
	}
}

// listen follows one WebSocket to its end, and reports whether it ever spoke.
func (w *watch) listen(at int64) (heard bool, err error) {
	r := w.replicas
	ctx, cancel := context.WithCancelCause(r.open)
	defer cancel(nil)
	silence := time.AfterFunc(attemptTimeout, func() { cancel(errSilent) })
	defer silence.Stop()
	var refused error
	err = r.carrier.listen(ctx, r.socketURL(at, api.Watch), encode(api.Greeting{Token: r.token}), func(message []byte) error {
		silence.Reset(maxSilence)
		push, err := decode[api.Push](message, nil)
		switch {
		case err != nil:
			return err
		case push.Error != nil:
			refused = refusal(*push.Error)
			return refused
		case push.Status != nil:
			heard = true
			w.take(*push.Status)
			w.setOutage(nil)
		}
		return nil
	})
	switch {
	case refused != nil:
		return heard, refused
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return heard, unavailable(r.urls[at], err)
}

// poll waits for news over plain HTTP, for where a proxy lets no WebSocket through.
func (w *watch) poll(at int64) error {
	r := w.replicas
	// A request that is answered at once comes first, to pass quickly over a replica that hangs.
	status, err := decode[api.Status](r.attempt(r.open, at, attemptTimeout, api.GetStatus, "", nil))
	if err != nil {
		return err
	}
	w.take(status)
	w.setOutage(nil)
	route := api.GetStatus + "?after=" + strconv.FormatInt(status.Revision, 10)
	if status, err = decode[api.Status](r.attempt(r.open, at, maxSilence, route, "", nil)); err == nil {
		w.take(status)
	}
	return err
}

// take ignores a Status that a newer one has overtaken.
func (w *watch) take(status api.Status) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if status.Revision > w.status.Revision {
		w.status = statusOf(status)
		close(w.changed)
		w.changed = make(chan struct{})
	}
}

// change sends a request whose answer is a Status.
func (w *watch) change(ctx context.Context, route string, body []byte) error {
	status, err := ask[api.Status](ctx, w.replicas, route, body)
	if err == nil {
		w.take(status)
	}
	return err
}

func (w *watch) setOutage(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outage = err
}

func (w *watch) read() (LobbyStatus, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.status, w.changed
}

func (w *watch) err() error {
	if final := context.Cause(w.replicas.open); final != nil {
		return final
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.outage
}

// until returns the first Status that is wanted, or the last that is known with an error.
func (w *watch) until(ctx context.Context, wanted func(LobbyStatus) bool) (LobbyStatus, error) {
	for {
		status, changed := w.read()
		if wanted(status) {
			return status, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return status, context.Cause(ctx)
		case <-w.replicas.open.Done():
			return status, w.err()
		}
	}
}
