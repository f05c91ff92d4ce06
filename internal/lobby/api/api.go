// Package api is the lobby's HTTP and WebSocket interface: its routes, their
// JSON, and its errors. docs/lobby-api.md describes it for other clients.
//
// It imports no networking, so that a browser's client can use it.
package api

// Routes, as a method and a path. Unless it is said otherwise, one needs a
// session's token as a bearer, and answers with a Status.
//
// None names an account, a ticket or a private room to act on: each acts on
// the caller's own. Sending a request twice does no more than sending it once,
// except that two guests are two accounts.
const (
	// These need no token.
	CreateGuest = "POST /v1/accounts" // Profile; answers with a Session
	LogIn       = "POST /v1/sessions" // Login; answers with a Session
	ListQueues  = "GET /v1/queues"    // ?game; answers with Queues
	ListRegions = "GET /v1/regions"   // ?game; answers with Regions
	ListRooms   = "GET /v1/rooms"     // ?game&version&mode&region&name&open&limit&after; answers with Rooms
	GetLadder   = "GET /v1/ladder"    // ?game&queue&limit&offset; answers with a Ladder

	// GetStatus waits for up to PollSeconds, if it is given ?after, for a higher Revision.
	GetStatus = "GET /v1/me"
	// Watch is a WebSocket. The client's one message is a Greeting. The lobby sends
	// a Push at once, then whenever the Status changes, and an empty one every PollSeconds.
	Watch = "GET /v1/watch"

	Rename      = "PUT /v1/me/name"     // Profile
	SetPassword = "PUT /v1/me/password" // Password
	GetRatings  = "GET /v1/me/ratings"  // answers with a Ladder of the caller's own standings
	LogOut      = "DELETE /v1/me/session"

	CreateParty = "POST /v1/party"      // Code, of which only the Build counts
	JoinParty   = "POST /v1/party/join" // Code
	KickParty   = "POST /v1/party/kick" // Who
	LeaveParty  = "DELETE /v1/party"

	CreateRoom = "POST /v1/room"      // NewRoom
	JoinRoom   = "POST /v1/room/join" // Code
	SetSeat    = "PUT /v1/room/seat"  // Seat
	KickRoom   = "POST /v1/room/kick" // Who
	LeaveRoom  = "DELETE /v1/room"

	Enqueue = "PUT /v1/ticket" // NewTicket
	Dequeue = "DELETE /v1/ticket"

	// LeaveMatch gives up the caller's seat, which counts as a loss while the match runs.
	LeaveMatch = "DELETE /v1/match"

	// These need the fleet's secret as the bearer.
	SyncServer = "POST /v1/fleet/sync"    // Server; answers with Orders
	PostResult = "POST /v1/fleet/results" // Result; answers with an empty object
)

// Limits on what a request holds, in bytes unless they count things.
const (
	MaxBody      = 16 << 10
	MaxFleetBody = 4 << 20
	MaxName      = 32
	MaxLabel     = 64 // of a game, a version, a queue, a mode, a region, a room or a setting
	MaxParty     = 16
	MaxSeats     = 256
	MaxRegions   = 64
	MaxSettings  = 16
	MaxPage      = 100
)

// PollSeconds is how long the lobby holds a request that waits for news.
const PollSeconds = 20
