//go:build !js

package video

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/engine"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/server"
)

var errStreamed = errors.New("this match is streamed as video; open the server's address in a browser")

// Host is server.Host for a match that only g's players can join. It calls
// newScreen for each of them, on that player's own goroutine. Options.Sync must be zero or Video.
func Host[S, I any](g *Gateway, s *server.Server, game *sametick.Game[S, I],
	newScreen func(me sametick.Player, tickRate int) Screen[S, I], opts server.Options[S],
) (*server.Match, error) {
	switch {
	case opts.Sync != 0 && opts.Sync != sametick.Video:
		return nil, fmt.Errorf("video.Host streams a match, and its Sync is %v; leave that out, or use server.Host", opts.Sync)
	case newScreen == nil:
		return nil, errors.New("video.Host needs a function that makes each player's Screen")
	}
	if _, err := engine.Choose(game.Name, game.Models, sametick.Video); err != nil {
		return nil, err
	}
	inner, admit := *game, opts.Hooks.Admit
	inner.Models, opts.Sync = []sametick.Model{sametick.Snapshots}, sametick.Snapshots
	opts.Hooks.Admit = func(ctx context.Context, who sametick.Identity, credential string) (func(*S, sametick.Player), error) {
		switch n := min(len(credential), len(g.secret)); {
		case subtle.ConstantTimeCompare([]byte(credential[:n]), []byte(g.secret)) == 0:
			return nil, errStreamed
		case admit == nil:
			return nil, nil
		default:
			return admit(ctx, who, credential[n:])
		}
	}
	hosted, err := server.Host(s, &inner, opts)
	if err != nil {
		return nil, err
	}
	g.list(&room[S, I]{
		game: &inner, newScreen: newScreen, hosted: hosted, invite: localInvite(s, hosted),
		resumeWindow: cmp.Or(opts.ResumeWindow, session.DefaultResumeWindow), seats: map[string]*seat[S, I]{},
	}, hosted)
	return hosted, nil
}

// localInvite reaches a match from its own machine, whatever its public address.
func localInvite(s *server.Server, m *server.Match) string {
	addr := netip.MustParseAddrPort(s.Addr())
	if addr.Addr().IsUnspecified() {
		addr = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), addr.Port())
	}
	_, rest, _ := strings.Cut(m.Invite(), "/")
	return addr.String() + "/" + rest
}
