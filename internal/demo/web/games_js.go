package web

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/demo/web/scores"
	arenascene "github.com/sametick/sametick/internal/display/arena/scene"
	cratesscene "github.com/sametick/sametick/internal/display/crates/scene"
	duelscene "github.com/sametick/sametick/internal/display/duel/scene"
	skirmishscene "github.com/sametick/sametick/internal/display/skirmish/scene"
)

// Arena is the shooter. Like the others it is a function, so that the linker can leave it out.
func Arena(peers JoinPeers[arena.State, arena.Input]) Game {
	return gameOf(&arena.Game, peers, goal{"First to", arena.KillsToWin}, dressArena)
}

// Duel is the fighting game.
func Duel(peers JoinPeers[duel.State, duel.Input]) Game {
	return gameOf(&duel.Game, peers, goal{"Best of", 2*duel.RoundsToWin - 1}, dressDuel)
}

// Skirmish is the strategy game.
func Skirmish(peers JoinPeers[skirmish.State, skirmish.Input]) Game {
	return gameOf(&skirmish.Game, peers, goal{"First to", skirmish.ScoreToWin}, dressSkirmish)
}

// Crates is the physics game.
func Crates(peers JoinPeers[crates.State, crates.Input]) Game {
	return gameOf(&crates.Game, peers, goal{"Crews to", crates.PointsToWin}, dressCrates)
}

func dressArena(p *page, m *play[arena.State, arena.Input]) {
	s := arenascene.New(m.Player(), m.TickRate())
	p.chat.say = func(text string) error { return m.View().Chat.Send(arena.Say{Text: text}) }
	m.scene, m.report = s, func(view *arena.State) {
		p.scores.next = scores.Arena(p.scores.next, view)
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
	m.scene, m.report = duelscene.New(m.Player()), func(view *duel.State) {
		p.scores.next = scores.Duel(p.scores.next, view)
		for hit := range view.Hits.All() {
			p.figures.verdicts.Add(hit.Status, hit.First)
		}
	}
}

func dressSkirmish(p *page, m *play[skirmish.State, skirmish.Input]) {
	m.scene, m.report = skirmishscene.New(m.Player(), m.TickRate()), func(view *skirmish.State) {
		p.scores.next = scores.Skirmish(p.scores.next, view)
	}
}

func dressCrates(p *page, m *play[crates.State, crates.Input]) {
	m.scene, m.report = cratesscene.New(m.Player()), func(view *crates.State) {
		p.scores.next = scores.Crates(p.scores.next, view)
	}
}
