package web

import (
	"bytes"
	"context"
	"io"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	arenascene "github.com/sametick/sametick/internal/display/arena/scene"
	cratesscene "github.com/sametick/sametick/internal/display/crates/scene"
	"github.com/sametick/sametick/internal/display/draw"
	duelscene "github.com/sametick/sametick/internal/display/duel/scene"
	skirmishscene "github.com/sametick/sametick/internal/display/skirmish/scene"
)

// court is a client.Lobby of any game, as a reviewer uses it.
type court interface {
	Cases(ctx context.Context, f client.CaseFilter) ([]client.Case, error)
	Case(ctx context.Context, id string) (client.Case, error)
	FetchReplay(ctx context.Context, id string, out io.Writer) error
	Vote(ctx context.Context, id string, vote client.Verdict) (client.Case, error)
	Status() client.LobbyStatus
	Close()
}

// footage is a client.Replay of any game, with its scene.
type footage interface {
	Tick() uint64
	Ticks() uint64
	TickRate() int
	Truncated() bool
	Violations() []sametick.Violation
	Seek(tick uint64) error
	SeeAs(p sametick.Player) error
	SetPaused(paused bool)
	SetSpeed(speed float64) error
	Close()

	// restage starts the scene afresh, as it must after a jump.
	restage(suspect sametick.Player, everything bool)
	// show plays on to now, and draws. The scene's clock is the match's.
	show(c draw.Canvas, now time.Time, clock time.Duration) error
}

// reviewable is an example, as the review page shows it.
type reviewable struct {
	version string
	enter   func(ctx context.Context, opts client.LobbyOptions) (court, error)
	open    func(file []byte) (footage, error)
}

// staging makes a game's scene around a suspect.
type staging[S, I any] func(suspect sametick.Player, tickRate int, everything bool) scene[S, I]

func reviewables() map[string]reviewable {
	return map[string]reviewable{
		arena.Game.Name: reviewableOf(&arena.Game, func(p sametick.Player, tickRate int, everything bool) scene[arena.State, arena.Input] {
			s := arenascene.New(p, tickRate)
			s.Unveiled = everything
			return sighted{s, p}
		}),
		duel.Game.Name: reviewableOf(&duel.Game, func(p sametick.Player, _ int, _ bool) scene[duel.State, duel.Input] {
			return duelscene.New(p)
		}),
		skirmish.Game.Name: reviewableOf(&skirmish.Game, func(p sametick.Player, tickRate int, _ bool) scene[skirmish.State, skirmish.Input] {
			return skirmishscene.New(p, tickRate)
		}),
		crates.Game.Name: reviewableOf(&crates.Game, func(p sametick.Player, _ int, _ bool) scene[crates.State, crates.Input] {
			return cratesscene.New(p)
		}),
	}
}

func reviewableOf[S, I any](game *sametick.Game[S, I], stage staging[S, I]) reviewable {
	return reviewable{
		version: game.Version,
		enter: func(ctx context.Context, opts client.LobbyOptions) (court, error) {
			return client.OpenLobby(ctx, game, opts)
		},
		open: func(file []byte) (footage, error) {
			replay, err := client.OpenReplay(game, bytes.NewReader(file), int64(len(file)), client.ReplayOptions{})
			return &staged[S, I]{Replay: replay, stage: stage}, err
		},
	}
}

type staged[S, I any] struct {
	*client.Replay[S, I]
	stage staging[S, I]
	scene scene[S, I]
}

func (s *staged[S, I]) restage(suspect sametick.Player, everything bool) {
	s.scene = s.stage(suspect, s.TickRate(), everything)
}

func (s *staged[S, I]) show(c draw.Canvas, now time.Time, clock time.Duration) error {
	err := s.Update(now)
	s.scene.Observe(s.View(), clock)
	s.scene.Draw(c, s.View())
	return err
}

// sighted is the arena with a line along the suspect's aim, which goes through walls.
type sighted struct {
	*arenascene.Scene
	suspect sametick.Player
}

func (s sighted) Draw(c draw.Canvas, view *arena.State) {
	s.Scene.Draw(c, view)
	if _, ship := view.Ships.OwnedBy(s.suspect); ship != nil && ship.Health > 0 {
		from, aim := draw.At(ship.Pos), ship.Aim.Float()
		c.Stroke([]draw.Point{from.Towards(aim, 1), from.Towards(aim, draw.Width+draw.Height)}, 0.04, draw.Faded(draw.Red, 0.7))
	}
}
