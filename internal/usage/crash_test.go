//go:build !js

package usage_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/server"
)

// The lab's players always say goodbye, so one who crashes and joins again needs real sessions.
func TestWorldKeepsABagOverACrash(t *testing.T) {
	t.Parallel()
	var flat world // hills take longer to join
	flat.Trucks.Spawn(0, truck{})
	flat.Map[256][256] = 10
	data, err := worldGame.Save(&flat)
	must(t, err)
	db := &database{world: data, bags: map[string]uint32{}}

	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	defer s.Close()
	match, err := server.Host(s, &worldGame, server.Options[world]{Hooks: db.hooks()})
	must(t, err)
	for visit := range uint32(3) {
		session, err := client.Join(t.Context(), &worldGame, match.Invite(), client.Options{Key: "ann"})
		must(t, err)
		t.Cleanup(session.Close) // until then it is left as a crash would leave it
		if _, a := session.View().Avatars.OwnedBy(session.Player()); a == nil || a.Bag != visit {
			t.Fatalf("visit %d begins with %+v", visit, a)
		}
		must(t, session.View().Edit.Send(edit{X: 256, Y: 256, Dig: true}))
		for start := time.Now(); session.View().Map[256][256] != uint8(9-visit); time.Sleep(5 * time.Millisecond) {
			must(t, session.Update(time.Now()))
			if time.Since(start) > time.Minute {
				t.Fatalf("visit %d: the dig never showed", visit)
			}
		}
	}
	match.Stop()
	must(t, match.Wait())
	if inWorld, inBags := db.blocks(t); inWorld != 7 || inBags != 3 {
		t.Errorf("10 blocks became %d, and %d in bags", inWorld, inBags)
	}
}
