package inputs

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math/bits"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

const (
	// longestRun is the most play that one commitment covers. It is no more than
	// stallSlack, so a clock that stands still has let everyone finish the run.
	longestRun = 100 * time.Millisecond
	// runsPerDelay is the fewest runs that fit in the input delay, to which each adds its length.
	runsPerDelay = 8
	// maxRunBytes bounds a run's moves, which end with the command that takes them past maxBatch.
	maxRunBytes = session.MaxCommand + 3*maxBatch
)

// run is how many ticks to commit to at once, at an input delay. It is a power
// of two, so that runs end together even while peers differ on the delay.
func (t timing) run(delay time.Duration) uint64 {
	return 1 << (bits.Len64(max(t.At(min(delay/runsPerDelay, longestRun)), 1)) - 1)
}

// token is a salt, a key, or a hash that has been cut to 128 bits.
type token [16]byte

// seal is a session's commitment to its inputs and commands for a run of ticks.
type seal struct {
	first, last uint64
	digest      token
}

func (s *seal) writeRun(w *wire.Writer, at *stamp) {
	at.write(w, s.last)
	w.Uint(s.last - s.first)
}

func (s *seal) readRun(r *wire.Reader, at *stamp, t timing) {
	s.last = at.read(r)
	s.first = model.Minus(s.last, uint64(r.Within(r.Uint(), int(t.Ticks(longestRun))-1)))
}

func (s *seal) write(w *wire.Writer, at *stamp) {
	s.writeRun(w, at)
	wire.Raw(w, s.digest[:])
}

func (s *seal) read(r *wire.Reader, at *stamp, t timing) {
	s.readRun(r, at, t)
	r.Raw(s.digest[:])
}

// findSeal returns the one of some in order whose run has a tick, or nil.
func findSeal(seals []seal, tick uint64) *seal {
	for i := len(seals) - 1; i >= 0 && seals[i].last >= tick; i-- {
		if seals[i].first <= tick {
			return &seals[i]
		}
	}
	return nil
}

// reveal is what a seal hides.
type reveal struct {
	seal
	salt token
	// moves are the inputs and commands, as unpack reads them.
	moves []byte
	// tag vouches for the seal, on the way to a peer.
	tag token
}

func (v reveal) writeMoves(w *wire.Writer) {
	wire.Raw(w, v.salt[:])
	w.Uint(uint64(len(v.moves)))
	wire.Raw(w, v.moves)
}

func (v *reveal) readMoves(r *wire.Reader) {
	r.Raw(v.salt[:])
	v.moves = append(v.moves[:0], make([]byte, r.Within(r.Uint(), min(maxRunBytes, r.Left()/8)))...)
	r.Raw(v.moves)
}

// unpack adds the moves to a session's tracks, and reports whether they were well formed.
func (v *reveal) unpack(tracks []*track, inputs []state.Record) bool {
	r := wire.NewReader(v.moves)
	for _, input := range inputs {
		input.Clear()
	}
	for tick := v.first; tick <= v.last && r.OK(); tick++ {
		for i, t := range tracks {
			if t.layout.ReadDelta(&r, inputs[i], inputs[i], inputs[i]); r.OK() {
				t.add(tick, inputs[i])
			}
		}
		for r.Bool() {
			t := tracks[r.Within(r.Bits(slotBits(len(tracks))), len(tracks)-1)]
			command := note{tick: tick, kind: noteCommand, field: r.Within(r.Uint(), t.fields-1), data: r.String(session.MaxCommand)}
			if t.flooded() {
				r.Fail()
			}
			if r.OK() {
				t.commands = append(t.commands, command)
			}
		}
	}
	for i := 0; i < len(tracks) && r.OK(); i++ {
		tracks[i].newest = v.last
	}
	return r.OK()
}

func newInputs(plan *state.Plan, players int) []state.Record {
	inputs := make([]state.Record, players)
	for i := range inputs {
		inputs[i] = plan.Input.NewRecord()
	}
	return inputs
}

// reveals is a queue that reuses their buffers.
type reveals []reveal

func (q *reveals) push() *reveal {
	if len(*q) == cap(*q) {
		*q = append(*q, reveal{})
	} else {
		*q = (*q)[:len(*q)+1]
	}
	return &(*q)[len(*q)-1]
}

func (q *reveals) pop() {
	spent, last := (*q)[0].moves, len(*q)-1
	if copy(*q, (*q)[1:]); cap(spent) > maxBatch {
		spent = nil
	}
	(*q)[last], *q = reveal{moves: spent}, (*q)[:last]
}

// notary works out one session's digests and tags.
type notary struct {
	match  token
	player state.Player // the session's first
	// mac has a key that only the session and its host hold. A peer has none.
	mac  hash.Hash
	text []byte // scratch
}

func (n *notary) setKey(key token) { n.mac = hmac.New(sha256.New, key[:]) }

func (n *notary) begin(s *seal) {
	n.text = append(n.text[:0], n.match[:]...)
	for _, v := range [...]uint64{uint64(n.player), s.first, s.last} {
		n.text = binary.LittleEndian.AppendUint64(n.text, v)
	}
}

// digest is the commitment to a reveal's salt and moves.
func (n *notary) digest(v *reveal) token {
	n.begin(&v.seal)
	n.text = append(append(n.text, v.salt[:]...), v.moves...)
	sum := sha256.Sum256(n.text)
	return token(sum[:])
}

// tag lets the host tell that a seal is the session's own, whoever hands it in.
func (n *notary) tag(s *seal) token {
	n.begin(s)
	n.text = append(n.text, s.digest[:]...)
	n.mac.Reset()
	n.mac.Write(n.text)
	n.text = n.mac.Sum(n.text[:0])
	return token(n.text)
}
