package inputs

import (
	"errors"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// witness hears a peer's reveals. It believes only those that match the seals
// which the host has passed on, so no peer can be told another story.
type witness struct {
	playback
	peer *peer
	notary
	stamp   stamp
	waiting reveals // for the host's word
	size    int     // of their moves
	tracks  []*track
	inputs  []state.Record // scratch
}

func newWitness(p *peer, r *wire.Reader) *witness {
	c := p.client
	w := &witness{peer: p, notary: notary{match: c.giver.sealer.match, player: p.players[0]}, inputs: newInputs(c.script.plan, len(p.players))}
	w.playback.begin(place{position: r.Wide()})
	w.stamp = stamp(r.Wide())
	for _, player := range p.players {
		c.heard[player] = newTrack(c.script.plan)
		w.tracks = append(w.tracks, c.heard[player])
	}
	return w
}

// entry implements entries.
func (w *witness) entry(kind uint64, r *wire.Reader) {
	t := w.peer.client.timing
	if kind != entryReveal || len(w.waiting) > int(2*t.lead()) || w.size > maxScript/MaxPlayers {
		r.Fail()
		return
	}
	v := w.waiting.push()
	v.readRun(r, &w.stamp, t)
	v.readMoves(r)
	r.Raw(v.tag[:])
	w.size += len(v.moves)
}

var errTwoFaced = errors.New("a peer revealed what it had not committed to")

// check takes the reveals whose seals have come. It hands the host the proof of one that is false.
func (w *witness) check() error {
	c := w.peer.client
	part := c.script.playing(w.player)
	for ; part != nil && len(w.waiting) > 0 && w.waiting[0].last <= c.script.locked; w.waiting.pop() {
		v, known := &w.waiting[0], max(w.tracks[0].newest, part.told.newest)
		if s := findSeal(part.seals, v.last); s != nil && v.first > w.tracks[0].newest {
			if v.digest = w.digest(v); v.seal != *s {
				g := &c.giver
				out := g.tape.entry(entryProof)
				out.Uint(uint64(w.player))
				v.write(out, &g.stamp)
				wire.Raw(out, v.tag[:])
				return errTwoFaced
			}
			if v.first > known+1 {
				return nil // the host has yet to say what was played in between
			}
			if c.revised = true; !v.unpack(w.tracks, w.inputs) {
				return wire.ErrMalformed
			}
		}
		w.size -= len(v.moves)
	}
	return nil
}
