package api

// Times are in milliseconds since 1970.

// Build is what must be the same for all in a match.
type Build struct {
	Game    string `json:"game"`
	Version string `json:"version"`
	// Schema is the hash of the State and the Input, as 16 hexadecimal digits.
	Schema string `json:"schema"`
}

// Profile is what a player calls themselves. It may be empty, and need not be unique.
type Profile struct {
	Name string `json:"name"`
}

// Login has a username and a password, or else a token of the game's own backend.
type Login struct {
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	// Device is a Session's from an earlier visit, if there is one. It has a limit
	// on guesses of its own, which nobody else at the same address can use up.
	Device  string `json:"device,omitempty"`
	Backend string `json:"backend,omitempty"`
}

// Password gives an account a username and a password, or changes them, which
// takes the Current password and ends the account's other sessions.
type Password struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Current  string `json:"current,omitempty"`
}

// Session is the answer to a login.
type Session struct {
	Token string `json:"token"`
	// Device outlasts the session. See Login.
	Device string `json:"device"`
	Status Status `json:"status"`
}

// Greeting opens a Watch.
type Greeting struct {
	Token string `json:"token"`
}

// Push is a message of a Watch. After one with an Error, the lobby closes it.
type Push struct {
	Status *Status `json:"status,omitempty"`
	Error  *Error  `json:"error,omitempty"`
}

// Status is all that the lobby holds about where a player is.
type Status struct {
	// Revision grows with each change, on every replica alike.
	Revision int64  `json:"revision"`
	Account  string `json:"account"`
	Name     string `json:"name"`
	Username string `json:"username,omitempty"`

	Party  *Party  `json:"party,omitempty"`
	Room   *Room   `json:"room,omitempty"`
	Ticket *Ticket `json:"ticket,omitempty"`
	Match  *Match  `json:"match,omitempty"`
	// Bans are those in force, the longest first.
	Bans []Ban `json:"bans,omitempty"`
	// Notice says why the last ticket, room or match went, if not by the player's
	// own doing or its natural end. The next that they take clears it.
	Notice string `json:"notice,omitempty"`
}

// Member is a player in a party or a room.
type Member struct {
	Account string `json:"account"`
	Name    string `json:"name"`
	// Team counts from 1. It and Ready are for rooms.
	Team  int  `json:"team,omitempty"`
	Ready bool `json:"ready,omitempty"`
}

// Party is players who go into queues and rooms together, behind their leader.
type Party struct {
	Code    string   `json:"code"`
	Leader  string   `json:"leader"`
	Members []Member `json:"members"`
}

// Code names a party or a room, with the build of the player who joins. Case, spaces,
// hyphens and look-alike characters are forgiven.
type Code struct {
	Code  string `json:"code"`
	Build Build  `json:"build"`
	// NoHosting says that the client cannot play in a match that players host.
	NoHosting bool `json:"no_hosting,omitempty"`
}

// Who is a member to remove.
type Who struct {
	Account string `json:"account"`
}

// RoomRules are what a room's owner chooses.
type RoomRules struct {
	Name string `json:"name,omitempty"`
	// Public rooms are listed. The others are found only by their codes.
	Public bool `json:"public,omitempty"`
	// Mode is the game's own word for what is played. Region is empty for any.
	Mode   string `json:"mode,omitempty"`
	Region string `json:"region,omitempty"`
	// The match starts once all are ready, and there are MinPlayers: 2 by default,
	// or MaxPlayers if that is less. MaxPlayers is 8 by default.
	MinPlayers int `json:"min_players,omitempty"`
	MaxPlayers int `json:"max_players,omitempty"`
	// Teams divides MaxPlayers. Zero means each for themselves.
	Teams int `json:"teams,omitempty"`
	// Sync is the model's name, and empty for the server's choice.
	Sync string `json:"sync,omitempty"`
	// Settings are for the game's Setup. A server takes only those that it allows.
	Settings map[string]string `json:"settings,omitempty"`
	// Hosted says that a player hosts, and no server. The rest need it. OwnerHosts
	// makes the owner the first host, in place of the best-connected player.
	Hosted     bool `json:"hosted,omitempty"`
	OwnerHosts bool `json:"owner_hosts,omitempty"`
	RelayOnly  bool `json:"relay_only,omitempty"`
	Mesh       bool `json:"mesh,omitempty"`
}

