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

// One friend runs this, and the other calls JoinRoom with the code in place of CreateRoom.
func Example() {
	ctx := context.Background()
	lobby, err := hosting.OpenLobby(ctx, &duel.Game, client.LobbyOptions{URLs: []string{"http://127.0.0.1:7700"}, Name: "Ace"}, hosting.Options[duel.State]{})
	if err != nil {
		log.Print(err)
		return
	}
	defer lobby.Close()
	if err = lobby.CreateRoom(ctx, client.RoomRules{Hosted: true}); err == nil {
		fmt.Println("the code is", lobby.Status().Room.Code)
		err = lobby.SetReady(ctx, true)
	}
	var session *client.Session[duel.State, duel.Input]
	if err == nil {
		session, err = lobby.Join(ctx, client.Options{})
	}
	if err != nil {
		log.Print(err)
		return
	}
	defer session.Close()
	for now := range time.Tick(time.Second / 60) {
		if session.Update(now, duel.Input{}) != nil {
			return
		}
		fmt.Println(session.View().Bout, "hosted by", session.Stats().Host)
	}
}
