package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/lobby/api"
)

const (
	// maxCases is the most that Lobby.Cases lists.
	maxCases = 1000
	// replayPiece is how much of a replay one request asks for, within attemptTimeout.
	replayPiece = 256 << 10
)

// Verdict is a reviewer's vote, or what the votes came to. It is empty until there is one.
type Verdict string

// The verdicts.
const (
	Guilty   Verdict = "guilty"
	Innocent Verdict = "innocent"
)

// Case is one suspect in one flagged match. Its texts are others' words: show them as plain text.
type Case struct {
	ID, Match string
	// Version is the game's in that match, and Mode is as in a Match.
	Version, Mode string
	// Account and Name are the suspect's. Player is their number in the replay when first flagged.
	Account, Name string
	Player        sametick.Player
	// Expires is when the lobby deletes the case and its replay.
	Opened, Expires time.Time
	// Kinds are those of its violations, each once.
	Kinds []string
	// Violations are the first 100. Lobby.Cases leaves them out, and so does a match that is not over.
	Violations []sametick.Violation
	// ReplayBytes is zero unless there is a replay to fetch. ReplayNotice says why
	// there is none, or why it stops short.
	ReplayBytes  int64
	ReplayNotice string

	// Quorum is how many votes close the case, and Vote is this player's own.
	Quorum  int
	Vote    Verdict
	Verdict Verdict
}

// CaseFilter narrows Lobby.Cases. The zero value is the open cases on which the player has not voted.
type CaseFilter struct {
	// All adds those that are closed, or that have the player's vote.
	All bool

	_ [0]func() // no ==, so that a field of any type can be added
}

// Cases lists the oldest 1,000 of the game's cases. Like the other calls for reviewers, it
// returns ErrForbidden unless an operator has made the player one. docs/fair-play.md is the guide.
func (l *Lobby[S, I]) Cases(ctx context.Context, f CaseFilter) ([]Case, error) {
	query := url.Values{"game": {l.build.Game}}
	if f.All {
		query.Set("all", "true")
	}
	var cases []Case
	for {
		page, err := ask[api.Cases](ctx, l.replicas, withQuery(api.ListCases, query), nil)
		if err != nil {
			return nil, err
		}
		if cases = append(cases, convert(page.Cases, caseOf)...); page.Next == "" || len(page.Cases) == 0 || len(cases) >= maxCases {
			return cases[:min(len(cases), maxCases)], nil
		}
		query.Set("after", page.Next)
	}
}

// Case returns one, with its Violations.
func (l *Lobby[S, I]) Case(ctx context.Context, id string) (Case, error) {
	c, err := ask[api.Case](ctx, l.replicas, withQuery(api.GetCase, url.Values{"id": {id}}), nil)
	return caseOf(c), err
}

// Vote casts the player's only vote on a case, and returns the case as it then is. It
// returns ErrBusy as long as FetchReplay does, and ErrTaken once the case is closed or the
// player has voted the other way.
func (l *Lobby[S, I]) Vote(ctx context.Context, id string, vote Verdict) (Case, error) {
	c, err := ask[api.Case](ctx, l.replicas, api.CastVote, encode(api.Vote{Case: id, Vote: string(vote)}))
	return caseOf(c), err
}

// FetchReplay writes a case's replay to out, for OpenReplay. It returns ErrBusy if the
// lobby does not have it yet, ErrNotFound if it never will, and ErrDamaged if what
// came is not what the server sent. After any error, discard what was written.
func (l *Lobby[S, I]) FetchReplay(ctx context.Context, id string, out io.Writer) error {
	return l.replicas.fetchReplay(ctx, id, out)
}

func (r *replicas) fetchReplay(ctx context.Context, id string, out io.Writer) error {
	query := url.Values{"id": {id}}
	c, err := ask[api.Case](ctx, r, withQuery(api.GetCase, query), nil)
	switch {
	case err != nil:
		return err
	case c.Replay.State == api.ReplayMissing:
		return &LobbyError{Message: replayNotice(c.Replay), kind: ErrNotFound}
	case c.Replay.State != api.ReplayReady:
		return &LobbyError{Message: replayNotice(c.Replay), kind: ErrBusy}
	}
	sum := sha256.New()
	for at := int64(0); at < c.Replay.Bytes; at += replayPiece {
		size := min(replayPiece, c.Replay.Bytes-at)
		piece, err := r.patiently(ctx, withQuery(api.GetReplay, query), fmt.Sprintf("bytes=%d-%d", at, at+size-1))
		if err != nil {
			return err
		}
		if int64(len(piece)) != size {
			return fmt.Errorf("%w: %d bytes of the replay came in place of %d; check that any proxy passes Range on", ErrProtocol, len(piece), size)
		}
		if _, err := io.MultiWriter(sum, out).Write(piece); err != nil {
			return err
		}
	}
	if hex.EncodeToString(sum.Sum(nil)) != c.Replay.SHA256 {
		return fmt.Errorf("%w: it does not have the SHA-256 that its server gave", ErrDamaged)
	}
	return nil
}

// patiently waits out the rate limit, which a long download is bound to meet.
func (r *replicas) patiently(ctx context.Context, route, span string) ([]byte, error) {
	const tries = 8
	for tried := 1; ; tried++ {
		piece, err := r.sendFor(ctx, route, span, nil)
		if !errors.Is(err, ErrRateLimited) || tried == tries {
			return piece, err
		}
		if !retry.Pause(ctx, tried) {
			return nil, context.Cause(ctx)
		}
	}
}

func caseOf(c api.Case) Case {
	return Case{
		ID: c.ID, Match: c.Match, Version: c.Build.Version, Mode: c.Mode, Account: c.Account, Name: c.Name, Player: sametick.Player(c.Player),
		Opened: timeOf(c.Opened), Expires: timeOf(c.Expires), Kinds: c.Kinds, ReplayBytes: c.Replay.Bytes, ReplayNotice: replayNotice(c.Replay),
		Quorum: c.Quorum, Vote: Verdict(c.Vote), Verdict: Verdict(c.Verdict),
		Violations: convert(c.Violations, func(v api.Violation) sametick.Violation {
			ban := sametick.Forever
			if v.Ban < api.Endless {
				ban = time.Duration(v.Ban) * time.Millisecond
			}
			return sametick.Violation{
				Player: sametick.Player(v.Player), Who: sametick.Identity{Account: c.Account, Name: c.Name}, Tick: v.Tick,
				Kind: v.Kind, Evidence: v.Evidence, Count: v.Count, Sanction: sametick.Sanction{Review: v.Review, Kick: v.Kick, Ban: ban},
			}
		}),
	}
}

func replayNotice(r api.Replay) string {
	switch r.State {
	case api.ReplayPlaying:
		return "the match is not over"
	case api.ReplayAwaited:
		return "the server has yet to send the replay"
	case api.ReplayMissing:
		return "there is no replay: " + r.Notice
	}
	return r.Notice
}
