//go:build !js

package video

import (
	"errors"
	"image"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/video/stream"
)

// Screen is what a game's client would be, for one player. One goroutine calls
// its functions, which must not block, nor keep what they are given. A player who
// comes back after a break gets a new one.
type Screen[S, I any] struct {
	// Input is called about 60 times a second, with what the player has done since
	// the last call, and the time since the first. Each View, with its events, comes here
	// once. Nil gives the zero input.
	Input func(view *S, elapsed time.Duration, events []Event) I
	// Draw paints a whole picture. It is required.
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

var errNoDraw = errors.New("the game's Screen has no Draw, so there is nothing to stream")

// source is one stream's use of a seat, as a stream.Source.
type source[S, I any] struct {
	seat      *seat[S, I]
	behind    func() time.Duration
	newScreen func(sametick.Player, int) Screen[S, I] // until it has been called
	screen    Screen[S, I]
	events    []Event
	began     time.Time
}

// Step also makes the Screen, since here the stream guards against a panic in the game's code.
func (s *source[S, I]) Step(now time.Time, events []stream.Event) error {
	return s.seat.use(s, func(session *client.Session[S, I]) error {
		if s.newScreen != nil {
			s.screen, s.newScreen, s.began = s.newScreen(session.Player(), session.TickRate()), nil, now
		}
		if s.screen.Draw == nil {
			return errNoDraw
		}
		s.events = s.events[:0]
		for _, e := range events {
			s.events = append(s.events, Event(e))
		}
		err := session.Update(now, s.input(session.View(), now))
		if err != nil { // the last View
			s.events = s.events[:0]
			s.input(session.View(), now)
		}
		return err
	})
}

func (s *source[S, I]) input(view *S, now time.Time) (input I) {
	if s.screen.Input != nil {
		input = s.screen.Input(view, now.Sub(s.began), s.events)
	}
	return input
}

func (s *source[S, I]) Draw(dst *image.RGBA) {
	_ = s.seat.use(s, func(session *client.Session[S, I]) error { // the next Step has the error
		if s.screen.Draw != nil {
			s.screen.Draw(dst, session.View())
		}
		return nil
	})
}

func (s *source[S, I]) Close(lost bool) { s.seat.release(s, lost) }
