package model

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// Why a host refuses or ends a session. The client package documents them.
var (
	ErrWrongProtocol = errors.New("wrong Sametick protocol")
	ErrWrongGame     = errors.New("wrong game")
	ErrWrongVersion  = errors.New("wrong game version")
	ErrWrongSchema   = errors.New("wrong schema")
	ErrRefused       = errors.New("the server refused the player")
	ErrKicked        = errors.New("kicked from the match")
	ErrBanned        = errors.New("the account is banned")
	ErrReplaced      = errors.New("the same account joined from elsewhere")
	ErrEnded         = errors.New("the match has ended")
	ErrTooSlow       = errors.New("the link is too slow for the game")
	ErrDraining      = errors.New("the server is shutting down, and takes no new players")
	ErrDesynced      = errors.New("the State here differs from the host's")
	ErrSuspended     = errors.New("the player was away for too long")
	ErrProtocol      = errors.New("protocol violation")
)

// ErrRateLimited refuses a command or a message, and leaves the session as it was.
var ErrRateLimited = errors.New("too much was sent too fast")

// ErrMigrating refuses a message while a session is between hosts.
var ErrMigrating = errors.New("the match is moving to another host")

// reasons is indexed by the code on the wire, so it only ever grows at its end.
var reasons = [...]error{
	ErrWrongProtocol, ErrWrongGame, ErrWrongVersion, ErrWrongSchema, transport.ErrFull, ErrRefused,
	ErrKicked, ErrReplaced, ErrEnded, ErrProtocol, transport.ErrClosed, ErrTooSlow, ErrDraining, transport.ErrTimedOut, ErrDesynced, ErrSuspended,
	ErrBanned,
}

// maxDetail is the most bytes of a goodbye's text; the rest is cut off.
const maxDetail = 400

// Goodbye is a host's last message, and the error that the client makes of it.
type Goodbye struct {
	Reason  error // one of reasons
	Detail  string
	Results []state.Result
}

// Because makes a Goodbye.
func Because(reason error, format string, args ...any) *Goodbye {
	return &Goodbye{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

func (g *Goodbye) Error() string {
	if g.Detail == "" {
		return g.Reason.Error()
	}
	return g.Reason.Error() + ": " + g.Detail
}

func (g *Goodbye) Unwrap() error { return g.Reason }

// Write encodes g.
func (g *Goodbye) Write(w *wire.Writer) {
	w.Bits(uint64(slices.Index(reasons[:], g.Reason)), 8)
	w.String(Clip(g.Detail, maxDetail))
	for _, r := range g.Results {
		w.Bool(true)
		w.Bits(uint64(r.Player), 32)
		w.Int(int64(r.Rank))
		w.Int(r.Score)
	}
	w.Bool(false)
}

// ReadGoodbye decodes a Goodbye, whose text it makes safe to print.
func ReadGoodbye(r *wire.Reader) *Goodbye {
	g := &Goodbye{Reason: transport.ErrClosed}
	if code := r.Bits(8); code < uint64(len(reasons)) {
		g.Reason = reasons[code]
	}
	g.Detail = Printable(r.String(maxDetail), utf8.RuneError)
	for r.Bool() {
		g.Results = append(g.Results, state.Result{Player: state.Player(r.Bits(32)), Rank: int(r.Int()), Score: r.Int()})
	}
	return g
}