// NewRoom makes one, with the caller's party in it.
type NewRoom struct {
	Build Build     `json:"build"`
	Rules RoomRules `json:"rules"`
	// NoHosting is as in Code.
	NoHosting bool `json:"no_hosting,omitempty"`
}

// Room is a place where players gather for matches. It outlasts each of them.
type Room struct {
	Code    string    `json:"code"`
	Build   Build     `json:"build"`
	Rules   RoomRules `json:"rules"`
	Players int       `json:"players"`
	// Playing says that a match is under way, which a member joins by getting ready.
	Playing bool `json:"playing"`
	// These two are left out of the public list.
	Owner   string   `json:"owner,omitempty"`
	Members []Member `json:"members,omitempty"`
}

// Rooms is a page of the public ones. Next, if set, is the ?after of the next.
type Rooms struct {
	Rooms []Room `json:"rooms"`
	Next  string `json:"next,omitempty"`
}

// Seat is a player's own choices in a room. A zero Team keeps the present one.
type Seat struct {
	Ready bool `json:"ready"`
	Team  int  `json:"team,omitempty"`
}

// NewTicket puts the caller's party in a queue.
type NewTicket struct {
	Build Build  `json:"build"`
	Queue string `json:"queue"`
	// Trips are round trips in milliseconds, by region. With none, any region will do.
	Trips map[string]int `json:"trips,omitempty"`
	// NoHosting is as in Code.
	NoHosting bool `json:"no_hosting,omitempty"`
}

// Ticket is a party's place in a queue.
type Ticket struct {
	ID    string `json:"id"`
	Queue string `json:"queue"`
	Since int64  `json:"since"`
}

// Match is one that a player has a seat in.
type Match struct {
	ID     string `json:"id"`
	Build  Build  `json:"build"`
	Mode   string `json:"mode,omitempty"` // the queue's name, or the room's mode
	Region string `json:"region,omitempty"`
	Team   int    `json:"team"`
	// Hosted says that a player hosts it, and Host is that account once there is one. See Attend.
	Hosted bool   `json:"hosted,omitempty"`
	Host   string `json:"host,omitempty"`
	// The rest is empty until a server has started it. Invite is for a native
	// client, WebInvite for a browser, and Pass goes to the server in the hello.
	Invite    string `json:"invite,omitempty"`
	WebInvite string `json:"web_invite,omitempty"`
	Pass      string `json:"pass,omitempty"`
}

// Queue is a kind of match that the lobby makes.
type Queue struct {
	Name string `json:"name"`
	// Game is empty if the queue is for every game, each apart.
	Game string `json:"game,omitempty"`
	// A match has Teams teams of TeamSize. Once a ticket has waited WaitSeconds, MinTeams will do.
	Teams       int     `json:"teams"`
	TeamSize    int     `json:"team_size"`
	MinTeams    int     `json:"min_teams"`
	WaitSeconds float64 `json:"wait_seconds"`
	Rated       bool    `json:"rated"`
	// Backfill gives the free seats of running matches to tickets.
	Backfill bool `json:"backfill"`
	// Accounts is the least that each player's must be. It is empty if a guest's will do.
	Accounts string `json:"accounts,omitempty"`
	// These are as in RoomRules.
	Hosted    bool `json:"hosted"`
	RelayOnly bool `json:"relay_only"`
	Mesh      bool `json:"mesh"`
}

// The values of Queue.Accounts.
const (
	PasswordAccounts = "password" // with a password, or from the game's backend
	BackendAccounts  = "backend"
)

// Queues lists them.
type Queues struct {
	Queues []Queue `json:"queues"`
}

// Region is one in which a game has servers.
type Region struct {
	Name string `json:"name"`
	// Probe is a URL there that answers at once, for timing a round trip.
	Probe string `json:"probe"`
}

// Regions lists them.
type Regions struct {
	Regions []Region `json:"regions"`
}

// Standing is a player's on one ladder.
type Standing struct {
	Game    string `json:"game"`
	Queue   string `json:"queue"`
	Rank    int    `json:"rank"` // from 1
	Account string `json:"account"`
	Name    string `json:"name"`
	// Score is Mu less three Sigma, by which the ladder is ordered.
	Score  float64 `json:"score"`
	Mu     float64 `json:"mu"`
	Sigma  float64 `json:"sigma"`
	Played int     `json:"played"`
	Won    int     `json:"won"`
}

// Ladder is a page of one, the best first.
type Ladder struct {
	Standings []Standing `json:"standings"`
}
