package hosting

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

// errFailed is all that other players learn of a panic.
var errFailed = errors.New("the host failed")

// guard runs what may call the game's code, on any goroutine, and reports whether it
// came through. The next pass ends the match after a panic.
func (m *machine) guard(run func()) (ok bool) {
	defer func() {
		if !ok {
			value := recover()
			m.log.Error("the game panicked", "panic", fmt.Sprint(value), "stack", string(debug.Stack()))
			m.panicked.CompareAndSwap(nil, new(fmt.Errorf("%w: %v", ErrPanicked, value)))
			poke(m.packets)
		}
	}()
	run()
	return true
}

// guardAdmit makes a panic refuse the player, and ends Admit's context when this player leaves.
func (m *machine) guardAdmit(hooks model.Hooks) func(context.Context, sametick.Identity, string) (model.Seated, error) {
	return hooks.GuardedAdmit(m.staying, func(run func()) { m.guard(run) }, errFailed)
}

func (m *machine) runJob(job func(context.Context)) {
	go m.guard(func() { model.RunJob(job) })
}
