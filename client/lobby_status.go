package client

import (
	"cmp"
	"runtime"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
)

// LobbyStatus is where a player is. Its names are other players' own words: show them as plain text.
type LobbyStatus struct {
	// Revision grows with each change.
	Revision int64
	// Account is the player's ID, which is no secret. Username is empty for a guest.
	Account, Name, Username string

	// Each of these is nil unless the player is in one.
	Party  *Party
	Room   *Room
	Ticket *Ticket
	Match  *Match
	// Notice says why the last ticket, room or match went, if not by the player's
	// own doing or its natural end.
	Notice string
	// Bans are those in force, from any of the lobby's games, the longest first.
	Bans []Ban
}

// Ban keeps a player out of a game's queues, rooms and matches.
type Ban struct {
	// ID is what an operator needs to lift it. Game is empty if it is from every game.
	ID, Game, Reason string
	// These are by the lobby's clock. Until is the zero Time if it never ends.
	Since, Until time.Time
}

func banOf(b api.Ban) Ban { return Ban{b.ID, b.Game, b.Reason, timeOf(b.Since), timeOf(b.Until)} }

func timeOf(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

// Member is a player in a party or a room.
type Member struct {
	Account, Name string
	// Team counts from 1. It and Ready are for rooms.
	Team  int
	Ready bool
}

// Party is players who go into queues and rooms together.
type Party struct {
	// Code is what the others give to JoinParty.
	Code string
	// Leader is the Account that queues and picks rooms for all.
	Leader  string
	Members []Member
}

// Room is where players gather for matches. It outlasts each of them.
type Room struct {
	// Code is what the others give to JoinRoom.
	Code  string
	Rules RoomRules
	// Players counts its members.
	Players int
	// Playing says that a match is under way, which a member joins by getting ready.
	Playing bool
	// Owner is an Account. It and Members are empty in what Lobby.Rooms lists.
	Owner   string
	Members []Member
}

// RoomRules are the choices of a room's owner. The zero value is a private room for 2 to 8.
type RoomRules struct {
	Name string
	// Public rooms are listed. The others are found only by their codes.
	Public bool
	// Mode is the game's own word for what is played. Region is empty for any.
	Mode, Region string
	// The match starts once all are ready, and there are MinPlayers.
	MinPlayers, MaxPlayers int
	// Teams divides MaxPlayers. Zero means each for themselves.
	Teams int
	// Sync is zero for the server's choice.
	Sync sametick.Model
	// Settings are for Game.Setup. A server takes only those that it allows.
	Settings map[string]string

	// Hosted says that a player hosts, and no server. It needs hosting.OpenLobby, and
	// allows up to 16 players. The rest need it.
	Hosted bool
	// OwnerHosts makes the owner the first host, in place of the best-connected player.
	OwnerHosts bool
	// RelayOnly keeps all players' addresses from each other.
	RelayOnly bool
	// Mesh has players also send straight to each other, under any model but Snapshots.
	Mesh bool
}

// Ticket is a place in a queue.
type Ticket struct {
	Queue string
	// Since is by the lobby's clock.
	Since time.Time
}

// Match is one in which the player has a seat.
type Match struct {
	ID string
	// Mode is the queue's name, or the room's mode.
	Mode, Region string
	// Team counts from 1.
	Team int
	// Started says that Lobby.Join need not wait for a server.
	Started bool
	// Hosted says that a player hosts it, and Host is that Account once there is one.
	Hosted bool
	Host   string

	invite, pass string
}

func statusOf(s api.Status) LobbyStatus {
	status := LobbyStatus{Revision: s.Revision, Account: s.Account, Name: s.Name, Username: s.Username, Notice: s.Notice, Bans: convert(s.Bans, banOf)}
	if p := s.Party; p != nil {
		status.Party = &Party{Code: p.Code, Leader: p.Leader, Members: convert(p.Members, memberOf)}
	}
	if s.Room != nil {
		status.Room = new(roomOf(*s.Room))
	}
	if t := s.Ticket; t != nil {
		status.Ticket = &Ticket{Queue: t.Queue, Since: time.UnixMilli(t.Since)}
	}
	if m := s.Match; m != nil {
		invite := m.Invite
		if runtime.GOOS == "js" {
			invite = cmp.Or(m.WebInvite, invite)
		}
		status.Match = &Match{
			ID: m.ID, Mode: m.Mode, Region: m.Region, Team: m.Team,
			Started: invite != "" || m.Hosted, Hosted: m.Hosted, Host: m.Host, invite: invite, pass: m.Pass,
		}
	}
	return status
}

func memberOf(m api.Member) Member { return Member(m) }

func roomOf(r api.Room) Room {
	rules := RoomRules{
		Name: r.Rules.Name, Public: r.Rules.Public, Mode: r.Rules.Mode, Region: r.Rules.Region,
		MinPlayers: r.Rules.MinPlayers, MaxPlayers: r.Rules.MaxPlayers, Teams: r.Rules.Teams, Settings: r.Rules.Settings,
		Hosted: r.Rules.Hosted, OwnerHosts: r.Rules.OwnerHosts, RelayOnly: r.Rules.RelayOnly, Mesh: r.Rules.Mesh,
	}
	_ = rules.Sync.UnmarshalText([]byte(r.Rules.Sync)) // one that is not known here stays zero
	return Room{Code: r.Code, Rules: rules, Players: r.Players, Playing: r.Playing, Owner: r.Owner, Members: convert(r.Members, memberOf)}
}

func convert[From, To any](from []From, each func(From) To) (to []To) {
	for _, value := range from {
		to = append(to, each(value))
	}
	return to
}
