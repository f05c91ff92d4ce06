package client

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/sametick/sametick/internal/lobby/api"
)

// CreateParty starts a party that the player leads. Status has its code.
func (l *Lobby[S, I]) CreateParty(ctx context.Context) error {
	return l.watch.change(ctx, api.CreateParty, encode(api.Code{Build: l.build}))
}

// JoinParty takes a code as it was typed: case, spaces, hyphens and look-alike characters are forgiven.
func (l *Lobby[S, I]) JoinParty(ctx context.Context, code string) error {
	return l.watch.change(ctx, api.JoinParty, encode(api.Code{Code: code, Build: l.build}))
}

// KickFromParty removes a Member. Only the leader may.
func (l *Lobby[S, I]) KickFromParty(ctx context.Context, account string) error {
	return l.watch.change(ctx, api.KickParty, encode(api.Who{Account: account}))
}

// LeaveParty takes the player out of their party.
func (l *Lobby[S, I]) LeaveParty(ctx context.Context) error {
	return l.watch.change(ctx, api.LeaveParty, nil)
}

// CreateRoom makes a room that the player owns, with their party in it. Status has its code.
func (l *Lobby[S, I]) CreateRoom(ctx context.Context, rules RoomRules) error {
	wanted := api.RoomRules{
		Name: rules.Name, Public: rules.Public, Mode: rules.Mode, Region: rules.Region,
		MinPlayers: rules.MinPlayers, MaxPlayers: rules.MaxPlayers, Teams: rules.Teams, Settings: rules.Settings,
		Sync: rules.Sync.String(), Hosted: rules.Hosted, OwnerHosts: rules.OwnerHosts, RelayOnly: rules.RelayOnly, Mesh: rules.Mesh,
	}
	return l.watch.change(ctx, api.CreateRoom, encode(api.NewRoom{Build: l.build, Rules: wanted, NoHosting: l.attend == nil}))
}

// JoinRoom brings the player's party into a room. The code is as for JoinParty.
func (l *Lobby[S, I]) JoinRoom(ctx context.Context, code string) error {
	return l.watch.change(ctx, api.JoinRoom, encode(api.Code{Code: code, Build: l.build, NoHosting: l.attend == nil}))
}

// SetReady says whether the room's match may start. Join then waits for it.
func (l *Lobby[S, I]) SetReady(ctx context.Context, ready bool) error {
	return l.setSeat(ctx, api.Seat{Ready: ready})
}

// SetTeam moves the player to one of the room's teams, from 1, where they are not yet ready.
func (l *Lobby[S, I]) SetTeam(ctx context.Context, team int) error {
	return l.setSeat(ctx, api.Seat{Team: team})
}

// setSeat waits for the lobby to hear of a match's end, since until then it would ignore the request.
func (l *Lobby[S, I]) setSeat(ctx context.Context, seat api.Seat) error {
	if m := l.Status().Match; m != nil && !l.watch.outlast(ctx, m.ID) {
		return cmp.Or(context.Cause(ctx), l.Err(), fmt.Errorf("%w: the player is in a match", ErrBusy))
	}
	return l.watch.change(ctx, api.SetSeat, encode(seat))
}

// KickFromRoom removes a Member. Only the owner may.
func (l *Lobby[S, I]) KickFromRoom(ctx context.Context, account string) error {
	return l.watch.change(ctx, api.KickRoom, encode(api.Who{Account: account}))
}

// LeaveRoom takes the player out of their room.
func (l *Lobby[S, I]) LeaveRoom(ctx context.Context) error {
	return l.watch.change(ctx, api.LeaveRoom, nil)
}

// RoomFilter narrows Lobby.Rooms. The zero value lets all through.
type RoomFilter struct {
	// Name is any part of a room's, in any case. Mode and Region are whole. Empty matches any.
	Name, Mode, Region string
	// Open leaves out the rooms that are full.
	Open bool
	// Limit is the most rooms on a page, up to 100. Zero is the lobby's choice.
	Limit int
	// After is the next that the page before gave.
	After string

	_ [0]func() // no ==, so that a field of any type can be added
}

// Rooms returns a page of the public rooms of this game and version. next is empty on the last.
func (l *Lobby[S, I]) Rooms(ctx context.Context, f RoomFilter) (rooms []Room, next string, err error) {
	query := url.Values{
		"game": {l.build.Game}, "version": {l.build.Version}, "name": {f.Name}, "mode": {f.Mode}, "region": {f.Region},
		"limit": {unlessZero(f.Limit)}, "after": {f.After},
	}
	if f.Open {
		query.Set("open", "true")
	}
	page, err := ask[api.Rooms](ctx, l.replicas, withQuery(api.ListRooms, query), nil)
	for _, room := range page.Rooms {
		if room.Build == l.build {
			rooms = append(rooms, roomOf(room))
		}
	}
	return rooms, page.Next, err
}

// withQuery leaves out the empty values.
func withQuery(route string, query url.Values) string {
	for key := range query {
		if query.Get(key) == "" {
			delete(query, key)
		}
	}
	return route + "?" + query.Encode()
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
