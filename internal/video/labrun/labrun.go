// Package labrun carries a video stream over a simulated link, in virtual time.
// It is the seam between packages lab and video, and links no encoder and no WebRTC.
package labrun

import (
	"time"

	"github.com/sametick/sametick"
)

// Source makes the streams of lab runs. The zero Source makes none.
type Source[S any] struct {
	start func(players int) (Studio[S], error)
}

// NewSource returns one that calls start for each run.
func NewSource[S any](start func(players int) (Studio[S], error)) Source[S] { return Source[S]{start} }

// Empty reports that s is the zero Source.
func (s Source[S]) Empty() bool { return s.start == nil }

// Start checks the settings for a run, and picks its codec.
func (s Source[S]) Start(players int) (Studio[S], error) { return s.start(players) }

// Studio serves one run.
type Studio[S any] struct {
	Codec     string
	FrameRate int
	Terms
	// Open starts a player's encoder. The caller must close the Camera.
	Open func(me sametick.Player, tickRate int) (Camera[S], Pace, error)
}

// Terms are the real stream's constants, whose package this one must not link.
type Terms struct {
	// MaxPayload is the most of a picture in one packet, and Overhead all of that packet's headers, in bytes.
	MaxPayload, Overhead int
	// A lost packet is sent again up to MaxResends times, at least ResendPause apart.
	MaxResends  int
	ResendPause time.Duration
	// A page's keys are let go once it has been silent for Release, and its stream breaks at Silence.
	Release, Silence time.Duration
}

// Camera draws and encodes one player's Views.
type Camera[S any] interface {
	// Watch is given each View once.
	Watch(view *S, elapsed time.Duration)
	// Shoot returns the size of the View's encoded picture, or zero if that was left out.
	Shoot(view *S, now time.Duration, bitrate int, wantKey bool) (bytes int, key bool, err error)
	Close()
}

// Pace is the stream's bitrate controller, stream.Pace.
type Pace interface {
	Bitrate() int
	Trip() time.Duration
	Ready(now time.Duration) bool
	Sent(now time.Duration, bytes int) uint16
	Lost(number uint16)
	Arrived(now time.Duration, number uint16, at time.Duration)
}
