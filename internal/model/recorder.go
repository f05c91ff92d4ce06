package model

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// Recorder is told of every final tick by a host, on its goroutine. The World
// may be another one on each tick.
type Recorder interface {
	// Start is given tick zero, after the Start hook.
	Start(w *state.World, m sametick.Model)
	// BeforeStep finds Tick advanced, and the joins, leaves, inputs and commands
	// in place. The Leave and Message hooks may have written.
	BeforeStep(w *state.World)
	// AfterStep comes straight after Step has settled.
	AfterStep(w *state.World)
	// AfterTick follows owners' moves and the other hooks. The events are still there.
	AfterTick(w *state.World)
}

// NoRecorder records nothing.
type NoRecorder struct{}

// Start implements Recorder.
func (NoRecorder) Start(*state.World, sametick.Model) {}

// BeforeStep implements Recorder.
func (NoRecorder) BeforeStep(*state.World) {}

// AfterStep implements Recorder.
func (NoRecorder) AfterStep(*state.World) {}

// AfterTick implements Recorder.
func (NoRecorder) AfterTick(*state.World) {}
