//go:build !js

package video

import (
	"image"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/video/stream"
)

// Screen is what a game's client would be, for one player. One goroutine calls
// its functions, which must not keep what they are given.
type Screen[S, I any] struct {
	// Input is called about 60 times a second, with what the player has done since
	// the last call, and the time since the first. Each View, with its events, comes here
	// once. Nil gives the zero input.
	Input func(view *S, elapsed time.Duration, events []Event) I
	// Draw paints a whole picture.
	Draw func(dst *image.RGBA, view *S)
}

// Event is a key or a mouse button going down or up, or the pointer moving.
type Event struct {
	// Key is a KeyboardEvent's code, such as "KeyW", or "Mouse0" to "Mouse4". It is empty for a move.
	Key  string
	Down bool
	// X and Y are where the pointer is, from 0 at the picture's top left to 1.
	X, Y float64
}

// source is a player's session, as a stream.Source.
type source[S, I any] struct {
	session   *client.Session[S, I]
	newScreen func(sametick.Player, int) Screen[S, I] // until it has been called
	screen    Screen[S, I]
	events    []Event
	began     time.Time
}

// start calls the game's code where the stream guards against a panic.
func (s *source[S, I]) start() {
	if s.newScreen != nil {
		s.screen, s.newScreen = s.newScreen(s.session.Player(), s.session.TickRate()), nil
	}
}

func (s *source[S, I]) Step(now time.Time, events []stream.Event) error {
	s.start()
	s.events = s.events[:0]
	for _, e := range events {
		s.events = append(s.events, Event(e))
	}
	if s.began.IsZero() {
		s.began = now
	}
	var input I
	if s.screen.Input != nil {
		input = s.screen.Input(s.session.View(), now.Sub(s.began), s.events)
	}
	return s.session.Update(now, input)
}

func (s *source[S, I]) Draw(dst *image.RGBA) {
	s.start()
	s.screen.Draw(dst, s.session.View())
}

func (s *source[S, I]) Close() { s.session.Close() }
