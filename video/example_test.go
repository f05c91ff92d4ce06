//go:build !js

package video_test

import (
	"fmt"
	"image"
	"image/draw"
	"log"
	"log/slog"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
	"github.com/sametick/sametick/video"
)

// dots draws each ship as a square, and fires while Space is down.
func dots(sametick.Player, int) video.Screen[arena.State, arena.Input] {
	var input arena.Input
	return video.Screen[arena.State, arena.Input]{
		Input: func(_ *arena.State, _ time.Duration, events []video.Event) arena.Input {
			for _, e := range events {
				if e.Key == "Space" {
					input.Hold = e.Down
				}
			}
			return input
		},
		Draw: func(dst *image.RGBA, view *arena.State) {
			draw.Draw(dst, dst.Rect, image.Black, image.Point{}, draw.Src)
			for _, ship := range view.Ships.All() {
				x, y := int(15*ship.Pos.X.Float()), int(15*ship.Pos.Y.Float())
				draw.Draw(dst, image.Rect(x-6, y-6, x+6, y+6), image.White, image.Point{}, draw.Src)
			}
		},
	}
}

func Example() {
	quiet := slog.New(slog.DiscardHandler)
	gateway, err := video.Listen(video.Config{Logger: quiet})
	if err != nil {
		log.Fatal(err)
	}
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Handler: gateway, Logger: quiet})
	if err != nil {
		log.Fatal(err)
	}
	match, err := video.Host(gateway, s, &arena.Game, dots, server.Options[arena.State]{Name: "duel"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("browsers play at /?match=" + match.Name())
	s.Close()
	gateway.Close()
	// Output: browsers play at /?match=duel
}
