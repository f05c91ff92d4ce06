package api

// Routes for reviewers. Each needs the token of a session whose account an operator
// has made a reviewer of the game, and is Forbidden to others. A case of a match in
// which the caller had a place is not listed, and is Forbidden too.
const (
	// ListCases gives the open cases on which the caller has not voted, or with all=true every one.
	ListCases = "GET /v1/review/cases" // ?game&all&limit&after; answers with Cases
	GetCase   = "GET /v1/review/case"  // ?id; answers with a Case
	// GetReplay answers with the file itself, and honours Range. It is Busy
	// while the replay is ReplayPlaying or ReplayAwaited, and NotFound if it is ReplayMissing.
	GetReplay = "GET /v1/review/replay" // ?id, of the case
	// CastVote is Busy when GetReplay is, and Taken if the case is closed or the caller has voted the other way.
	CastVote = "POST /v1/review/vote" // Vote; answers with the Case
)

// MaxViolations is the most that a Case holds. Its replay has them all.
const MaxViolations = 100

// Case is one suspect in one match.
type Case struct {
	ID    string `json:"id"`
	Match string `json:"match"`
	Build Build  `json:"build"`
	Mode  string `json:"mode,omitempty"`
	// Account and Name are the suspect's, and Player is their number in the replay when they were first flagged.
	Account string `json:"account"`
	Name    string `json:"name"`
	Player  int64  `json:"player"`
	Opened  int64  `json:"opened"`
	// Expires is when the case and its replay are deleted, with or without a verdict.
	Expires int64 `json:"expires"`
	// Kinds are those of its violations, each once.
	Kinds []string `json:"kinds"`
	// Violations are left out of a list, and until the match is over.
	Violations []Violation `json:"violations,omitempty"`
	Replay     Replay      `json:"replay"`

	// Quorum is how many votes close it. It is Guilty if more than half say so.
	Quorum int `json:"quorum"`
	// Vote is the caller's own: Guilty, Innocent or empty.
	Vote string `json:"vote,omitempty"`
	// Verdict is Guilty or Innocent. It and the rest are empty while the case is open.
	Verdict  string `json:"verdict,omitempty"`
	Closed   int64  `json:"closed,omitempty"`
	Guilty   int    `json:"guilty,omitempty"`
	Innocent int    `json:"innocent,omitempty"`
	// Votes are by account. Only an operator gets them.
	Votes map[string]string `json:"votes,omitempty"`
}

// Votes and verdicts.
const (
	Guilty   = "guilty"
	Innocent = "innocent"
)

// Cases is a page of them, the oldest first. Next, if set, is the ?after of the next.
type Cases struct {
	Cases []Case `json:"cases"`
	Next  string `json:"next,omitempty"`
}

// Violation is a sametick.Violation, with what the server did about it.
type Violation struct {
	Player   int64  `json:"player"`
	Tick     uint64 `json:"tick"`
	Kind     string `json:"kind"`
	Evidence string `json:"evidence"`
	Count    int    `json:"count"`
	Review   bool   `json:"review,omitempty"`
	Kick     bool   `json:"kick,omitempty"`
	// Ban is in milliseconds. From Endless up, it never ends.
	Ban int64 `json:"ban,omitempty"`
}

// Replay describes that of a case's match.
type Replay struct {
	State string `json:"state"`
	// Bytes and SHA256, in hexadecimal, are the file's, once it is ReplayReady.
	Bytes  int64  `json:"bytes,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	// Notice says why it is ReplayMissing, or why one that is ready stops short.
	Notice string `json:"notice,omitempty"`
}

// The states of a Replay.
const (
	ReplayPlaying = "playing" // the match is not over
	ReplayAwaited = "awaited" // its server has yet to send all of it
	ReplayReady   = "ready"
	ReplayMissing = "missing" // there will be none, and the case rests on its violations
)

// Vote is a reviewer's only one on a case.
type Vote struct {
	Case string `json:"case"`
	// Vote is Guilty or Innocent.
	Vote string `json:"vote"`
}
