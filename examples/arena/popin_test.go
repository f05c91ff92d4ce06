package arena

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

func TestClientsLackHiddenShipsAndHardlyAnyInSight(t *testing.T) {
	for link, allowed := range map[string]float64{"delay=50ms": 0.0005, "bungie": 0.004} {
		c := takeCensus(t, link, 30*time.Second)
		hidden, missing := float64(c.hidden)/float64(c.ships), float64(c.missing)/float64(c.inSight)
		t.Logf("%s, seed 1: %.1f%% of ships are out of sight and %.1f%% not sent; %.3f%% of those in sight are missing",
			link, 100-100*float64(c.inSight)/float64(c.ships), 100*hidden, 100*missing)
		if hidden < 0.03 || missing > allowed {
			t.Fail()
		}
	}
}

// census compares what real clients show with what the host had at the moment that they show.
type census struct {
	// history has the host's ships on each tick.
	history []map[sametick.Entity]fixed.Vec2
	// These count other ships, once for each frame of each viewer.
	ships, hidden, inSight, missing int
}

func takeCensus(t *testing.T, link string, length time.Duration) census {
	var c census
	game := Game
	game.Bot = func(me sametick.Player, seed uint64) func(*State, time.Duration) Input {
		play := newBot(me, seed)
		return func(view *State, now time.Duration) Input {
			if now > 3*time.Second {
				c.count(view, me)
			}
			return play(view, now)
		}
	}
	report, err := lab.Run(&game, lab.Options[State]{
		Players: 16, Link: link, For: length, Seed: 1, Settings: map[string]string{"harmless": "true"},
		Hooks: sametick.Hooks[State]{AfterTick: c.record},
	})
	if err != nil || !report.Converged {
		t.Fatalf("the run did not converge: %v", err)
	}
	return c
}

func (c *census) record(s *State, _ uint64) {
	ships := map[sametick.Entity]fixed.Vec2{}
	for id, ship := range s.Ships.All() {
		ships[id] = ship.Pos
	}
	c.history = append(c.history, ships)
}

// moment finds the tick of the last second that a View's other ships match best.
func (c *census) moment(view *State, own sametick.Entity) (best map[sametick.Entity]fixed.Vec2) {
	least := fixed.Max
	for _, ships := range c.history[len(c.history)-60:] {
		var off fixed.Num
		for id, ship := range view.Ships.All() {
			if gap := ship.Pos.Sub(ships[id]); id != own {
				off += gap.Dot(gap)
			}
		}
		if off < least {
			best, least = ships, off
		}
	}
	return best
}

func (c *census) count(view *State, me sametick.Player) {
	own, ship := view.Ships.OwnedBy(me)
	for id, pos := range c.moment(view, own) {
		if id == own {
			continue
		}
		present := view.Ships.Get(id) != nil
		if c.ships++; !present {
			c.hidden++
		}
		if view.InSight(ship.Pos, pos) {
			if c.inSight++; !present {
				c.missing++
			}
		}
	}
}
