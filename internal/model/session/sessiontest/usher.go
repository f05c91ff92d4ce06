// Package sessiontest has what the tests of every model need: a host's config, links, and a stand-in for the lobby.
package sessiontest

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// AnyPass has a host give each pass a place, whose account is the pass.
func AnyPass(cfg *session.HostConfig) {
	places := map[string]*place{}
	cfg.Usher = func(_ transport.Peer, pass string) (session.Place, error) {
		if places[pass] == nil {
			places[pass] = &place{account: pass}
		}
		return places[pass], nil
	}
}

type place struct {
	account string
	gone    bool
}

func (p *place) Identity() sametick.Identity { return sametick.Identity{Account: p.account, Team: 1} }
func (p *place) Held() bool                  { return !p.gone }
func (p *place) Take(state.Player)           {}
func (p *place) Vacate()                     { p.gone = true }
