package inputs

import (
	"crypto/hmac"
	"fmt"
	"io"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// pledge is what a host holds of one guest's commitments.
type pledge struct {
	guest *guest
	notary
	// seals are in order. The first opened have been revealed, and stay a while to hold proofs against.
	seals  []seal
	opened int
	// sealed and revealed are the last ticks that have been, and since the first after the last gap.
	sealed, revealed, since uint64

	terms []term // a ring
	// usable is that of the newest term, and benched the last tick for which the players have no say.
	usable, benched uint64
	// parting is the tick of a leaver's last commands, or zero.
	parting uint64

	reveal reveal         // scratch
	inputs []state.Record // scratch
}

func newPledge(g *guest) *pledge {
	h := g.host
	return &pledge{
		guest: g, notary: notary{match: h.nonce, player: g.Player()},
		terms: make([]term, h.timing.lead()+1), inputs: newInputs(h.script.plan, len(g.voice.tracks)),
	}
}

// welcome makes the guest's key, and writes what its sealer starts from.
func (p *pledge) welcome(w *wire.Writer) error {
	var key token
	_, err := io.ReadFull(p.guest.host.Config.Random, key[:])
	p.setKey(key)
	wire.Raw(w, p.match[:])
	wire.Raw(w, key[:])
	return err
}

// entry implements entries, for all on the guest's tape but reports and rests.
func (p *pledge) entry(kind uint64, r *wire.Reader) {
	v, t := p.guest.voice, p.guest.host.timing
	var s seal
	switch {
	case kind == entrySeal && len(v.tracks) > 0:
		if s.read(r, &v.stamp, t); s.first <= p.sealed || s.last > v.latest+1 || len(p.seals)-p.opened > int(4*t.lead()) {
			r.Fail()
		}
		if !r.OK() {
			return
		}
		if s.first > p.sealed+1 {
			p.since = s.first
		}
		p.seals, p.sealed = append(p.seals, s), s.last
	case kind == entryReveal && p.opened < len(p.seals):
		if p.reveal.readMoves(r); r.OK() && !p.open() {
			r.Fail()
		}
	case kind == entryProof:
		var tag token
		accused := state.Player(r.Within(r.Uint(), 1<<31-1))
		s.read(r, &v.stamp, t)
		if r.Raw(tag[:]); r.OK() {
			p.guest.host.try(accused, &s, tag, p.player)
		}
	default:
		r.Fail()
	}
}

// open takes the scratch reveal for the oldest seal, and reports whether it was sound.
func (p *pledge) open() bool {
	g, v := p.guest, &p.reveal
	if v.seal = p.seals[p.opened]; p.digest(v) != v.digest {
		g.Expel(sametick.ViolationEquivocation, fmt.Errorf("what it revealed for ticks %d to %d is not what it had committed to", v.first, v.last))
		return false
	}
	if !v.unpack(g.voice.tracks, p.inputs) {
		return false
	}
	p.opened, p.revealed = p.opened+1, v.last
	if old := p.opened - int(g.host.timing.lead()); old > p.opened/2 {
		p.seals, p.opened = slices.Delete(p.seals, 0, old), p.opened-old
	}
	return true
}

// try removes a player who has vouched to a peer for another seal than the host
// holds. Without their tag it is one word against another, and nothing is done.
func (h *Host) try(accused state.Player, told *seal, tag token, accuser state.Player) {
	i := slices.IndexFunc(h.guests, func(g *guest) bool { return g.Player() == accused })
	if i < 0 || h.guests[i].pledge.mac == nil {
		return
	}
	p := h.guests[i].pledge
	own := p.tag(told)
	if s := findSeal(p.seals, told.last); s != nil && *s != *told && hmac.Equal(own[:], tag[:]) {
		p.guest.Expel(sametick.ViolationEquivocation,
			fmt.Errorf("it told player %d other inputs for ticks %d to %d than it had committed to", accuser, told.first, told.last))
	}
}
