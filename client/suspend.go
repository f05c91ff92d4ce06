package client

import "time"

// Suspend says that the player is away, as when a phone's game goes to the background.
// Game.Suspension says what the match does about that, and a session that hosts hands
// over if it can. Until Resume, Update takes no input and leaves the View as it is.
//
// Any goroutine may call these two. A session in a hidden tab is suspended without them.
func (s *Session[S, I]) Suspend() { s.setAway(&s.suspended, true) }

// Resume undoes Suspend.
func (s *Session[S, I]) Resume() { s.setAway(&s.suspended, false) }

// setAway tells the host at once, since the process may be about to be frozen.
func (k *keeper) setAway(cause *bool, away bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if *cause != away {
		*cause = away
		k.core.SetSuspended(k.suspended || k.hidden)
		k.core.Idle(time.Since(k.epoch))
	}
}
