//go:build !js

package hosting_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/hosting"
	"github.com/sametick/sametick/examples/duel"
)

// Two friends meet in a room by its code, and one of them hosts the match.
func Example() {
	url, stop := startLobby() // as `sametick lobby` does
	defer stop()
	ctx := context.Background()
	open := func(name string) *client.Lobby[duel.State, duel.Input] {
		lobby, err := hosting.OpenLobby(ctx, &duel.Game, client.LobbyOptions{URLs: []string{url}, Name: name}, hosting.Options[duel.State]{Logger: quiet})
		check(err)
		return lobby
	}
	ace, bo := open("Ace"), open("Bo")
	check(ace.CreateRoom(ctx, client.RoomRules{Hosted: true, OwnerHosts: true}))
	check(bo.JoinRoom(ctx, ace.Status().Room.Code))

	sessions := make(chan *client.Session[duel.State, duel.Input])
	for _, lobby := range []*client.Lobby[duel.State, duel.Input]{ace, bo} {
		defer lobby.Close()
		go func() {
			check(lobby.SetReady(ctx, true))
			session, err := lobby.Join(ctx, client.Options{})
			check(err)
			sessions <- session
		}()
	}
	for range 2 {
		session := <-sessions
		defer session.Close()
		check(session.Update(time.Now(), duel.Input{}))
		fmt.Println(session.Model(), "hosted by Ace:", session.Stats().Host == ace.Status().Account)
	}
	// Output:
	// rollback hosted by Ace: true
	// rollback hosted by Ace: true
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
