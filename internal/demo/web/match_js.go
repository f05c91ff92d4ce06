package web

import (
	"context"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

// match is a session of any game, with its scene.
type match interface {
	Player() sametick.Player
	Model() sametick.Model
	Stats() client.Stats
	SetOff(sametick.Techniques)
	SetLink(spec string) error
	SetInputDelay(time.Duration) error
	Close()

	update(now time.Time, elapsed time.Duration, f controls.Frame) error
	draw(draw.Canvas)
}

// scene is what each example's scene package has.
type scene[S, I any] interface {
	Input(view *S, f controls.Frame) I
	Observe(view *S, now time.Duration)
	Draw(c draw.Canvas, view *S)
}

// play is a match of one game.
type play[S, I any] struct {
	*client.Session[S, I]
	scene scene[S, I]
	// report fills in the parts of the page that are outside the drawing, after each Update.
	report func(view *S)
}

// Game is an example, as the page plays it.
type Game struct {
	name  string
	hosts bool
	goal  goal
	// join takes the invite to a server's match, or the account that has a seat in a player's.
	join func(ctx context.Context, p *page, invite string, account client.LobbyOptions, opts client.Options) (match, error)
}

// JoinPeers joins an account's match, which one of its players hosts. It is nil in a client that cannot host.
type JoinPeers[S, I any] func(context.Context, *sametick.Game[S, I], client.LobbyOptions, client.Options) (*client.Session[S, I], error)

// gameOf leaves the scene and the report to dress.
func gameOf[S, I any](game *sametick.Game[S, I], peers JoinPeers[S, I], aim goal, dress func(*page, *play[S, I])) Game {
	return Game{game.Name, peers != nil, aim, func(ctx context.Context, p *page, invite string, account client.LobbyOptions, opts client.Options) (_ match, err error) {
		var session *client.Session[S, I]
		if account.Token != "" {
			session, err = peers(ctx, game, account, opts)
		} else {
			session, err = client.Join(ctx, game, invite, opts)
		}
		if err != nil {
			return nil, err
		}
		m := &play[S, I]{Session: session}
		p.scores.setGoal(aim)
		dress(p, m)
		return m, nil
	}}
}

func (m *play[S, I]) update(now time.Time, elapsed time.Duration, f controls.Frame) error {
	view := m.View()
	err := m.Update(now, m.scene.Input(view, f))
	m.scene.Observe(view, elapsed)
	m.report(view)
	return err
}

func (m *play[S, I]) draw(c draw.Canvas) { m.scene.Draw(c, m.View()) }
