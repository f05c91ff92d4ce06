package owners

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session/sessiontest"
)

var links = []string{"delay=1ms", "delay=30ms,loss=5%", "delay=75ms,jitter=15ms,loss=10%,burst=2", "delay=150ms,loss=5%,reorder=5%,dup=5%"}

// Players fight over a few boxes while links fail and people come and go. The
// rig checks on every frame that no row has two deciders.
func TestEachPostIsTakenOnceWhateverHappens(t *testing.T) {
	seeds := 8
	if testing.Short() {
		seeds = 3
	} else if os.Getenv("SAMETICK_SOAK") != "" {
		seeds = 500
	}
	for seed := range uint64(seeds) {
		t.Run("seed "+strconv.FormatUint(seed, 10), func(t *testing.T) { brawl(t, seed) })
	}
}

func brawl(t *testing.T, seed uint64) {
	random, options := rand.New(rand.NewPCG(seed, 7)), []option{sessiontest.AnyPass}
	if seed%2 == 1 {
		options = append(options, meshed)
	}
	r := newRig(t, yardOf(4, nil), seed, options...)
	link := func() string { return links[random.IntN(len(links))] }
	r.wireSpec = link()
	enter := func(pass string) { r.dial(link(), pass) }
	for i := range 4 {
		enter("p" + strconv.Itoa(i))
	}
	steady, boxes := r.await(r.seats[0]), r.boxes()
	mend := map[*seat]time.Duration{}
	for range 400 {
		for _, s := range r.seats {
			if until, broken := mend[s]; broken && r.now > until {
				delete(mend, s)
				s.frozen, s.idling = false, false
				s.SetSuspended(false)
				s.setLink(link())
			}
			s.input.Move, s.input.Other = int8(random.IntN(3)-1), sametick.Player(random.IntN(6))
			if s.do(act(random.IntN(int(acts))), boxes[random.IntN(len(boxes))]); s.input.Act == knock && random.IntN(4) == 0 {
				s.input.Target = steady.id()
			}
		}
		s := r.seats[1+random.IntN(len(r.seats)-1)]
		if _, broken := mend[s]; s.err == nil && s.joined && !broken && !s.replaced() && random.IntN(15) == 0 {
			switch mend[s] = r.now + time.Duration(random.IntN(4000))*time.Millisecond; random.IntN(7) {
			case 0:
				s.setLink("loss=100%")
			case 1:
				s.frozen = true
			case 2:
				s.idling = true
			case 3:
				s.SetSuspended(true)
			case 4:
				r.setWires([]string{link(), "loss=100%"}[random.IntN(2)])
			case 5:
				s.Close()
				s.err = s.Err
				enter("q" + strconv.Itoa(len(r.seats)))
			case 6:
				enter(s.Config.Hello.Pass)
			}
		}
		r.run(3 * frame)
	}
	for s := range mend {
		s.frozen, s.idling = false, false
		s.SetSuspended(false)
		s.setLink(links[1])
	}
	r.run(3 * time.Second)
	r.settle()
	checkPosts(r, append(boxes, steady.id()))
	if got, want := steady.fates(sametick.Confirmed), len(r.sent)+len(r.took); got != want {
		t.Errorf("the player who stayed was shown %d confirmed events of %d", got, want)
	}
	if r.host.Counts.Leaves[sametick.Misbehaved] > 0 || len(r.discarded) > 0 {
		t.Errorf("leaves are %v, and discards %v", r.host.Counts.Leaves, r.discarded)
	}
}

func checkPosts(r *rig, targets []sametick.Entity) {
	for n, count := range r.sent {
		if count != 1 || r.took[n] != 1 {
			r.Errorf("post %#x was sent %d times, and taken %d", n, count, r.took[n])
		}
	}
	if len(r.took) != len(r.sent) || len(r.sent) < 100 {
		r.Errorf("%d posts were sent, and %d taken", len(r.sent), len(r.took))
	}
	for _, id := range targets {
		var sum int64
		if b := r.state.Boxes.Get(id); b != nil {
			sum = b.Sum
		} else {
			sum = r.state.Pawns.Get(id).Sum
		}
		if sum != r.sums[id] {
			r.Errorf("%v shows posts worth %#x, and has taken %#x", id, sum, r.sums[id])
		}
	}
}
