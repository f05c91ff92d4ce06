package owners

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// forge has a client believe that it decides a row.
func (s *seat) forge(id state.ID) *row {
	r := s.side.find(id)
	r.owner, r.remote = s.Player(), true
	r.resume()
	return r
}

func TestAClientCannotSpeakForAnothersRow(t *testing.T) {
	r := newRig(t, yardOf(1, nil), 1, meshed)
	cheat, victim, witness := r.join("delay=10ms"), r.join("delay=10ms"), r.join("delay=10ms")
	c, target := cheat.side, idOf(victim.id())
	cheat.do(knock, victim.id())
	r.run(time.Second)
	want := *victim.pawn(r.state)

	forged := cheat.forge(target)
	forged.value.Words[0], forged.value.Words[1] = 1<<40, 666
	forged.resume()
	c.sendValue(deedValue, forged)
	target.Write(c.deed(deedRemove))
	for _, id := range []state.ID{target, c.tables[3].rows[0].id} { // neither is loose
		w := c.deed(deedClaim)
		id.Write(w)
		w.Wide(1)
		w.Bool(true)
		w.Wide(uint64(forged.epoch))
		w.Wide(0)
	}
	// From here its Step moves the pawn, emits for it and posts from it.
	cheat.input.Move = 1
	cheat.do(knock, victim.id())
	cheat.trusting = true
	r.run(time.Second)
	c.handOver(forged, cheat.Player())
	cheat.input.Move = 0
	r.run(time.Second)
	cheat.frozen = true
	r.settle()
	got := victim.pawn(witness.view)
	if got == nil || got.X != want.X || len(r.sent) != 2 || len(r.took) != 2 || r.state.Scores.Owner(state.Wrap[sametick.Entity](c.tables[3].rows[0].id)) != 1 {
		t.Errorf("the victim is %+v, after %d posts", got, len(r.took))
	}
}

func TestOthersRowsKeepToTheirTags(t *testing.T) {
	var poison float64
	r := newRig(t, yardOf(1, func(s *yard, t *tick) {
		for id, b := range s.Boxes.Simulated() {
			if b.Held && t.Decides(id) && !t.Decides(global) {
				b.X, b.Speed = poison, math.NaN()
			}
		}
	}), 2, meshed)
	cheat, witness, id := r.join("delay=10ms"), r.join("delay=10ms"), r.boxes()[0]
	cheat.do(grab, id)
	for _, poison = range []float64{math.NaN(), 1e300, math.Inf(-1)} {
		for range 60 {
			r.run(frame)
			for _, b := range []*box{r.state.Boxes.Get(id), witness.view.Boxes.Get(id)} {
				if !(math.Abs(b.X) <= 1e6) || b.Speed != 0 {
					t.Fatalf("with %v, the box is %+v", poison, *b)
				}
			}
		}
	}
}

func TestAClientThatKeepsARecalledRowLosesIt(t *testing.T) {
	r := newRig(t, yardOf(1, func(s *yard, _ *tick) {
		for _, b := range s.Boxes.Simulated() {
			b.Speed = max(b.Speed, min(b.Speed*100, 1))
		}
	}), 3)
	cheat, honest, id := r.join("delay=10ms"), r.join("delay=10ms"), r.boxes()[0]
	cheat.do(touch, id)
	r.run(time.Second)
	honest.do(grab, id)
	took := r.until("the grab", func() bool {
		if r.host.find(idOf(id)).recall.open {
			cheat.idling, cheat.side.playedAt = true, r.now
		}
		return r.state.Boxes.Owner(id) == honest.me()
	})
	if took < patience || took > 2*patience {
		t.Errorf("the box came after %v", took)
	}
}

func TestAFloodIsHeldToTheLimitsAndThenEnded(t *testing.T) {
	var flooder sametick.Player
	note := ""
	r := newRig(t, yardOf(0, func(s *yard, t *tick) {
		id, _ := s.Pawns.OwnedBy(flooder)
		for id, sp := range s.Sparks.Simulated() {
			if sp.Age = 0; note != "" {
				s.Sparks.Remove(id)
			}
		}
		for i := 0; flooder != 0 && t.Decides(id) && !t.Decides(global) && i < 10; i++ {
			s.Sparks.SpawnPredicted(flooder, 0, spark{Note: note})
		}
	}), 4)
	cheat, honest := r.join("delay=5ms"), r.join("delay=5ms")
	flooder = cheat.me()
	if r.run(3 * time.Second); r.state.Sparks.Len() != maxSpawns/4 || cheat.err != nil || r.discarded["Sparks"] == 0 {
		t.Errorf("the host has %d sparks, and the client %v", r.state.Sparks.Len(), cheat.err)
	}
	noise, random := make([]byte, 500), rand.NewChaCha8([32]byte{})
	_, _ = random.Read(noise)
	note = string(noise)
	r.until("the end of the flood", func() bool { return cheat.err != nil })
	if !errors.Is(cheat.err, model.ErrProtocol) && !errors.Is(cheat.err, model.ErrTooSlow) || honest.err != nil {
		t.Errorf("the flooder got %v, and the other %v", cheat.err, honest.err)
	}
}

