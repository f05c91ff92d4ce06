package client_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
)

// lobbyURLs names the replicas for a test binary that runs under Node.
const lobbyURLs = "SAMETICK_TEST_LOBBY"

type arenaLobby = client.Lobby[arena.State, arena.Input]

// tour makes every call of a Lobby, on a new one that has a server for the arena.
type tour struct {
	*testing.T
	ctx  context.Context
	urls []string
}

func TestTourFromElsewhere(t *testing.T) {
	if os.Getenv(lobbyURLs) == "" {
		t.Skip("TestLobbyUnderNode runs it")
	}
	takeTour(t, strings.Fields(os.Getenv(lobbyURLs)))
}

func takeTour(t *testing.T, urls []string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	r := tour{t, ctx, urls}
	r.accounts()
	r.parties()
	r.rooms()
	r.queues()
}

func (r tour) want(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got %v, want %v", err, want)
	}
}

func (r tour) open(opts client.LobbyOptions, want error) *arenaLobby {
	r.Helper()
	opts.URLs = r.urls
	l, err := client.OpenLobby(r.ctx, &arena.Game, opts)
	if r.want(err, want); err == nil {
		r.Cleanup(l.Close)
	}
	return l
}

func (r tour) guest(name string) *arenaLobby { return r.open(client.LobbyOptions{Name: name}, nil) }

func (r tour) until(l *arenaLobby, wanted func(client.LobbyStatus) bool) {
	r.Helper()
	for s := l.Status(); !wanted(s); s = l.Status() {
		_, err := l.Wait(r.ctx, s.Revision)
		r.want(err, nil)
	}
}

func (r tour) joined(s *client.Session[arena.State, arena.Input], err error) *client.Session[arena.State, arena.Input] {
	r.Helper()
	r.want(err, nil)
	r.Cleanup(s.Close)
	return s
}

func (r tour) accounts() {
	const password = "correct horse battery"
	first := r.guest("Ace")
	again := r.open(client.LobbyOptions{Token: first.Token()}, nil)
	r.want(first.Rename(r.ctx, "Å <b>"), nil)
	r.until(again, func(s client.LobbyStatus) bool { return s.Name == "Å <b>" })
	r.want(first.Rename(r.ctx, strings.Repeat("x", 33)), client.ErrInvalid)

	r.want(first.SetPassword(r.ctx, "ace", password, ""), nil)
	r.open(client.LobbyOptions{Username: "ace", Password: "something else"}, client.ErrUnauthorized)
	back := r.open(client.LobbyOptions{Username: "ace", Password: password, Device: first.Device()}, nil)
	if s := back.Status(); s.Account != first.Status().Account || s.Username != "ace" || first.Device() == "" {
		r.Fatalf("%+v, with the device %q", s, first.Device())
	}
	r.want(first.LogOut(r.ctx), nil)
	_, err := again.Wait(r.ctx, 1<<60)
	r.want(err, client.ErrUnauthorized)
	r.open(client.LobbyOptions{Token: first.Token()}, client.ErrUnauthorized)
}

func (r tour) parties() {
	leader, friend := r.guest("leader"), r.guest("friend")
	r.want(leader.CreateParty(r.ctx), nil)
	r.want(friend.JoinParty(r.ctx, strings.ToLower(leader.Status().Party.Code)), nil)
	r.want(friend.KickFromParty(r.ctx, leader.Status().Account), client.ErrForbidden)
	r.want(leader.Enqueue(r.ctx, "2v2"), nil)
	r.until(friend, func(s client.LobbyStatus) bool { return s.Ticket != nil && s.Ticket.Queue == "2v2" })
	r.want(leader.Dequeue(r.ctx), nil)
	r.want(leader.KickFromParty(r.ctx, friend.Status().Account), nil)
	r.until(friend, func(s client.LobbyStatus) bool { return s.Party == nil && s.Ticket == nil })
	r.want(leader.LeaveParty(r.ctx), nil)
	_, err := leader.Join(r.ctx, client.Options{})
	r.want(err, client.ErrNoMatch)
}

func (r tour) rooms() {
	owner, guest, pest := r.guest("owner"), r.guest("guest"), r.guest("pest")
	rules := client.RoomRules{Name: "A & B", Public: true, Mode: "fun", MinPlayers: 2, MaxPlayers: 4, Teams: 2, Sync: sametick.Snapshots}
	r.want(owner.CreateRoom(r.ctx, rules), nil)
	others, _, err := guest.Rooms(r.ctx, client.RoomFilter{Mode: "dull"})
	r.want(err, nil)
	rooms, next, err := guest.Rooms(r.ctx, client.RoomFilter{Name: "A & B", Mode: "fun", Open: true, Limit: 5})
	if err != nil || len(others) != 0 || len(rooms) != 1 || next != "" || !reflect.DeepEqual(rooms[0].Rules, rules) {
		r.Fatalf("%+v and %+v, %v", rooms, others, err)
	}
	r.want(pest.JoinRoom(r.ctx, rooms[0].Code), nil)
	r.want(owner.KickFromRoom(r.ctx, pest.Status().Account), nil)
	r.want(pest.JoinRoom(r.ctx, rooms[0].Code), client.ErrForbidden)
	r.want(guest.JoinRoom(r.ctx, rooms[0].Code), nil)
	r.want(guest.SetTeam(r.ctx, 1), nil)
	r.want(errors.Join(guest.SetReady(r.ctx, true), owner.SetReady(r.ctx, true)), nil)
	r.joined(owner.Join(r.ctx, client.Options{}))
	before := r.joined(guest.Join(r.ctx, client.Options{}))

	reloaded := r.open(client.LobbyOptions{Token: guest.Token()}, nil)
	after := r.joined(reloaded.Join(r.ctx, client.Options{}))
	if m := reloaded.Status().Match; after.Player() != before.Player() || m.Team != 1 || m.Mode != "fun" {
		r.Fatalf("player %d came back as %d, in %+v", before.Player(), after.Player(), m)
	}
	r.want(errors.Join(guest.LeaveRoom(r.ctx), owner.LeaveRoom(r.ctx)), nil)
}

func (r tour) queues() {
	winner, loser := r.guest("winner"), r.guest("loser")
	queues, err := winner.Queues(r.ctx)
	r.want(err, nil)
	regions, err := winner.Regions(r.ctx)
	if err != nil || len(queues) != 4 || queues[0].Name != "1v1" || len(regions) != 1 || regions[0].RTT == 0 {
		r.Fatalf("%+v and %+v, %v", queues, regions, err)
	}
	_, err = winner.QuickMatch(r.ctx, "none", client.Options{})
	r.want(err, client.ErrNotFound)

	r.want(loser.Enqueue(r.ctx, "1v1"), nil)
	s := r.joined(winner.QuickMatch(r.ctx, "1v1", client.Options{}))
	r.joined(loser.Join(r.ctx, client.Options{}))
	r.want(s.Update(time.Now()), nil)
	r.want(loser.LeaveMatch(r.ctx), nil)
	r.want(winner.LeaveMatch(r.ctx), nil)
	var own []client.Standing
	for ; len(own) == 0; time.Sleep(10 * time.Millisecond) {
		own, err = winner.Ratings(r.ctx)
		r.want(err, nil)
	}
	second, err := winner.Ladder(r.ctx, "1v1", 1, 1)
	if err != nil || own[0].Won != 1 || own[0].Rank != 1 || len(second) != 1 || second[0].Name != "loser" {
		r.Fatalf("%+v and %+v, %v", own, second, err)
	}
}
