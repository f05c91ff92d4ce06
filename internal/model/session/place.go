package session

import (
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// Place is one player's visit to a match that a lobby has placed. The same pass
// gives an equal Place.
type Place interface {
	Identity() sametick.Identity
	// Held is false once the place has been given up. It is asked on every tick.
	Held() bool
	// Take says that the player has a seat, and Vacate that they left it before the end.
	Take(p state.Player)
	Vacate()
}

// identify says who a client's people are, and what place they hold if the match has places.
func (h *Host) identify(from transport.Peer, hello model.Hello) ([]sametick.Identity, Place, *model.Goodbye) {
	if h.Config.Usher == nil {
		return hello.People(), nil, nil
	}
	if hello.Seats() != 1 {
		return nil, nil, model.Because(model.ErrRefused, "a pass seats one player, and no companions or spectators")
	}
	place, err := h.Config.Usher(from, hello.Pass)
	if err != nil {
		return nil, nil, model.Because(model.ErrRefused, "%v", err)
	}
	return []sametick.Identity{place.Identity()}, place, nil
}

// holds reports that the guest plays in a place, which may be nil.
func (g *Guest) holds(place Place) bool { return place != nil && g.place == place && g.Playing() }

// succeed gives a newcomer the seat of the guest who plays in the same place, if
// there is one. Neither Step nor a hook hears of it.
func (g *Guest) succeed() bool {
	h := g.host
	i := slices.IndexFunc(h.seated, func(other *Guest) bool { return other.holds(g.place) })
	if i < 0 {
		return false
	}
	old := h.seated[i]
	old.Dismiss(sametick.Replaced, &model.Goodbye{Reason: model.ErrReplaced})
	g.Seats, g.admission, g.seated, old.seated, h.seated[i] = old.Seats, old.admission, true, false, g
	g.received, g.passed, g.awayFor, g.will.held = old.received, old.passed, old.awayFor, old.will.held
	if j := slices.Index(h.heirs, old); j >= 0 && g.hello.Return != nil {
		h.heirs[j], g.will.proved = g, old.will.proved // it still has what it held
	}
	seat, _ := h.seatIndex(g.Player())
	h.seats[seat].guest = g
	h.Counts.Resumes++
	h.Config.Log.Info("player reconnected", "player", g.Player())
	g.sendTerms()
	g.Visitor.Succeed(old.Visitor)
	return true
}

// loss is the goodbye for a Place that is no longer Held. One that a ban can take says so with a method Banned.
func loss(place Place) *model.Goodbye {
	if p, ok := place.(interface{ Banned() bool }); ok && p.Banned() {
		return model.Because(model.ErrBanned, "the lobby keeps this account out of the game")
	}
	return model.Because(model.ErrKicked, "the player's place has been given up")
}
