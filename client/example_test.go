//go:build !js

package client_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

func Example() {
	host, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		log.Print(err)
		return
	}
	defer host.Close()
	match, err := server.Host(host, &arena.Game, server.Options[arena.State]{})
	if err != nil {
		log.Print(err)
		return
	}

	session, err := client.Join(context.Background(), &arena.Game, match.Invite(), client.Options{Name: "Ace"})
	if err != nil {
		log.Print(err)
		return
	}
	defer session.Close()
	for range time.Tick(time.Second / 60) { // once for each frame
		if err := session.Update(time.Now(), arena.Input{Hold: true}); err != nil {
			log.Print(err)
			return
		}
		for shot := range session.View().Shots.All() {
			_, pilot := session.View().Pilots.OwnedBy(session.View().Ships.Owner(shot.Source))
			fmt.Println(pilot.Name, "fires")
			return
		}
	}
	// Output: Ace fires
}

func ExampleOpenLobby() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	lobby, err := client.OpenLobby(ctx, &arena.Game, client.LobbyOptions{URLs: []string{"https://lobby.example"}, Name: "Ace"})
	if err != nil {
		log.Print(err)
		return
	}
	defer lobby.Close()
	session, err := lobby.QuickMatch(ctx, "1v1", client.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer session.Close()
	fmt.Println("playing as", session.Player())
}
