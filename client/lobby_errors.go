package client

import (
	"errors"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

// Errors of a Lobby, to test with errors.Is. It also returns ErrFull for a room,
// a team or a party, ErrBanned, ErrWrongVersion, ErrRateLimited, ErrTooLarge, ErrNoMatch,
// ErrProtocol and ErrClosed.
var (
	// ErrUnavailable says that no replica answered, though each was tried again.
	// The request may have taken effect, and is safe to repeat.
	ErrUnavailable = errors.New("the lobby is unavailable")
	// ErrUnauthorized says that the token or the password is wrong, or no longer good.
	ErrUnauthorized = errors.New("not logged in")
	// ErrForbidden says that only a leader, an owner or a reviewer may, or that the player was kicked.
	ErrForbidden = errors.New("forbidden")
	// ErrNotFound says that there is no such code, queue or case.
	ErrNotFound = errors.New("not found")
	// ErrTaken says that another account has the username, or that it is too late for that vote.
	ErrTaken = errors.New("already taken")
	// ErrBusy says that the player, or one of their party, is in a queue, a room
	// or a match that rules this out.
	ErrBusy = errors.New("busy elsewhere")
	// ErrInvalid says that a value, such as a name or a room's rules, is not allowed.
	ErrInvalid = errors.New("invalid request")
)

// LobbyError is a lobby's refusal. It matches the error of its kind.
type LobbyError struct {
	// Message gives the cause, in the lobby's words. Show it as plain text.
	Message string
	// RetryAfter comes with ErrRateLimited.
	RetryAfter time.Duration
	// Ban comes with ErrBanned, if it is the player's own.
	Ban *Ban

	kind error
}

// Error returns the Message.
func (e *LobbyError) Error() string { return e.Message }

// Unwrap returns the kind, which is nil if the lobby is newer and has more of them.
func (e *LobbyError) Unwrap() error { return e.kind }

func refusal(from api.Error) *LobbyError {
	e := &LobbyError{Message: from.Message, RetryAfter: time.Duration(from.RetryAfter) * time.Second}
	switch from.Code {
	case api.Malformed:
		e.kind = ErrInvalid
	case api.Unauthorized:
		e.kind = ErrUnauthorized
	case api.Forbidden:
		e.kind = ErrForbidden
	case api.Banned:
		if e.kind = ErrBanned; from.Ban != nil {
			e.Ban = new(banOf(*from.Ban))
		}
	case api.NotFound:
		e.kind = ErrNotFound
	case api.BadMethod:
		e.kind = ErrProtocol
	case api.Taken:
		e.kind = ErrTaken
	case api.Full:
		e.kind = ErrFull
	case api.Busy:
		e.kind = ErrBusy
	case api.WrongVersion:
		e.kind = ErrWrongVersion
	case api.TooLarge:
		e.kind = ErrTooLarge
	case api.RateLimited:
		e.kind = ErrRateLimited
	case api.Unavailable:
		e.kind = ErrUnavailable
	}
	return e
}
