package api

// Error is the body of every answer with a status of 400 or more.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// RetryAfter is in seconds, and comes with RateLimited.
	RetryAfter int `json:"retry_after,omitempty"`
	// Ban comes with Banned.
	Ban *Ban `json:"ban,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// The codes of an Error, with their HTTP statuses.
const (
	Malformed    = "malformed"     // 400: the JSON or a value in it is wrong
	Unauthorized = "unauthorized"  // 401: no valid token, password or secret
	Forbidden    = "forbidden"     // 403: only a leader or an owner may, or the caller was kicked
	Banned       = "banned"        // 403: the caller is, from that game
	NotFound     = "not_found"     // 404: no such route, code, queue or match
	BadMethod    = "bad_method"    // 405
	Taken        = "taken"         // 409: the username is, or the vote has been
	Full         = "full"          // 409: the room, the team or the party is
	Busy         = "busy"          // 409: the caller or a member is in a queue, a room or a match that rules this out
	WrongVersion = "wrong_version" // 409: the room, a member or the fleet has another game, version or schema
	TooLarge     = "too_large"     // 413
	RateLimited  = "rate_limited"  // 429
	Unavailable  = "unavailable"   // 503: try again, perhaps on another replica
)
