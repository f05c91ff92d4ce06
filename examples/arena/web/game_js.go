package main

import (
	"syscall/js"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/arena/scene"
	"github.com/sametick/sametick/examples/arena/web/controls"
	"github.com/sametick/sametick/fixed"
)

// game is the page. WebAssembly runs one goroutine at a time and switches only
// where one blocks, so run and the browser's callbacks share it without a lock.
type game struct {
	// session is nil between two joins.
	session *client.Session[arena.State, arena.Input]
	scene   *scene.Scene
	// ended takes the session's error, or nil to leave and join again.
	ended chan error
	// shown is open while the browser keeps the page for its Back button.
	shown chan struct{}

	epoch time.Time

	controls controls.Controls
	canvas   *canvas
	name     string
	notice   *notice
	status   status
	settings *settings
	figures  *figures
	scores   *scoreboard
	chat     *chat
	ghosts   *ghosts
}

func newGame() *game {
	g := &game{
		ended: make(chan error, 1), epoch: time.Now(), canvas: newCanvas("arena"),
		notice: newNotice(), status: status{element: byID("status")}, figures: newFigures(), scores: newScoreboard(), ghosts: newGhosts(),
	}
	g.settings, g.chat = newSettings(g.applySettings), newChat(g.say)
	g.controls.Pointer = scene.Point{X: scene.Width / 2, Y: scene.Height / 2}
	listenToKeys(&g.controls, g.chat.field)
	listenToMouse(&g.controls, g.canvas.element)
	g.listenToName()
	g.listenToPage()

	var frame js.Func
	frame = callback(func(js.Value) {
		window.Call("requestAnimationFrame", frame)
		g.update(time.Now())
		g.draw()
	})
	window.Call("requestAnimationFrame", frame)
	return g
}

func (g *game) update(now time.Time) {
	if g.session == nil {
		return
	}
	view, me, elapsed := g.session.View(), g.session.Player(), now.Sub(g.epoch)
	var position fixed.Vec2
	if _, ship := view.Ships.OwnedBy(me); ship != nil {
		position = ship.Pos
	}
	err := g.session.Update(now, g.controls.Input(position))

	g.scene.Observe(view, elapsed)
	g.chat.observe(view, g.scene)
	stats := g.session.Stats()
	g.figures.observe(view, stats, elapsed)
	g.status.show(stats)
	g.scores.show(view, me, g.scene)
	g.ghosts.keepOpen(now)
	if err != nil {
		g.leave(err)
	}
}

func (g *game) draw() {
	if g.session == nil {
		return
	}
	g.scene.Ghosts = g.ghosts.latest
	g.canvas.begin(scene.Width)
	g.scene.Draw(g.canvas, g.session.View())
	g.canvas.end()
}

func (g *game) applySettings() {
	if g.session == nil {
		return
	}
	g.figures.verdicts = nil // they were earned under other settings
	g.session.SetOff(g.settings.off)
	if err := g.session.SetLink(g.settings.link.Spec()); err != nil {
		g.chat.warn(err.Error())
	}
}

func (g *game) say(text string) error {
	if g.session == nil {
		return errNotJoined
	}
	return g.session.View().Chat.Send(arena.Say{Text: text})
}
