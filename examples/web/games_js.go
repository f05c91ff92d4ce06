package web

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	arenascene "github.com/sametick/sametick/examples/arena/scene"
	"github.com/sametick/sametick/examples/crates"
	cratesscene "github.com/sametick/sametick/examples/crates/scene"
	"github.com/sametick/sametick/examples/duel"
	duelscene "github.com/sametick/sametick/examples/duel/scene"
	"github.com/sametick/sametick/examples/skirmish"
	skirmishscene "github.com/sametick/sametick/examples/skirmish/scene"
)

// Arena is the shooter. Like the others it is a function, so that the linker can leave it out.
func Arena(peers JoinPeers[arena.State, arena.Input]) Game {
	return gameOf(&arena.Game, peers, dressArena)
}

// Duel is the fighting game.
func Duel(peers JoinPeers[duel.State, duel.Input]) Game { return gameOf(&duel.Game, peers, dressDuel) }

// Skirmish is the strategy game.
func Skirmish(peers JoinPeers[skirmish.State, skirmish.Input]) Game {
	return gameOf(&skirmish.Game, peers, dressSkirmish)
}

// Crates is the physics game.
func Crates(peers JoinPeers[crates.State, crates.Input]) Game {
	return gameOf(&crates.Game, peers, dressCrates)
}

func dressArena(p *page, m *play[arena.State, arena.Input]) {
	s := arenascene.New(m.Player(), m.TickRate())
	p.scores.setGoal("First to", arena.KillsToWin)
	p.chat.say = func(text string) error { return m.View().Chat.Send(arena.Say{Text: text}) }
	m.scene, m.report = s, func(view *arena.State) {
		for id, pilot := range view.Pilots.All() {
			p.scores.add(view.Pilots.Owner(id), pilot.Name, int(pilot.Kills), int(pilot.Deaths), int(pilot.Wins))
		}
		for hit := range view.Hits.All() {
			p.figures.verdicts.Add(hit.Status, hit.First)
		}
		p.chat.observe(view, m.Player())
		if m.Model() == sametick.Snapshots && !p.placed {
			p.ghosts.keepOpen(time.Now())
			s.Ghosts = p.ghosts.latest
		}
	}
}

func dressDuel(p *page, m *play[duel.State, duel.Input]) {
	p.scores.setGoal("Best of", 2*duel.RoundsToWin-1)
	m.scene, m.report = duelscene.New(m.Player()), func(view *duel.State) {
		for id, entrant := range view.Entrants.All() {
			owner, rounds := view.Entrants.Owner(id), 0
			if _, f := view.Fighters.OwnedBy(owner); f != nil {
				rounds = int(f.Rounds)
			}
			p.scores.add(owner, entrant.Name, int(entrant.Wins), int(entrant.Losses), rounds)
		}
		for hit := range view.Hits.All() {
			p.figures.verdicts.Add(hit.Status, hit.First)
		}
	}
}

func dressSkirmish(p *page, m *play[skirmish.State, skirmish.Input]) {
	p.scores.setGoal("First to", skirmish.ScoreToWin)
	m.scene, m.report = skirmishscene.New(m.Player(), m.TickRate()), func(view *skirmish.State) {
		for id, army := range view.Armies.All() {
			owner, flags := view.Armies.Owner(id), 0
			for _, flag := range view.Flags {
				if flag.Holder == owner {
					flags++
				}
			}
			p.scores.add(owner, army.Name, int(army.Score), flags, int(army.Wins))
		}
	}
}

func dressCrates(p *page, m *play[crates.State, crates.Input]) {
	p.scores.setGoal("Crews to", crates.PointsToWin)
	m.scene, m.report = cratesscene.New(m.Player()), func(view *crates.State) {
		for id, tally := range view.Tallies.All() {
			p.scores.add(view.Tallies.Owner(id), tally.Name, int(tally.Points), int(tally.Crates), int(tally.Wins))
		}
	}
}
