package client

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// core is what stands behind a Session. session.Client describes the methods.
type core interface {
	Update(now time.Duration, inputs ...state.Ref) error
	Idle(now time.Duration)
	Close()

	View() *state.World
	Players() []state.Player
	Model() sametick.Model
	TickRate() int
	Results() []state.Result
	LastDesync() *model.Desync
	Stats() session.ClientStats

	Send(m sametick.Message) error
	Messages() []sametick.Message
	SetLimits(l session.Limits) error
	SetSuspended(away bool)
	SetOff(off sametick.Techniques)
	SetInputDelay(d time.Duration) error
}
