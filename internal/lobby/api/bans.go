package api

// Routes for operators. Each needs an operator's secret as the bearer.
const (
	ListBans = "GET /v1/operator/bans"       // ?game&account&all&limit&after; answers with Bans
	AddBan   = "POST /v1/operator/bans"      // NewBan; answers with a BanRecord
	LiftBan  = "POST /v1/operator/bans/lift" // Pardon; answers with a BanRecord

	// These three answer with the game's Reviewers.
	ListReviewers  = "GET /v1/operator/reviewers"         // ?game
	GrantReviewer  = "POST /v1/operator/reviewers"        // Reviewer
	RevokeReviewer = "POST /v1/operator/reviewers/revoke" // Reviewer

	// AuditCases is ListCases with the violations and who voted how.
	AuditCases = "GET /v1/operator/cases" // ?game&account&all&limit&after; answers with Cases
)

// Routes that need the fleet's secret as the bearer.
const (
	PostCharges = "POST /v1/fleet/charges" // Charges; answers with an empty object
	PostReplay  = "POST /v1/fleet/replays" // Piece; answers with an empty object
)

const (
	// Endless is the milliseconds, 100 years' worth, from which a ban never ends.
	Endless int64 = 100 * 365 * 24 * 3600 * 1000
	// PieceSize is the bytes in each Piece of a replay but the last.
	PieceSize = 256 << 10
	// MaxCharges is the most in one request.
	MaxCharges = 256
	// MaxReason is the most bytes in a reason, or in evidence.
	MaxReason = 400
)

// Ban keeps an account out of a game. This much of it is shown to its player.
type Ban struct {
	ID string `json:"id"`
	// Game is empty if it is from every game.
	Game   string `json:"game,omitempty"`
	Reason string `json:"reason"`
	Since  int64  `json:"since"`
	// Until is zero if it never ends.
	Until int64 `json:"until,omitempty"`
}

// BanRecord is all that is known of a Ban.
type BanRecord struct {
	Ban
	Account string `json:"account"`
	// By is "operator NAME", "server ID" or "reviewers ACCOUNT ...".
	By       string `json:"by"`
	Match    string `json:"match,omitempty"`
	Case     string `json:"case,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	// Lifted is when an operator ended it early, or zero.
	Lifted     int64  `json:"lifted,omitempty"`
	LiftedBy   string `json:"lifted_by,omitempty"`
	LiftReason string `json:"lift_reason,omitempty"`
}

// Bans is a page of them, the oldest first. Next, if set, is the ?after of the next.
type Bans struct {
	Bans []BanRecord `json:"bans"`
	Next string      `json:"next,omitempty"`
}

// NewBan has a Game or else EveryGame, and Seconds or else Forever. The player is shown its Reason.
type NewBan struct {
	Account   string `json:"account"`
	Game      string `json:"game,omitempty"`
	EveryGame bool   `json:"every_game,omitempty"`
	Seconds   int64  `json:"seconds,omitempty"`
	Forever   bool   `json:"forever,omitempty"`
	Reason    string `json:"reason"`
}

// Pardon lifts the Ban with that ID.
type Pardon struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Reviewer is an account that may judge a game's cases.
type Reviewer struct {
	Game    string `json:"game"`
	Account string `json:"account"`
	// The lobby fills in the rest.
	Name  string `json:"name,omitempty"`
	By    string `json:"by,omitempty"`
	Since int64  `json:"since,omitempty"`
}

// Reviewers lists them.
type Reviewers struct {
	Reviewers []Reviewer `json:"reviewers"`
}

// Charges are the next of a match's violations that ban, or that belong in a case.
type Charges struct {
	Server string `json:"server"`
	Match  string `json:"match"`
	// First is the number of the first, counting the match's from 0. The lobby skips those that it has.
	First   int      `json:"first"`
	Charges []Charge `json:"charges"`
}

// Charge is one of them.
type Charge struct {
	Violation
	Account string `json:"account"`
	// Case puts it in the account's case, which it opens if need be.
	Case bool `json:"case,omitempty"`
	// Earlier says that it came before the account was flagged, so any Ban has been sent before.
	Earlier bool `json:"earlier,omitempty"`
}

// Piece is a part of the replay of a match that is over and has a case. They come in order.
type Piece struct {
	Server string `json:"server"`
	Match  string `json:"match"`
	// These three are as in Replay. No Bytes means that there is none.
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
	Notice string `json:"notice,omitempty"`
	// Number counts from 0.
	Number int64  `json:"number"`
	Data   []byte `json:"data"`
}
