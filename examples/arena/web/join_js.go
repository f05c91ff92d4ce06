package main

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"syscall/js"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/arena/scene"
	"github.com/sametick/sametick/examples/arena/web/controls"
	"github.com/sametick/sametick/examples/arena/web/panel"
	"github.com/sametick/sametick/fixed"
)

const (
	joinTimeout = 15 * time.Second
	// The wait before another join doubles from the first to the second, and
	// starts again after a session that outlasted the second.
	shortestWait = time.Second
	longestWait  = 16 * time.Second
)

var errNotJoined = errors.New("you are not in a match")

// run keeps the player in a match for as long as the page is open.
func (g *game) run() {
	key := rand.Text() // with the same key, a join takes over a seat that has not timed out yet
	var ending error   // of the last session
	for wait := shortestWait; ; {
		if g.shown != nil {
			<-g.shown
		}
		err := g.join(key)
		if err == nil {
			joined := time.Now()
			if ending = <-g.ended; time.Since(joined) > longestWait {
				wait = shortestWait
			}
		}
		switch {
		case outdated(err):
			g.notice.offerReload(err)
		case ending != nil:
			g.notice.countDown("Disconnected", errors.Join(ending, err), wait)
		case err != nil:
			g.notice.countDown("Could not join", err, wait)
		default:
			continue
		}
		wait = min(2*wait, longestWait)
	}
}

// outdated reports whether the server was built from other source than this client.
func outdated(err error) bool {
	return errors.Is(err, client.ErrWrongGame) || errors.Is(err, client.ErrWrongVersion) ||
		errors.Is(err, client.ErrWrongSchema) || errors.Is(err, client.ErrWrongProtocol)
}

// join leaves the simulated link out of the handshake, so that no setting can lock the player out.
func (g *game) join(key string) error {
	g.notice.show("Joining…", "", "")
	ctx, cancel := context.WithTimeout(context.Background(), joinTimeout)
	defer cancel()
	name := g.name
	session, err := client.Join(ctx, &arena.Game, window.Get("location").Get("origin").String(), client.Options{Name: name, Key: key})
	if err != nil {
		return err
	}
	g.session, g.scene = session, scene.New(session.Player(), session.TickRate())
	g.figures.meter = panel.Meter{}
	g.controls.Input(fixed.Vec2{}) // drops the clicks that were made while waiting
	g.applySettings()
	g.notice.hide()
	if name != g.name {
		g.leave(nil)
	}
	return nil
}

func (g *game) leave(why error) {
	if g.session != nil {
		g.session.Close()
		g.session = nil
		g.ghosts.close()
		g.status.show(client.Stats{})
		g.ended <- why
	}
}

// listenToPage frees the seat as the player goes elsewhere, where the host would
// otherwise hold it for a resume.
func (g *game) listenToPage() {
	on(window, "pagehide", func(js.Value) {
		g.shown = make(chan struct{})
		g.leave(nil)
	})
	on(window, "pageshow", func(js.Value) {
		if g.shown != nil {
			close(g.shown)
			g.shown = nil
		}
	})
}

// listenToName rejoins under a new name, since a name is part of joining.
func (g *game) listenToName() {
	field := textField("name", sametick.MaxName)
	on(field, "change", func(js.Value) {
		if name := strings.TrimSpace(controls.Fit(field.Get("value").String(), sametick.MaxName)); name != g.name {
			g.name = name
			g.leave(nil)
		}
	})
}
