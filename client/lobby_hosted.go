package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick/client/internal/seam"
)

// joinHosted joins a match that players host, perhaps as the host.
func (l *Lobby[S, I]) joinHosted(ctx context.Context, status LobbyStatus, opts Options) (*Session[S, I], error) {
	if l.attend == nil {
		return nil, fmt.Errorf("%w: players host this match; open the lobby with hosting.OpenLobby", errors.ErrUnsupported)
	}
	s, cfg, err := newSession(ctx, l.game, opts)
	if err != nil {
		return nil, err
	}
	own := &replicas{carrier: newCarrier(), urls: l.replicas.urls, token: l.replicas.token}
	own.current.Store(l.replicas.current.Load())
	s.peer, err = l.attend(ctx, seam.Visit{
		Lobby: own, URLs: own.urls, Token: own.token, Account: status.Account, Match: status.Match.ID, RelayOnly: opts.RelayOnly, Hidden: tabIsHidden(),
		Client: cfg, Epoch: s.epoch, Lock: &s.mu, Link: &s.spec, Condition: s.condition, Wake: s.wake,
	})
	if err == nil {
		err = s.join(ctx, s.peer.Client(), opts.Progress)
	}
	if err != nil {
		return nil, fmt.Errorf("joining the match: %w", err)
	}
	return s, nil
}

// Ask implements seam.Lobby, as do Listen and Close.
func (r *replicas) Ask(ctx context.Context, limit time.Duration, route string, body []byte) ([]byte, error) {
	at := r.current.Load()
	answer, err := r.attempt(ctx, at, limit, route, "", body)
	if errors.Is(err, ErrUnavailable) && ctx.Err() == nil {
		r.passOver(at)
	}
	return answer, err
}

func (r *replicas) Listen(ctx context.Context, route string, greeting []byte, receive func([]byte) error) error {
	return r.carrier.listen(ctx, r.socketURL(r.current.Load(), route), greeting, receive)
}

func (r *replicas) Close() { r.carrier.close() }
