//go:build !js

package server_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	err := server.Run(ctx, &arena.Game, server.Config{Addr: "127.0.0.1:0"}, server.Options[arena.State]{
		Hooks: sametick.Hooks[arena.State]{
			AfterTick: func(s *arena.State, tick uint64) {
				if tick == 3 {
					fmt.Println(len(s.Walls), "walls and", s.Ships.Len(), "ships")
					stop()
				}
			},
		},
	})
	if err != nil {
		log.Print(err)
	}
	// Output: 13 walls and 0 ships
}

func ExampleHost() {
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0"})
	if err != nil {
		log.Print(err)
		return
	}
	defer s.Close()
	for _, name := range []string{"casual", "ranked"} {
		match, err := server.Host(s, &arena.Game, server.Options[arena.State]{Name: name, MaxPlayers: 8})
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(match.Name(), "has", match.Stats().Players, "players") // hand out match.Invite()
	}
	fmt.Println(s.Drain(context.Background()))
	// Output:
	// casual has 0 players
	// ranked has 0 players
	// <nil>
}
