//go:build !js

package video_test

import (
	"image"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
	"github.com/sametick/sametick/video"
)

func TestSeenByIsWhatThePictureShowed(t *testing.T) {
	type hand struct{ Ticks float64 }
	type clock struct {
		Hands sametick.Table[hand] `net:"rewind"`
	}
	var errors []float64
	game := sametick.Game[clock, float64]{
		Name: "clock", TickRate: 60,
		Step: func(s *clock, t *sametick.Tick[float64]) {
			if !t.Decides(sametick.Entity{}) {
				return
			}
			if s.Hands.Len() == 0 {
				s.Hands.Spawn(0, hand{})
			}
			for _, h := range s.Hands.All() {
				h.Ticks++
			}
			for _, p := range t.Players() {
				for _, h := range s.Hands.SeenBy(p).All() {
					if read := t.Input(p); read > 60 {
						errors = append(errors, h.Ticks-read)
					}
				}
			}
		},
		Bot: func(sametick.Player, uint64) func(*clock, time.Duration) float64 {
			return func(view *clock, _ time.Duration) (read float64) {
				for _, h := range view.Hands.All() {
					read = h.Ticks
				}
				return read
			}
		},
	}
	screen := func(sametick.Player, int) video.Screen[clock, float64] {
		return video.Screen[clock, float64]{Draw: func(*image.RGBA, *clock) {}}
	}
	for _, link := range []string{"perfect", "delay=30ms", "delay=100ms", "wifi"} {
		errors = nil
		runLab(t, &game, lab.Options[clock]{Sync: sametick.Video, Video: video.Lab(screen, small), Players: 1, For: 3 * time.Second, Link: link})
		if slices.Sort(errors); len(errors) < 60 || errors[len(errors)/10] < -2 || errors[len(errors)*9/10] > 2 {
			t.Errorf("on %s, the host saw the hand this many ticks later than the player: %.1f", link, errors)
		}
	}
}
