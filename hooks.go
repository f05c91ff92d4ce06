package sametick

import "context"

// Hooks are a host's way to the outside world, which Step must not touch. Each
// may be nil. One match's run one at a time between ticks, so a slow one delays the
// match, except for those said to run off the tick. What they write to the
// State reaches every player, and they must not keep the pointer.
type Hooks[S any] struct {
	// Start runs after Game.Setup, before anyone joins. An error stops the host.
	Start func(s *S) error

	// Admit decides whether to seat a player, who sent the credential. It runs
	// off the tick, perhaps for several players at once, and may block until
	// ctx ends. The player is shown the text of an error. The function that it
	// returns, if any, runs right after the Step in which the player joins.
	//
	// Unless the match ends first, Leave follows every Admit that succeeds. Both
	// run for each player of a session, and for a spectator, who is player zero.
	Admit func(ctx context.Context, who Identity, credential string) (seated func(s *S, p Player), err error)

	// Leave runs just before the Step that learns of it, or when the match
	// ends. The function that it returns, if any, runs off the tick, and
	// finishes before the same account's next Admit starts. Its error is logged and
	// kept for Match.Wait, and the match goes on, so it may try again until ctx ends, after 30 s.
	//
	// At the end of a match no Step follows, so a game that saves its State in Stop
	// removes a leaver's rows here.
	Leave func(s *S, p Player, who Identity, why LeaveReason) (save func(ctx context.Context) error)

	// Message sees every message that a player sends, and says whether one that
	// is for other players may go on to them. Its Data lasts until the hook
	// returns. send sends the host's own, as Match.Send does. Without this hook
	// the match carries no messages, so that it need hold no memory for them.
	Message func(s *S, m Message, send func(Message) error) (pass bool)

	// AfterTick runs after each Step, and sees that tick's events and commands.
	AfterTick func(s *S, tick uint64)

	// Desync runs when a client's State has been found to differ from the
	// host's, under an input model.
	Desync func(d Desync[S])

	// Violation is the match's policy: it hears of each sign of cheating, and says
	// what to do. Without it, the Violation's own Sanction is carried out.
	Violation func(v Violation) Sanction

	// Stop runs last, once all that runs off the tick has finished.
	// The results are those given to Tick.End, if it was called, and may be kept.
	// An error is logged and kept for Match.Wait.
	Stop func(s *S, results []Result) error
}