// mangle returns a copy of data with a few bits flipped, or cut short, or noise.
func mangle(random *rand.Rand, data []byte) []byte {
	data = append([]byte(nil), data...)
	switch random.IntN(6) {
	case 0:
		return data[:random.IntN(len(data)+1)]
	case 1:
		for i := range data {
			data[i] = byte(random.Uint32())
		}
	}
	for i := 0; len(data) > 0 && i <= random.IntN(3); i++ {
		data[random.IntN(len(data))] ^= 1 << random.IntN(8)
	}
	return data
}

// spoiler mangles some of what a client is sent.
type spoiler struct {
	*Client
	random *rand.Rand
}

func (s spoiler) Arrived(data []byte, at time.Duration) error {
	if s.random.IntN(40) == 0 {
		data = mangle(s.random, data)
	}
	return s.Client.Arrived(data, at)
}

func (s spoiler) Told(kind uint64, r *wire.Reader) error {
	if s.random.IntN(10) == 0 {
		*r = wire.NewReader(mangle(s.random, r.Rest()))
	}
	return s.Client.Told(kind, r)
}

func TestMangledMessagesHarmOnlyTheirOwnSession(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	r := newRig(t, yardOf(3, nil), 5, meshed)
	honest, boxes, ended := r.join("delay=5ms"), r.boxes(), 0
	rounds := 150
	if testing.Short() {
		rounds = 20
	} else if os.Getenv("SAMETICK_SOAK") != "" {
		rounds = 4000
	}
	for round := range rounds {
		s := r.dial("delay=5ms", "")
		if s.trusting = true; round%3 == 0 {
			s.wrap = func(c *Client) session.Side { return spoiler{c, random} }
		}
		for i := 0; i < 60 && s.err == nil; i++ {
			for _, p := range []*seat{s, honest} {
				p.input.Move, p.input.Other = int8(random.IntN(3)-1), s.me()
				p.do(act(random.IntN(int(acts))), boxes[random.IntN(len(boxes))])
			}
			for end := r.now + frame; r.now < end; r.advance() {
				g := r.host.player(s.Player())
				if g == nil || !s.joined || round%3 == 0 {
					continue
				}
				if round%3 == 1 && s.side.deciding {
					s.sendMangled(random, g)
				} else if random.IntN(8) == 0 {
					s.updateMangled(random, g, honest)
				}
			}
		}
		if s.err != nil {
			ended++
		}
		s.Close()
		s.err, r.seats = s.Err, r.seats[:1]
		r.run(3 * frame)
	}
	r.run(time.Second)
	was := honest.pawn(r.state).X
	honest.input = pad{Move: 1}
	if r.run(time.Second); honest.err != nil || honest.pawn(r.state).X < was+50*stride || ended < rounds/4 {
		t.Errorf("the honest player got %v, and %d of the others' sessions were ended", honest.err, ended)
	}
}

// sendMangled gives the host a spoilt copy of a list of deeds of every kind.
func (s *seat) sendMangled(random *rand.Rand, g *guest) {
	c := s.side
	if random.IntN(10) > 0 || c.world == nil {
		return
	}
	for r := range c.rows {
		switch kind := uint64(1 + random.IntN(deedAway)); kind {
		case deedValue, deedSpawn, deedHandover:
			if c.decides(r) {
				c.sendValue(kind, r)
			}
		case deedRemove, deedKeep, deedAmended, deedTook:
			if !r.table.Loose() {
				r.id.Write(c.deed(kind))
			}
		}
	}
	for _, e := range c.events.open {
		c.deed(deedEvent).Copy(e.deed.Bytes(), 0, e.deed.Len())
	}
	g.deeds.push(0, mangle(random, append(c.deeds.Bytes(), 1)))
	c.deeds.Reset()
}

// updateMangled gives the host, and a peer, a spoilt copy of the client's last update.
func (s *seat) updateMangled(random *rand.Rand, g *guest, other *seat) {
	data := mangle(random, s.side.coder.encoder.Plain().Bytes())
	if len(data) >= 2 {
		data[0], data[1] = byte(g.inlet.number+1), byte((g.inlet.number+1)>>8)
	}
	if err := g.Update(data, 0); err != nil {
		g.misbehaved("a bad update", err)
	}
	for _, p := range other.side.mesh.peers {
		if p.Conn != nil && p.Update(data, 0) != nil {
			p.HangUp(other.Client, p)
		}
	}
}
