package inputs

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"slices"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// sealer is a client's side of commit and reveal. It keeps what the giver gives
// off the tape until the host has locked those ticks.
type sealer struct {
	client *Client
	notary
	// The run that is being given starts at first, or that is zero.
	first  uint64
	moves  wire.Writer
	inputs []state.Record // by player: the last in it

	sealed uint64 // the last tick that is committed to
	hidden reveals
	// direct is the tape for the peers, which has only reveals.
	direct      tape
	directStamp stamp
}

func newSealer(c *Client, r *wire.Reader) *sealer {
	s := &sealer{client: c, notary: notary{player: c.Player()}, inputs: newInputs(c.script.plan, len(c.Players()))}
	var key token
	r.Raw(s.match[:])
	r.Raw(key[:])
	s.setKey(key)
	return s
}

// put adds a player's input for a tick, which follows the last unless the run has been sealed.
func (s *sealer) put(local int, tick uint64, input state.Record) {
	if s.first == 0 {
		s.first = tick
		s.moves.Reset()
		for _, last := range s.inputs {
			last.Clear()
		}
	}
	s.client.script.plan.Input.WriteDelta(&s.moves, input, s.inputs[local])
	s.inputs[local].Set(input)
}

// endTick adds some of the commands that wait, and seals the run if it ends here.
func (s *sealer) endTick(g *giver, tick uint64) {
	c, w, n := s.client, &s.moves, 0
	for ; n < len(g.waiting) && (n == 0 || w.Len()/8+len(g.waiting[n].data) < maxBatch); n++ {
		command := g.waiting[n]
		command.tick = tick
		w.Bool(true)
		w.Bits(uint64(command.local), slotBits(len(g.tracks)))
		w.Uint(uint64(command.field))
		w.String(command.data)
		g.tracks[command.local].commands = append(g.tracks[command.local].commands, command.note)
	}
	w.Bool(false)
	g.waiting = append(g.waiting[:0], g.waiting[n:]...)
	if g.reach(tick); tick%c.timing.run(c.script.clock.delay) == 0 || w.Len()/8 >= maxBatch {
		s.seal(g)
	}
}

// seal commits to the run so far, if there is one.
func (s *sealer) seal(g *giver) {
	if s.first == 0 {
		return
	}
	v := s.hidden.push()
	v.first, v.last, v.moves = s.first, g.newest, append(v.moves[:0], s.moves.Bytes()...)
	s.first, s.sealed = 0, g.newest
	if _, err := io.ReadFull(cmp.Or(s.client.Config.Random, rand.Reader), v.salt[:]); err != nil {
		s.client.Fail(fmt.Errorf("no salt for a commitment: %w", err))
	}
	v.digest = s.digest(v)
	v.write(g.tape.entry(entrySeal), &g.stamp)
}

// flush seals the run so far, and then any commands that wait, on a tick with
// zero inputs. It reports whether there were any.
func (s *sealer) flush(g *giver) bool {
	c := s.client
	if s.seal(g); len(g.waiting) == 0 || g.newest >= c.script.closed+c.timing.lead() {
		return false
	}
	g.input.Clear()
	for i := range g.tracks {
		g.put(i, g.newest+1)
	}
	s.endTick(g, g.newest+1)
	s.seal(g)
	return true
}

// open reveals runs that end by a tick: at least one, and no more than one message can hold.
func (s *sealer) open(g *giver, through uint64) {
	c := s.client
	for start := g.tape.end(); len(s.hidden) > 0 && s.hidden[0].last <= through; s.hidden.pop() {
		v := s.hidden[0]
		if g.tape.end() > start && int(g.tape.end()-start)/8+len(v.moves) > 4*maxBatch {
			return
		}
		c.Foul.reveal(v, false).writeMoves(g.tape.entry(entryReveal))
		if len(c.mesh.peers) > 0 && s.bound(v.seal) {
			told, w := c.Foul.reveal(v, true), s.direct.entry(entryReveal)
			told.digest = s.digest(&told)
			told.tag = s.tag(&told.seal)
			told.writeRun(w, &s.directStamp)
			told.writeMoves(w)
			wire.Raw(w, told.tag[:])
		}
	}
}

// bound reports that the host has passed a seal on, and so plays the run on its own ticks.
// Any other is played later, on ticks for which a peer who saw it could still choose.
func (s *sealer) bound(run seal) bool {
	own := s.client.script.playing(s.player)
	return own != nil && slices.Contains(own.seals, run)
}

// leave reveals all to the host, locked or not, since the last commands would otherwise be lost.
func (s *sealer) leave(g *giver) {
	for s.flush(g); len(s.hidden) > 0; {
		s.open(g, s.sealed)
		_ = s.client.cursor.hand(&s.client.Out, &g.tape, s.sealed, &g.mark) // there is no other chance
	}
}
