package web

import (
	"context"
	"syscall/js"
	"time"

	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

// page is all that outlasts a match. WebAssembly runs one goroutine at a time and
// switches only where one blocks, so run and the browser's callbacks share it without a lock.
type page struct {
	games []Game
	// match is nil between two joins.
	match match
	// stream is what video.js returns, while pictures come.
	stream js.Value
	// placed says that the match is one of the lobby's, and not the open one.
	placed bool
	// ended takes the match's error, or nil to leave and join again.
	ended chan error
	// shown is open while the browser keeps the page for its Back button.
	shown chan struct{}
	// giveUp ends a join, or the wait before the next.
	giveUp context.CancelFunc

	epoch time.Time

	controls controls.Frame
	canvas   *canvas
	name     string
	picker   *picker
	notice   *notice
	status   status
	settings *settings
	figures  *figures
	scores   *scoreboard
	chat     *chat
	ghosts   *ghosts
}

func newPage(games []Game) *page {
	p := &page{
		games: games, ended: make(chan error, 1), giveUp: func() {}, epoch: time.Now(), canvas: newCanvas("screen"),
		notice: newNotice(), status: status{element: byID("status")}, figures: newFigures(), scores: newScoreboard(),
		chat: newChat(), ghosts: newGhosts(),
	}
	p.settings = newSettings(p.applySettings)
	p.picker = newPicker(p.rejoin) // last, since it hides what does not suit the choice
	p.controls.Pointer = draw.Point{X: draw.Width / 2, Y: draw.Height / 2}
	listenToKeys(&p.controls, p.chat.field)
	listenToMouse(&p.controls, p.canvas.element)
	p.listenToName()
	p.listenToPage()
	p.unpack()
	on(window, "seat", func(js.Value) { p.rejoin() })

	var frame js.Func
	frame = callback(func(js.Value) {
		window.Call("requestAnimationFrame", frame)
		if p.match != nil {
			p.frame(time.Now())
		}
	})
	window.Call("requestAnimationFrame", frame)
	return p
}

func (p *page) frame(now time.Time) {
	elapsed := now.Sub(p.epoch)
	err := p.match.update(now, elapsed, p.controls.Take())
	stats := p.match.Stats()
	p.figures.observe(stats, elapsed)
	p.status.show(stats)
	p.scores.show(p.match.Player())

	p.canvas.begin(draw.Width)
	p.match.draw(p.canvas)
	p.canvas.end()
	if err != nil {
		p.leave(err)
	}
}

func (p *page) applySettings() {
	if link := p.settings.link; p.stream.Truthy() {
		p.stream.Call("setLink", link.Delay, link.Jitter, link.Loss, link.Rate)
	}
	if p.match == nil {
		return
	}
	p.figures.verdicts = nil // they were earned under other settings
	if err := p.settings.apply(p.match); err != nil {
		p.chat.warn(err.Error())
	}
}
