package lab_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

type grab struct {
	Grab bool `net:"press"`
}

type pickup struct{ Round int32 }

type contest struct {
	Pickups sametick.Table[pickup]
}

// race has two bots grab each pickup 200 to 300 ms after they see it. It counts
// the wins of each, and then the ties.
func race(t *testing.T, links [2]string, timeDelay time.Duration, frameRate int, seed uint64) (wins [3]int) {
	const warmUp = 15 * 60
	var round int32
	var next uint64 = warmUp
	random := rand.New(rand.NewPCG(seed, 0))
	game := sametick.Game[contest, grab]{Name: "race", Step: func(s *contest, t *sametick.Tick[grab]) {
		if !t.Decides(sametick.Entity{}) {
			return
		}
		for id := range s.Pickups.All() {
			switch first, second := t.Input(1).Grab, t.Input(2).Grab; {
			case first && second:
				wins[2]++
			case first:
				wins[0]++
			case second:
				wins[1]++
			default:
				continue
			}
			s.Pickups.Remove(id)
			next = t.Number() + 45 + random.Uint64N(20)
		}
		if t.Number() == next {
			round++
			s.Pickups.Spawn(0, pickup{round})
		}
	}}
	game.Bot = func(_ sametick.Player, seed uint64) func(*contest, time.Duration) grab {
		random := rand.New(rand.NewPCG(seed, 1))
		var seen int32
		var due time.Duration
		return func(view *contest, now time.Duration) (in grab) {
			for _, p := range view.Pickups.All() {
				if p.Round != seen {
					seen, due = p.Round, now+200*time.Millisecond+time.Duration(random.Int64N(int64(100*time.Millisecond)))
				}
			}
			if in.Grab = due != 0 && now >= due; in.Grab {
				due = 0
			}
			return in
		}
	}
	// The nearer bot joins first, and so is player 1.
	run(t, &game, lab.Options[contest]{
		Players: 2, LinkFor: map[int]string{1: links[0], 2: links[1]}, TimeDelay: timeDelay, For: 6 * time.Minute, Seed: seed,
		FrameRate: frameRate,
	})
	return wins
}

func TestTimeDelayEvensOutARaceThatTheNearPlayerWouldWin(t *testing.T) {
	const seed = 1
	for i, links := range [][2]string{
		{"delay=10ms", "delay=100ms"}, {"delay=20ms", "delay=200ms"}, {"delay=20ms", "delay=200ms"}, {"delay=10ms,jitter=1ms", "delay=100ms,jitter=5ms,loss=5%"},
	} {
		// Frames that keep step with ticks can favour one bot by up to a tick throughout.
		frameRate := []int{60, 60, 144, 61}[i]
		off, on := race(t, links, 0, frameRate, seed), race(t, links, time.Second, frameRate, seed)
		t.Logf("%q: near, far and tied are %v without a time delay, and %v with one", links, off, on)
		if decided := on[0] + on[1]; off[0] < 100 || off[1]+off[2] > 0 || decided < 100 || min(on[0], on[1])*100 < decided*38 {
			t.Errorf("seed %d: the race over %q is not even with a time delay, or not one-sided without", seed, links)
		}
		if testing.Short() {
			break
		}
	}
}
