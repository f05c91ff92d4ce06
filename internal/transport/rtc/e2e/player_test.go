//go:build linux || js

package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/hosting"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/fixed"
)

// orders are what a test wants of a player, who makes the room if there is no Code.
type orders struct {
	Lobby, Code string
	Rules       client.RoomRules
	Shy         bool // asks for relay-only
	Leave       bool
}

// report is what a player has seen so far.
type report struct {
	Code, Err string
	Player    sametick.Player
	Model     sametick.Model
	Stats     client.Stats
	Hits      []hit // confirmed
	Entrants  int
	At        fixed.Num
	Left      bool
}

type hit struct {
	Tick uint64
	By   sametick.Player
	At   fixed.Vec2
}

// player trades reports for orders with a test, and plays meanwhile.
type player struct {
	mu     sync.Mutex
	orders orders
	report report
}

func runPlayer(test string) {
	var p player
	if p.trade(test) != nil {
		return
	}
	go func() {
		err := p.play(context.Background(), p.update(func(*report) {}))
		p.update(func(r *report) {
			if r.Left = true; err != nil {
				r.Err = err.Error()
			}
		})
	}()
	for p.trade(test) == nil {
		time.Sleep(100 * time.Millisecond)
	}
}

func (p *player) update(change func(*report)) orders {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.report)
	return p.orders
}

func (p *player) trade(test string) (err error) {
	var body []byte
	p.update(func(r *report) { body, err = json.Marshal(r) })
	if err != nil {
		return err
	}
	response, err := http.Post(test+"/report", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var next orders
	err = json.NewDecoder(response.Body).Decode(&next)
	p.update(func(*report) { p.orders = next })
	return err
}

func (p *player) play(ctx context.Context, o orders) error {
	lobby, err := hosting.OpenLobby(ctx, &duel.Game, client.LobbyOptions{URLs: []string{o.Lobby}, Name: "player"}, hosting.Options[duel.State]{
		// A busy machine must not pass for a lost host.
		HostTimeout: 8 * time.Second,
	})
	if err != nil {
		return err
	}
	defer lobby.Close()
	if o.Code == "" {
		err = lobby.CreateRoom(ctx, o.Rules)
	} else {
		err = lobby.JoinRoom(ctx, o.Code)
	}
	if err = cmp.Or(err, lobby.SetReady(ctx, true)); err != nil {
		return err
	}
	p.update(func(r *report) { r.Code = lobby.Status().Room.Code })
	session, err := lobby.Join(ctx, client.Options{RelayOnly: o.Shy})
	if err != nil {
		return err
	}
	defer session.Close()
	return p.fight(session)
}

// fight closes in and jabs, or paces if there is nobody to fight.
func (p *player) fight(session *client.Session[duel.State, duel.Input]) error {
	frames := time.NewTicker(time.Second / duel.FrameRate)
	defer frames.Stop()
	var in duel.Input
	for frame := 0; ; frame++ {
		<-frames.C
		if err := session.Update(time.Now(), in); err != nil {
			return err
		}
		if p.update(func(r *report) { r.observe(session) }).Leave {
			return nil
		}
		view := session.View()
		if _, me := view.Fighters.OwnedBy(session.Player()); me != nil && view.Fighters.Len() == 2 {
			in = duel.Input{X: me.Facing, Light: rand.IntN(12) == 0}
		} else {
			in = duel.Input{X: int8(frame/20%2*2 - 1)}
		}
	}
}

func (r *report) observe(session *client.Session[duel.State, duel.Input]) {
	view := session.View()
	r.Player, r.Model, r.Stats, r.Entrants = session.Player(), session.Model(), session.Stats(), view.Entrants.Len()
	if _, me := view.Fighters.OwnedBy(r.Player); me != nil {
		r.At = me.Pos.X
	}
	for e := range view.Hits.All() {
		if e.Status == sametick.Confirmed {
			r.Hits = append(r.Hits, hit{e.Tick, view.Fighters.Owner(e.Source), e.Value.At})
		}
	}
}
