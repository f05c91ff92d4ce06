package api

// Routes of a match that a player hosts. Each needs a session's token, names a
// match in which the caller has had a place, and answers with a Briefing.
const (
	// Attend begins a visit, which ends the account's earlier one.
	Attend = "POST /v1/match/visit" // Arrival
	// Petition asks for a change of the Reign. One that is refused changes nothing, and is no error.
	Petition = "POST /v1/match/petition" // Plea
	Tell     = "POST /v1/match/report"   // Report
	// SendSignals answers with an empty object.
	SendSignals = "POST /v1/match/signals" // Signals

	// Listen waits for up to PollSeconds, and answers with a Bulletin.
	Listen = "POST /v1/match/news" // Ear
	// WatchMatch is a WebSocket that does the same. The client's one message is an Ear with a Token.
	// The lobby sends a Bulletin at once, whenever there is news, and every PollSeconds.
	WatchMatch = "GET /v1/match/watch"
)

// Limits of a match that a player hosts.
const (
	MaxHostedSeats = 16
	MaxHeirs       = 2
	MaxSignal      = 8 << 10 // bytes
)

// Arrival is a machine's coming to a match, with no State.
type Arrival struct {
	Match string `json:"match"`
	// Nonce is random, so that a request which is repeated makes one visit.
	Nonce string `json:"nonce"`
}

// Reign is who hosts a match.
type Reign struct {
	// Epoch is zero until the first host has been chosen.
	Epoch uint64 `json:"epoch"`
	Host  string `json:"host"`
	// Visit is the one in which Host took over. Any later one has no State, and must not host.
	Visit int64 `json:"visit"`
	// Heirs are the only accounts that may claim the next epoch, the best first.
	Heirs []string `json:"heirs"`
	// Serial is that of the host's last appointment in this epoch.
	Serial uint64 `json:"serial"`
}

// Plea is either the host's appointment of Heirs, with a Serial above the Reign's,
// or an heir's Claim to the epoch after this one.
type Plea struct {
	Match  string   `json:"match"`
	Visit  int64    `json:"visit"`
	Epoch  uint64   `json:"epoch"`
	Serial uint64   `json:"serial,omitempty"`
	Heirs  []string `json:"heirs,omitempty"`
	Claim  bool     `json:"claim,omitempty"`
}

// Fitness is what a player has measured of their own connection.
type Fitness struct {
	// Trip is the median round trip to the lobby, and Jitter its mean deviation, in milliseconds.
	Trip   int `json:"trip"`
	Jitter int `json:"jitter"`
	// Relayed says that STUN did not answer over UDP, or that the player uses only relays.
	Relayed bool `json:"relayed,omitempty"`
	Browser bool `json:"browser,omitempty"`
	Hidden  bool `json:"hidden,omitempty"` // the browser's tab is
}

// Report is what a player has to say of a visit. It may have nothing.
type Report struct {
	Match string `json:"match"`
	Visit int64  `json:"visit"`
	// Fitness offers the player as the first host.
	Fitness *Fitness `json:"fitness,omitempty"`
	// Withdraw ends the visit, and Leave also gives up the place.
	Withdraw bool `json:"withdraw,omitempty"`
	Leave    bool `json:"leave,omitempty"`

	// The rest counts only from the host. Left lists the places whose players have gone
	// for good, or never came. Failure says why a match has Ended, if not by its Step.
	Left    []int  `json:"left,omitempty"`
	Ended   bool   `json:"ended,omitempty"`
	Failure string `json:"failure,omitempty"`
}

// Signal is a text from one player to another, which the lobby does not read.
type Signal struct {
	// Peer is the recipient's account in a request, and the sender's in a Bulletin.
	Peer string `json:"peer"`
	// Number grows with each that the sender sends in the match: it is their Visit
	// times 2^32, and a count. The lobby drops one that it holds already.
	Number int64  `json:"number"`
	Data   string `json:"data"`
}

// Signals are some to send.
type Signals struct {
	Match   string   `json:"match"`
	Signals []Signal `json:"signals"`
}

// Ear says what a player has heard so far.
type Ear struct {
	Token string `json:"token,omitempty"`
	Match string `json:"match"`
	// After is the last Briefing's Revision, and Heard the last Signal's Number, by sender.
	After int64            `json:"after,omitempty"`
	Heard map[string]int64 `json:"heard,omitempty"`
}

// Bulletin is news of a match. After one with an Error, the lobby closes a WatchMatch.
type Bulletin struct {
	Briefing *Briefing `json:"briefing,omitempty"`
	Signals  []Signal  `json:"signals,omitempty"`
	Error    *Error    `json:"error,omitempty"`
}

// Briefing is all that a player needs to join a match, or to host it.
type Briefing struct {
	// Revision is the Status's.
	Revision int64 `json:"revision"`
	// Place is the caller's latest, and Visit its present one, or zero.
	Place int   `json:"place"`
	Visit int64 `json:"visit"`
	Reign Reign `json:"reign"`
	// Order has no Key.
	Order     Order `json:"order"`
	RelayOnly bool  `json:"relay_only,omitempty"`
	Mesh      bool  `json:"mesh,omitempty"`
	// Servers are given only while the caller has a place, and the match is not Over.
	Servers []ICEServer `json:"servers,omitempty"`
	// Exposed says that the lobby listens beyond loopback, so that other players may be on other machines.
	Exposed bool `json:"exposed,omitempty"`
	// Notice says why it is Over, if not by its natural end.
	Over   bool   `json:"over,omitempty"`
	Notice string `json:"notice,omitempty"`
}

// ICEServer is a STUN or TURN server, as WebRTC describes one.
type ICEServer struct {
	URLs       []string `json:"urls"`
	Username   string   `json:"username,omitempty"`
	Credential string   `json:"credential,omitempty"`
}
