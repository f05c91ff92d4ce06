// Package seam lets package hosting give a client.Lobby player hosts, which a game
// that does not import it never links.
package seam

import (
	"context"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/transport"
)

// Lobby is a session's own way to the lobby, which outlasts the client.Lobby.
// Each call tries one replica, and if that fails the next call tries another.
type Lobby interface {
	Ask(ctx context.Context, limit time.Duration, route string, body []byte) ([]byte, error)
	// Listen follows a WebSocket to its end. receive must not block.
	Listen(ctx context.Context, route string, greeting []byte, receive func([]byte) error) error
	Close()
}

// Visit is a session that is about to join a match that players host.
type Visit struct {
	Lobby                 Lobby // which the Attend closes in the end
	URLs                  []string
	Token, Account, Match string
	RelayOnly, Hidden     bool
	Client                session.ClientConfig

	Epoch time.Time
	// Lock guards the Peer and its Client, Link, and Condition, which puts that Link in front of a real one.
	Lock      *sync.Mutex
	Link      *netsim.Spec
	Condition func(transport.Link) transport.Link
	// Wake gets a value, if it has room, when a packet has come.
	Wake chan<- struct{}
}

// Peer is a session's machine in such a match.
type Peer interface {
	Client() *session.Client
	// Stats gives the path to the host, its account, and whether that is here.
	Stats() (path, host string, hosting bool)
	// Relink applies a change of the Visit's Link to a host's guests.
	Relink(now time.Duration)
	// Leave starts to. Wait, which is called without the Lock, then gives the others a moment to hear of it.
	Leave()
	Wait()
}

// Attend returns once the match has a host.
type Attend func(ctx context.Context, v Visit) (Peer, error)

type key struct{}

// With gives player hosts to the Lobby that is opened under the context.
func With(ctx context.Context, attend Attend) context.Context {
	return context.WithValue(ctx, key{}, attend)
}

// Of is what With set, or nil.
func Of(ctx context.Context) Attend {
	attend, _ := ctx.Value(key{}).(Attend)
	return attend
}
