package client

import (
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
	// ErrRefused carries the text of the Admit hook's error.
	ErrRefused = model.ErrRefused
)

// Errors of Join and Session.Update.
var (
	// ErrEnded says that Step ended the match. See Session.Results.
	ErrEnded = model.ErrEnded
	// ErrKicked carries the text given to Tick.Kick.
	ErrKicked = model.ErrKicked
	// ErrReplaced says that the same account joined again.
	ErrReplaced = model.ErrReplaced
	// ErrTimedOut says that nothing came from the server for 10 s.
	ErrTimedOut = transport.ErrTimedOut
	// ErrClosed says that the server stopped or hung up, or that Close was called.
	ErrClosed = transport.ErrClosed
	// ErrProtocol says that one side sent what the other cannot accept.
	ErrProtocol = model.ErrProtocol
)

// ErrRateLimited is the error of a command that comes too fast. The session goes on.
var ErrRateLimited = model.ErrRateLimited
