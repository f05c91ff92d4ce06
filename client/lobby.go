package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client/internal/seam"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/model"
)

// LobbyOptions say where a lobby is, and who the player is. Set at most one of
// Token, Username and Backend. With none, the player is a new guest.
type LobbyOptions struct {
	// URLs are the replicas of one lobby, such as https://lobby.example. The first
	// is used until it fails, and then the next.
	URLs []string

	// Name is a new guest's.
	Name string
	// Token is Lobby.Token from an earlier visit.
	Token string
	// Username and Password are those given to Lobby.SetPassword.
	Username, Password string
	// Backend is a token that the game's own backend has signed.
	Backend string
	// Device is Lobby.Device from an earlier visit. With it, others' wrong
	// guesses at the password cannot keep this player out.
	Device string
}

// Lobby is one player's visit to a lobby, for one game. Its methods are safe for
// concurrent use. Those that take a context block, so in a browser call them
// from a goroutine and not from a callback. When one that changes something
// returns nil, Status has the change.
type Lobby[S, I any] struct {
	game     *sametick.Game[S, I]
	build    api.Build
	device   string
	replicas *replicas
	watch    *watch
	attend   seam.Attend // nil without player hosts
}

// OpenLobby logs in, and keeps the player's Status up to date until Close. ctx
// bounds only the logging in. docs/lobby-client.md is the guide. For matches that
// players host, use hosting.OpenLobby instead.
func OpenLobby[S, I any](ctx context.Context, game *sametick.Game[S, I], opts LobbyOptions) (*Lobby[S, I], error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	r, err := newReplicas(opts.URLs)
	if err != nil {
		return nil, err
	}
	visit, err := logIn(ctx, r, opts)
	if err != nil {
		r.close()
		return nil, fmt.Errorf("logging in to the lobby: %w", err)
	}
	r.token = visit.Token
	return &Lobby[S, I]{
		game: game, device: cmp.Or(visit.Device, opts.Device), replicas: r, watch: startWatch(r, visit.Status), attend: seam.Of(ctx),
		build: api.Build{Game: rules.Name, Version: rules.Version, Schema: fmt.Sprintf("%016x", rules.Plan.Schema)},
	}, nil
}

func logIn(ctx context.Context, r *replicas, opts LobbyOptions) (visit api.Session, err error) {
	saved, password, backend := opts.Token != "", opts.Username+opts.Password != "", opts.Backend != ""
	switch {
	case saved && (password || backend) || password && backend:
		return visit, fmt.Errorf("%w: give only one of a Token, a Username with its Password, and a Backend token", ErrInvalid)
	case saved && !isToken(opts.Token):
		return visit, fmt.Errorf("%w: the saved token is damaged", ErrUnauthorized)
	case saved:
		r.token, visit.Token = opts.Token, opts.Token
		visit.Status, err = ask[api.Status](ctx, r, api.GetStatus, nil)
	case password || backend:
		login := api.Login{Username: opts.Username, Password: opts.Password, Device: opts.Device, Backend: opts.Backend}
		visit, err = ask[api.Session](ctx, r, api.LogIn, encode(login))
	default:
		visit, err = ask[api.Session](ctx, r, api.CreateGuest, encode(api.Profile{Name: opts.Name}))
	}
	if err == nil && (!isToken(visit.Token) || visit.Status.Account == "") {
		err = fmt.Errorf("%w: the answer names no account; check that the URL is a lobby's", ErrProtocol)
	}
	return visit, err
}

// Token is the secret that LobbyOptions.Token takes. It is a guest's only way
// back to their account.
func (l *Lobby[S, I]) Token() string { return l.replicas.token }

// Device is for LobbyOptions.Device. It outlasts the Token, so keep it after LogOut too.
func (l *Lobby[S, I]) Device() string { return l.device }

// Status is the newest that is known. It neither blocks nor allocates, so a
// frame loop may call it. Do not change what it points to.
func (l *Lobby[S, I]) Status() LobbyStatus {
	status, _ := l.watch.read()
	return status
}

// Wait returns the Status once its Revision is above after. It waits through
// outages, and fails only when ctx ends or Err is final.
func (l *Lobby[S, I]) Wait(ctx context.Context, after int64) (LobbyStatus, error) {
	return l.watch.until(ctx, func(s LobbyStatus) bool { return s.Revision > after })
}

// Err is nil while Status is live, and ErrUnavailable while the Lobby reconnects.
// ErrUnauthorized, once the Token is no longer good, and ErrClosed are final.
func (l *Lobby[S, I]) Err() error { return l.watch.err() }

// Rename changes the player's name, which has up to 32 bytes and need not be unique.
func (l *Lobby[S, I]) Rename(ctx context.Context, name string) error {
	return l.watch.change(ctx, api.Rename, encode(api.Profile{Name: name}))
}

// SetPassword gives the account a username and a password, with current empty.
// To change them takes the current password, and ends the account's other visits.
func (l *Lobby[S, I]) SetPassword(ctx context.Context, username, password, current string) error {
	return l.watch.change(ctx, api.SetPassword, encode(api.Password{Username: username, Password: password, Current: current}))
}

// LogOut makes the Token worthless, and closes the Lobby if that worked.
func (l *Lobby[S, I]) LogOut(ctx context.Context) error {
	if _, err := l.replicas.send(ctx, api.LogOut, nil); err != nil && !errors.Is(err, ErrUnauthorized) {
		return err
	}
	l.Close()
	return nil
}

// Close hangs up without blocking, and makes the calls in progress return
// ErrClosed. It leaves no party, room, queue or match, and a Session plays on,
// with a connection of its own to the lobby if players host it.
func (l *Lobby[S, I]) Close() { l.replicas.close() }
