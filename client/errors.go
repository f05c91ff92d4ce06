package client

import (
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

// Errors of Join, to test with errors.Is. Their text goes on to say what differs.
var (
	// ErrWrongGame, ErrWrongVersion and ErrWrongSchema say that the server's
	// Game has another Name, another Version, or other fields or tags.
	ErrWrongGame    = model.ErrWrongGame
	ErrWrongVersion = model.ErrWrongVersion
	ErrWrongSchema  = model.ErrWrongSchema
	// ErrWrongProtocol says that the server's Sametick cannot talk to this one.
	ErrWrongProtocol = model.ErrWrongProtocol
	// ErrWrongServer says that whoever answered lacks the invite's fingerprint.
	ErrWrongServer = transport.ErrFingerprint
	// ErrFull says that every seat is taken.
	ErrFull = transport.ErrFull
	// ErrNoMatch says that the server has no match of the invite's name.
	ErrNoMatch = transport.ErrNoMatch
	// ErrDraining says that the server is letting its matches finish before it stops.
	ErrDraining = model.ErrDraining
	// ErrRefused carries the text of the Admit hook's error.
	ErrRefused = model.ErrRefused
)

// Errors of Join and Session.Update.
var (
	// ErrEnded says that Step ended the match. See Session.Results.
	ErrEnded = model.ErrEnded
	// ErrKicked carries the text given to Tick.Kick, or the kind of a Violation.
	ErrKicked = model.ErrKicked
	// ErrBanned says that a host or a lobby keeps this account out.
	ErrBanned = model.ErrBanned
	// ErrReplaced says that the same account joined again.
	ErrReplaced = model.ErrReplaced
	// ErrTimedOut says that the server did not answer: for 10 s while joining, or
	// later for its resume window, which is 30 s by default.
	ErrTimedOut = transport.ErrTimedOut
	// ErrTooSlow says that more reliable data piled up for this player than a
	// link, or a game that does not call Update, could take.
	ErrTooSlow = model.ErrTooSlow
	// ErrDesynced says that the State here differed from the host's, under
	// Turns.DropDesynced. See Session.Desync.
	ErrDesynced = model.ErrDesynced
	// ErrSuspended says that the player was away for longer than Game.Suspension allows.
	ErrSuspended = model.ErrSuspended
	// ErrClosed says that the server stopped or hung up, or that Close was called.
	ErrClosed = transport.ErrClosed
	// ErrProtocol says that one side sent what the other cannot accept.
	ErrProtocol = model.ErrProtocol
)

// Errors of sending a command or a message, and of a message's notice. The session goes on.
var (
	// ErrRateLimited says that too much was sent too fast.
	ErrRateLimited = model.ErrRateLimited
	// ErrTooLarge says that a message is past its size limit.
	ErrTooLarge = conn.ErrTooLarge
	// ErrOverloaded says that too much already waits for the sender's link, or
	// in a notice for the recipient's. See Stats.Queued.
	ErrOverloaded = conn.ErrOverloaded
	// ErrMigrating says that the match is between two hosts. Try again in a moment.
	ErrMigrating = model.ErrMigrating
	// ErrNoMessages says that the host has no Message hook.
	ErrNoMessages = model.ErrNoMessages
	// ErrNotPassed says that the Message hook returned false.
	ErrNotPassed = model.ErrNotPassed
	// ErrNoSuchPlayer says that the recipient is not in the match.
	ErrNoSuchPlayer = model.ErrNoSuchPlayer
)
