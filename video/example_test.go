//go:build !js

package video_test

import (
	"fmt"
	"log"
	"log/slog"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/screens"
	"github.com/sametick/sametick/server"
	"github.com/sametick/sametick/video"
)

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
	match, err := video.Host(gateway, s, &arena.Game, screens.Arena, server.Options[arena.State]{Name: "duel"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("browsers play at /?match=" + match.Name())
	s.Close()
	gateway.Close()
	// Output: browsers play at /?match=duel
}
