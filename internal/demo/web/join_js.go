package web

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"syscall/js"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/demo/web/panel"
)

const (
	joinTimeout = 15 * time.Second
	// The wait before another join doubles from the first to the second, and
	// starts again after a session that outlasted the second.
	shortestWait = time.Second
	longestWait  = 16 * time.Second
)

// run keeps the player in the chosen match for as long as the page is open.
func (p *page) run() {
	key := rand.Text() // with the same key, a join takes over a seat that has not timed out yet
	var ending error   // of the last session
	for wait := shortestWait; ; {
		if p.shown != nil {
			<-p.shown
		}
		game, ok := p.chosenGame()
		if !ok {
			p.changeClient()
		}
		ctx, giveUp := context.WithCancel(context.Background())
		p.giveUp = giveUp
		var err error
		if p.picker.choice.Model == sametick.Video {
			err = p.joinStream(ctx, game, key)
		} else {
			err = p.join(ctx, game, key)
		}
		if err == nil {
			joined := time.Now()
			if ending = <-p.ended; time.Since(joined) > longestWait {
				wait = shortestWait
			}
		}
		switch {
		case ctx.Err() != nil:
		case errors.Is(ending, client.ErrBanned) || errors.Is(err, client.ErrBanned):
			p.notice.await(ctx, "You are banned", errors.Join(ending, err), "Try again")
			ending = nil
		case outdated(err):
			p.notice.offerReload(err)
		case ending != nil:
			p.notice.countDown(ctx, "Disconnected", errors.Join(ending, err), wait)
		case err != nil:
			p.notice.countDown(ctx, "Could not join", err, wait)
		}
		if wait = min(2*wait, longestWait); ctx.Err() != nil {
			wait, ending = shortestWait, nil
		}
		giveUp()
	}
}

// outdated reports whether the server was built from other source than this client.
func outdated(err error) bool {
	return errors.Is(err, client.ErrWrongGame) || errors.Is(err, client.ErrWrongVersion) ||
		errors.Is(err, client.ErrWrongSchema) || errors.Is(err, client.ErrWrongProtocol)
}

// join leaves the simulated link out of the handshake, so that no setting can lock the player out.
func (p *page) join(ctx context.Context, game Game, key string) error {
	p.notice.show("Joining…", "", "")
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	choice, origin := p.picker.choice, window.Get("location").Get("origin").String()
	name, account, opts := choice.String(), client.LobbyOptions{URLs: []string{origin}}, client.Options{Name: p.name, Key: key}
	seat := window.Get("seat") // lobby.js keeps it
	switch p.placed = seat.Truthy(); {
	case !p.placed:
		if err := startMatch(ctx, choice); err != nil {
			return err
		}
	case seat.Get("token").Truthy():
		account.Token = seat.Get("token").String()
	default:
		name, opts.Pass = seat.Get("id").String(), seat.Get("pass").String()
	}
	m, err := game.join(ctx, p, origin+"/"+name, account, opts)
	if err != nil {
		return err
	}
	if p.match = m; errors.Is(ctx.Err(), context.Canceled) {
		p.leave(nil)
		return nil
	}
	p.figures.meter = panel.Meter{}
	p.controls.Take() // drops the clicks that were made while waiting
	p.applySettings()
	p.notice.hide()
	return nil
}

// rejoin starts again at once, with the present name and choice.
func (p *page) rejoin() {
	p.giveUp()
	p.leave(nil)
}

func (p *page) leave(why error) {
	if p.match != nil {
		p.match.Close()
		p.match, p.chat.say = nil, sayNowhere
		p.ghosts.close()
		p.status.show(client.Stats{})
		p.ended <- why
	}
}

// listenToPage frees the seat as the player goes elsewhere, where the host would
// otherwise hold it for a resume.
func (p *page) listenToPage() {
	on(window, "pagehide", func(js.Value) {
		p.shown = make(chan struct{})
		p.rejoin()
	})
	on(window, "pageshow", func(js.Value) {
		if p.shown != nil {
			close(p.shown)
			p.shown = nil
		}
	})
}

// listenToName rejoins under a new name, since a name is part of joining.
func (p *page) listenToName() {
	field := textField("name", sametick.MaxName)
	on(field, "change", func(js.Value) {
		if name := strings.TrimSpace(panel.Fit(field.Get("value").String(), sametick.MaxName)); name != p.name {
			p.name = name
			p.rejoin()
		}
	})
}
