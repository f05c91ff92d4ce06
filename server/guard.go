//go:build !js

package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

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
	return hooks.GuardedAdmit(m.admitting, func(run func()) { _ = m.guard(run) }, errFailed)
}

func (m *Match) runJob(job func(context.Context)) {
	m.jobs.Go(func() { _ = m.guard(func() { model.RunJob(job) }) })
}
