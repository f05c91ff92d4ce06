package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// resultLag is how long after a match's end the lobby may still show it.
	resultLag = 5 * time.Second
	// parting is how long QuickMatch gives a request once its context has ended.
	parting = 2 * time.Second
)

// QuickMatch queues the player's party, waits for a match and joins it. It
// returns ErrNoMatch, with the Notice, if the ticket goes without one, or ErrBanned if a ban takes it.
//
// If ctx ends first, it takes the ticket back, which may take 4 s more. A seat
// that the player has got by then stays theirs, since to leave is to lose: after
// any error, if Status has a Match, call Join or LeaveMatch.
func (l *Lobby[S, I]) QuickMatch(ctx context.Context, queue string, opts Options) (*Session[S, I], error) {
	ticket, err := l.ticket(ctx, queue)
	if err != nil {
		return nil, err
	}
	if err = l.watch.enqueue(ctx, ticket); err == nil {
		var s *Session[S, I]
		if s, err = l.join(ctx, opts, func(s LobbyStatus) bool { return s.Ticket != nil }); err == nil {
			return s, nil
		}
	}
	if ctx.Err() != nil || errors.Is(err, ErrUnavailable) {
		late, cancel := context.WithTimeout(context.WithoutCancel(ctx), parting)
		defer cancel()
		if stuck := l.Dequeue(late); stuck != nil {
			return nil, fmt.Errorf("%w; the ticket may still be in the queue: %s", cmp.Or(context.Cause(ctx), err), stuck.Error())
		}
	}
	return nil, cmp.Or(context.Cause(ctx), err)
}

// enqueue returns nil once the player has a ticket or a new match.
func (w *watch) enqueue(ctx context.Context, ticket []byte) error {
	// A request that was cut short might still arrive after the one that undoes it.
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(parting, cancel) })()

	before, _ := w.read()
	err := w.change(patient, api.Enqueue, ticket)
	if !errors.Is(err, ErrBusy) || w.change(ctx, api.GetStatus, nil) != nil {
		return err
	}
	switch now, _ := w.read(); {
	case now.Match != nil && (before.Match == nil || before.Match.ID != now.Match.ID):
		return nil // an attempt whose answer was lost has been matched already
	case before.Match != nil && w.outlast(ctx, before.Match.ID):
		return w.change(patient, api.Enqueue, ticket)
	}
	return err
}

// outlast reports whether a match that may just have ended leaves the Status.
func (w *watch) outlast(ctx context.Context, match string) bool {
	ctx, cancel := context.WithTimeout(ctx, resultLag)
	defer cancel()
	_, err := w.until(ctx, func(s LobbyStatus) bool { return s.Match == nil || s.Match.ID != match })
	return err == nil
}

// Join joins the player's match, which is also the way back into it after a
// crash or a reload, though not after Session.Close. It waits for one as long as they
// are in a queue, a room or a party, and returns ErrNoMatch,
// with the Notice, if they are not or if their ticket or their room's match falls through.
// For a player who is banned, that is ErrBanned.
//
// The player's name and account are the lobby's. Otherwise opts, and the errors
// from the server, are those of the function Join.
func (l *Lobby[S, I]) Join(ctx context.Context, opts Options) (*Session[S, I], error) {
	before := l.Status().Notice
	return l.join(ctx, opts, func(s LobbyStatus) bool {
		// Getting ready or queueing clears the Notice, so a new one says why that came to nothing.
		return s.Ticket != nil || s.Room != nil && s.Notice == "" || s.Room == nil && s.Party != nil && (s.Notice == "" || s.Notice == before)
	})
}

func (l *Lobby[S, I]) join(ctx context.Context, opts Options, hopeful func(LobbyStatus) bool) (*Session[S, I], error) {
	for {
		status, err := l.watch.until(ctx, func(s LobbyStatus) bool {
			return s.Match != nil && s.Match.Started || s.Match == nil && !hopeful(s)
		})
		if err != nil {
			return nil, err
		}
		m := status.Match
		if m == nil {
			for _, ban := range status.Bans {
				if ban.Game == "" || ban.Game == l.build.Game {
					return nil, &LobbyError{Message: "this account is banned: " + ban.Reason, Ban: &ban, kind: ErrBanned}
				}
			}
			return nil, fmt.Errorf("%w: %s", ErrNoMatch, cmp.Or(status.Notice, "the player is not waiting for one"))
		}
		opts.Name, opts.Pass = status.Name, m.pass
		var s *Session[S, I]
		if m.Hosted {
			s, err = l.joinHosted(ctx, status, opts)
		} else {
			s, err = Join(ctx, l.game, m.invite, opts)
		}
		if over := errors.Is(err, ErrEnded) || errors.Is(err, ErrNoMatch) || errors.Is(err, ErrKicked); !over || !l.watch.outlast(ctx, m.ID) {
			return s, err
		}
	}
}

// LeaveMatch gives up the player's seat for good, which counts as a loss while the match runs.
func (l *Lobby[S, I]) LeaveMatch(ctx context.Context) error {
	return l.watch.change(ctx, api.LeaveMatch, nil)
}
