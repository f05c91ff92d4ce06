package snapshots

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
)

func withTimeDelay(limit time.Duration) func(*session.HostConfig) {
	return func(cfg *session.HostConfig) { cfg.TimeDelay = limit }
}

// answerTimes has each seat answer every cue, a new Shells row, as soon as it is
// shown. It returns the mean time from a cue to each one's tap and command on the host.
func answerTimes(t *testing.T, limit time.Duration, links [2]string, off sametick.Techniques) (taps, commands [2]time.Duration) {
	const cues = 10
	var cue uint64
	r := newRig(t, walkAnd(func(s *board, t *tick) {
		if !t.Decides(sametick.Entity{}) {
			return
		}
		waited := time.Duration(t.Number()-cue) * time.Second / 60 / cues
		for i, p := range t.Players() {
			if t.Input(p).Tap {
				taps[i] += waited
			}
		}
		for p := range s.Orders.All() {
			commands[p-1] += waited
		}
	}), 1, withTimeDelay(limit))
	for _, link := range links {
		s, seen := r.join(link), 0
		s.onFrame = func() {
			if s.input.Tap = s.view.Shells.Len() > seen; s.input.Tap {
				seen++
				must(t, s.view.Orders.Send(order{}))
			}
		}
	}
	r.seats[0].SetOff(off)
	r.run(12 * time.Second)
	for range cues {
		cue = r.host.World().Tick
		r.state.Shells.Spawn(0, mover{})
		r.run(1010 * time.Millisecond)
	}
	return taps, commands
}

func TestTimeDelayKeepsToItsCap(t *testing.T) {
	links := [2]string{"delay=10ms", "delay=200ms"}
	free, _ := answerTimes(t, 0, links, 0)
	capped, _ := answerTimes(t, 100*time.Millisecond, links, 0)
	if added := capped[0] - free[0]; (added-100*time.Millisecond).Abs() > 17*time.Millisecond || capped[1] != free[1] {
		t.Errorf("answers took %v without a time delay, and %v with one of 100 ms", free, capped)
	}
}

func TestAClientThatIgnoresItsHandicapIsHeldBack(t *testing.T) {
	links := [2]string{"delay=10ms", "delay=150ms"}
	honestTaps, honestCommands := answerTimes(t, time.Second, links, 0)
	// Without SyncClock a client gives each input for a tick that has passed, to be used at once.
	taps, commands := answerTimes(t, time.Second, links, sametick.SyncClock)
	if gain := max(honestTaps[0]-taps[0], honestCommands[0]-commands[0]); gain > 60*time.Millisecond {
		t.Errorf("its taps took %v and its commands %v, against an honest client's %v and %v", taps[0], commands[0], honestTaps[0], honestCommands[0])
	}
}

func TestAHandicapComesAndGoesWithoutCorrections(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, withTimeDelay(time.Second))
	near := r.join("delay=10ms")
	near.onFrame = func() { near.input.Move = int8(r.now/near.frame%3) - 1 } // so that any late input shows
	far := r.join("delay=200ms")
	r.run(12 * time.Second)
	g := r.host.player(near.Player())
	rising, asked := near.Stats().Corrections, g.asked
	r.run(5 * time.Second)
	steady := near.Stats().Corrections - rising
	far.Close()
	r.run(12 * time.Second)
	if falling := near.Stats().Corrections - rising - steady; rising+steady+falling > 0 || asked < 380*time.Millisecond || g.asked != 0 {
		t.Errorf("%d corrections as it rose to %v, %d while it stayed, and %d as it fell to %v", rising, asked, steady, falling, g.asked)
	}
}

func TestTapsThatABriefOutageBunchesAllCountUnderAHandicap(t *testing.T) {
	r := newRig(t, walkAnd(nil), 1, withTimeDelay(time.Second))
	near := r.join("delay=10ms")
	r.join("delay=150ms")
	r.run(10 * time.Second)
	near.link.Set(r.now, r.spec("loss=100%"))
	for range 4 {
		r.tap(near)
	}
	near.link.Set(r.now, r.spec("delay=10ms"))
	if r.run(2 * time.Second); r.truth(near).Taps != 4 {
		t.Errorf("%d of 4 taps counted", r.truth(near).Taps)
	}
}
