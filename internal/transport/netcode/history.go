package netcode

import (
	"net/netip"
	"slices"
	"time"
)

type tokenState uint8

const (
	tokenPending  tokenState = iota // its first address may go on with the handshake
	tokenDenied                     // its first address may hear the refusal again
	tokenConsumed                   // admits nothing ever again
)

// tokenUse is what the server remembers of a token that was presented to it.
type tokenUse struct {
	tag       [tagSize]byte
	expires   uint64
	state     tokenState
	clientID  uint64
	session   *session // nil once consumed
	requested time.Duration
}

// history keeps every token until it expires, so that no amount of traffic can
// make a spent one look new.
type history struct {
	line       *line // on which each handshake holds its address
	limit      int
	uses       []*tokenUse
	byTag      map[[tagSize]byte]*tokenUse
	handshakes map[netip.AddrPort]*tokenUse // the uses not yet consumed
	sweptAt    uint64
}

func newHistory(limit int) history {
	return history{
		limit:      limit,
		byTag:      map[[tagSize]byte]*tokenUse{},
		handshakes: map[netip.AddrPort]*tokenUse{},
	}
}

func (h *history) full() bool { return len(h.uses) >= h.limit }

// add records a new token. It supersedes its address's earlier handshake, which
// a straggling request then cannot bring back.
func (h *history) add(use *tokenUse) {
	if earlier := h.handshakes[use.session.remote]; earlier != nil {
		h.consume(earlier)
	}
	h.uses = append(h.uses, use)
	h.byTag[use.tag] = use
	h.handshakes[use.session.remote] = use
}

func (h *history) consume(use *tokenUse) {
	if use.state != tokenConsumed {
		delete(h.handshakes, use.session.remote)
		h.line.release(use.session.remote)
		use.state, use.session = tokenConsumed, nil
	}
}

// sweep forgets the tokens that have expired by the given Unix second.
func (h *history) sweep(second uint64) {
	if second <= h.sweptAt {
		return
	}
	h.sweptAt = second
	h.uses = slices.DeleteFunc(h.uses, func(use *tokenUse) bool {
		if use.expires > second {
			return false
		}
		h.consume(use)
		delete(h.byTag, use.tag)
		return true
	})
}

// expired goes by the latest sweep, so a forgotten token stays expired even if
// the caller's clock slips back.
func (h *history) expired(expires uint64) bool { return expires <= h.sweptAt }
