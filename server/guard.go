//go:build !js

package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

// jobTimeout is how long a hook that runs off the tick has before its context ends.
const jobTimeout = 30 * time.Second

// errFailed is all that a player learns of a panic in Admit.
var errFailed = errors.New("the server failed")

// guard runs what may call the game's code, on any goroutine. It returns a panic
// as an error, and leaves the match's loop to end the match.
func (m *Match) guard(run func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w in match %s: %v", ErrPanicked, m.name, value)
			m.log.Error("the game panicked", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
			m.server.metrics.panics.Inc()
			m.fail(err)
			m.panicked.Store(true)
		}
	}()
	run()
	return nil
}

// guardAdmit makes a panic refuse the player, and ends Admit's context with the
// match. What Leave saves is still given its time.
func (m *Match) guardAdmit(hooks model.Hooks) func(context.Context, sametick.Identity, string) (model.Seated, error) {
	return func(ctx context.Context, who sametick.Identity, credential string) (seated model.Seated, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(m.admitting, cancel)()
		if m.guard(func() { seated, err = hooks.Admit(ctx, who, credential) }) != nil {
			return nil, errFailed
		}
		return seated, err
	}
}

func (m *Match) runJob(job func(context.Context)) {
	m.jobs.Go(func() {
		ctx, cancel := context.WithTimeout(context.Background(), jobTimeout)
		defer cancel()
		_ = m.guard(func() { job(ctx) })
	})
}
