package api

// SyncSeconds is how long the lobby holds a SyncServer that has no news. A server
// sends the next at once, and cuts one short when it has news of its own.
const SyncSeconds = 4

// Server is all that a game server has to say, each time. The lobby answers with
// all that the server should be running, so a request or an answer that is lost costs nothing.
type Server struct {
	// ID is random, and new for each process and game.
	ID string `json:"id"`
	// Sequence grows with each request. The lobby ignores one that has been overtaken.
	Sequence int64  `json:"sequence"`
	Build    Build  `json:"build"`
	Region   string `json:"region"`
	// Probe is as in Region.
	Probe string `json:"probe"`
	// Capacity is the most matches that it runs at once.
	Capacity int `json:"capacity"`
	// Draining servers get no new match and no new player.
	Draining bool `json:"draining"`
	// Matches are those that it has taken on, until the lobby has their results.
	// Any other that it had started is taken to be lost.
	Matches []Running `json:"matches"`
	// Known is the Revision of the last Orders. The lobby waits for another.
	Known string `json:"known"`
}

// Running is a match on a server.
type Running struct {
	ID        string `json:"id"`
	Invite    string `json:"invite"`
	WebInvite string `json:"web_invite"`
	// Left lists the places whose players have gone for good, or never came, in that order.
	Left []int `json:"left"`
	// Refusal says why the server will not run it after all. Its players are told.
	Refusal string `json:"refusal,omitempty"`
}

// Orders are the matches that a server should be running.
type Orders struct {
	Revision string  `json:"revision"`
	Matches  []Order `json:"matches"`
}

// Order is one of them.
type Order struct {
	ID string `json:"id"`
	// Key signs the match's passes.
	Key []byte `json:"key"`
	// Mode is the queue's name, or the room's mode.
	Mode string `json:"mode"`
	// Room says that Mode, Sync and Settings are a player's choice, and not the operator's.
	Room     bool              `json:"room"`
	Sync     string            `json:"sync"`
	Settings map[string]string `json:"settings"`
	Teams    int               `json:"teams"`
	TeamSize int               `json:"team_size"`
	// MaxReplay is the most bytes of its replay that the lobby takes if it is flagged. Zero means none.
	MaxReplay int64 `json:"max_replay,omitempty"`
	// Places only ever grow, by backfill and by latecomers to a room. A new
	// one may reach its player before it reaches the server.
	Places []Place `json:"places"`
}

// Place is one player's visit to a match.
type Place struct {
	// Number counts a match's places from 1.
	Number  int    `json:"number"`
	Account string `json:"account"`
	Name    string `json:"name"`
	Team    int    `json:"team"` // from 1
	// Left says that the player has given it up, and must not play on.
	Left bool `json:"left,omitempty"`
	// Banned says that a ban is why.
	Banned bool `json:"banned,omitempty"`
}

// Result is how a match ended. Only the first for a match counts.
type Result struct {
	Server string `json:"server"`
	Match  string `json:"match"`
	// Void says that it was cut short through no player's doing, and is not rated.
	Void bool `json:"void,omitempty"`
	// Ranks are the game's, for those who were there at the end. If there are
	// none, the match ran empty, and the team that stayed longest has won.
	Ranks []Rank `json:"ranks"`
	// Left is as in Running.
	Left []int `json:"left"`
}

// Rank is a place's result. One is best, and ties share a rank.
type Rank struct {
	Place int `json:"place"`
	Rank  int `json:"rank"`
}
