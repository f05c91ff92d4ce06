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
	err := server.Run(ctx, &arena.Game, server.Options[arena.State]{
		Addr: "127.0.0.1:0",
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
