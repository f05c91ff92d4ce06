package model

import (
	"context"
	"time"

	"github.com/sametick/sametick"
)

// JobTimeout is how long a hook that runs off the tick has before its context ends.
const JobTimeout = 30 * time.Second

// GuardedAdmit returns an Admit whose context also ends with until. It runs under
// guard, which recovers from a panic, and then refuses the player with failed.
func (h Hooks) GuardedAdmit(until context.Context, guard func(run func()), failed error) func(context.Context, sametick.Identity, string) (Seated, error) {
	return func(job context.Context, who sametick.Identity, credential string) (seated Seated, err error) {
		ctx, cancel := context.WithCancel(job)
		defer cancel()
		defer context.AfterFunc(until, cancel)()
		err = failed
		guard(func() { seated, err = h.Admit(ctx, who, credential) })
		return seated, err
	}
}
