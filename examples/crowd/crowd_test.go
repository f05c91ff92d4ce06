package crowd

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

type match = sametick.Sim[State, Input]

func tryMatch(settings ...string) (*match, error) {
	opts := sametick.SimOptions{Seed: 1, Settings: map[string]string{}}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		opts.Settings[key] = value
	}
	return sametick.NewSim(&Game, opts)
}

func newMatch(t testing.TB, settings ...string) *match {
	t.Helper()
	m, err := tryMatch(settings...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func run(t testing.TB, m *match, ticks int) {
	t.Helper()
	for range ticks {
		if err := m.Step(); err != nil {
			t.Fatal(err)
		}
	}
}

func centimetres(p fixed.Vec2) [2]int32 {
	return [2]int32{int32(math.Round(p.X.Float() * 100)), int32(math.Round(p.Y.Float() * 100))}
}

func TestWalkersKeepAWalkingPaceAndStaySpread(t *testing.T) {
	m := newMatch(t)
	s := m.State()
	run(t, m, 30*600)
	last, steps, odd := map[sametick.Entity]fixed.Vec2{}, 0, 0
	for range 300 {
		run(t, m, 1)
		for id, w := range s.Walkers.All() {
			if was, ok := last[id]; ok {
				speed := w.Pos.Sub(was).Len().Float() * 30
				if steps++; speed < 0.78 || speed > 1.83 || centimetres(was) == centimetres(w.Pos) {
					odd++ // as in a step that bounces
				}
			}
			last[id] = w.Pos
		}
	}
	if odd > steps/500 {
		t.Errorf("%d of %d steps were not at a walking pace", odd, steps)
	}
	var ninths [3][3]int
	for _, pos := range last {
		ninths[3*pos.X/s.Side][3*pos.Y/s.Side]++
	}
	for _, counts := range ninths {
		if min(counts[0], counts[1], counts[2]) < 75 || max(counts[0], counts[1], counts[2]) > 150 {
			t.Fatalf("the ninths of the square hold %v", ninths)
		}
	}
}

func TestAStrollingPlayerHasAboutAHundredInView(t *testing.T) {
	for _, walkers := range []string{"300", "2000"} {
		m := newMatch(t, "walkers="+walkers)
		s := m.State()
		bots := map[sametick.Player]func(*State, time.Duration) Input{}
		for range 30 {
			p := m.Join(sametick.Identity{})
			bots[p] = Game.Bot(p, 1)
		}
		inView, total, looks := map[[2]sametick.Entity]bool{}, 0, 0
		for tick := 0; tick < 30*120; tick += 15 {
			for p, play := range bots {
				m.SetInput(p, play(s, time.Duration(tick)*time.Second/30))
			}
			run(t, m, 15)
			for eye, avatar := range s.Avatars.All() {
				looks++
				for id, w := range s.Walkers.All() {
					gap, pair := w.Pos.Sub(avatar.Pos), [2]sametick.Entity{eye, id}
					if d := gap.Dot(gap); d <= sight.Mul(sight)*121/100 {
						if d <= sight.Mul(sight) || inView[pair] {
							inView[pair], total = true, total+1
						}
					} else if d < 2*sight.Mul(sight) {
						delete(inView, pair)
					}
				}
			}
		}
		mean := float64(total) / float64(looks)
		if t.Logf("%.1f of %s walkers are in view", mean, walkers); mean < 96 || mean > 104 {
			t.Fail()
		}
	}
}

func TestAnAvatarStopsShortOfTheEdgeAndLeavesWithItsPlayer(t *testing.T) {
	m := newMatch(t, "owned=true")
	s, p := m.State(), m.Join(sametick.Identity{})
	m.SetInput(p, Input{Move: fixed.V(-1, 0)})
	run(t, m, 30*60)
	id, avatar := s.Avatars.OwnedBy(p)
	if avatar.Pos.X != sight+sight/10 {
		t.Errorf("it stopped at %v", avatar.Pos)
	}
	for to, want := range map[fixed.Vec3]bool{{X: s.Side, Y: fixed.One}: true, {X: s.Side + 1}: false, {Y: -1}: false} {
		if Game.AllowMove(s, id, fixed.Vec3{}, to) != want {
			t.Errorf("a move to %v is allowed: %t", to, !want)
		}
	}
	m.Leave(p, sametick.Quit)
	if run(t, m, 1); s.Avatars.Len() != 0 {
		t.Error("the avatar outlived its player")
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for settings, want := range map[string]string{
		"walkers=1000001":         "walkers",
		"walkers=5 tracks=a.csv":  "tracks and walkers",
		"owned=true tracks=a.csv": "tracks and owned",
		"tracks=":                 "names no file",
		"tracks=absent.csv":       "absent.csv",
		"reckon=-1":               `reckon is "-1"`,
		"reckon=NaN":              `reckon is "NaN"`,
		"interval=200":            `interval is "200"`,
		"interval=11s":            `interval is "11s"`,
		"owned=perhaps":           "owned",
	} {
		if _, err := tryMatch(strings.Fields(settings)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", settings, err)
		}
	}
	newMatch(t, "walkers=0", "reckon=0.1", "interval=200ms", "owned=true")
}

func BenchmarkStep(b *testing.B) {
	const walkers = 100_000
	game := Game
	game.Step = func(s *State, t *tick) {
		for b.Loop() {
			step(s, t)
		}
	}
	m, err := sametick.NewSim(&game, sametick.SimOptions{Settings: map[string]string{"walkers": fmt.Sprint(walkers)}})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	run(b, m, 1)
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/walkers, "ns/walker")
}
