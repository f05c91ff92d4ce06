// This is mygame's client, for desktops and browsers alike. In a browser, web/index.html gives it its arguments.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/fixed"

	"example.com/mygame/rules"
)

// app is the ebiten.Game. Its methods run one at a time.
type app struct {
	address string
	options client.Options

	joined  chan attempt                              // not nil while joining
	session *client.Session[rules.State, rules.Input] // not nil while playing
	err     error                                     // why it is doing neither

	news      string
	newsUntil time.Time
}

type attempt struct {
	session *client.Session[rules.State, rules.Input]
	err     error
}

func main() {
	var a app
	flag.StringVar(&a.options.Name, "name", "", "what the others see you as")
	flag.StringVar(&a.options.Link, "link", "", "a simulated link to add to the real one, such as lte or delay=100ms,loss=5%")
	flag.Usage = func() {
		fmt.Fprintln(flag.CommandLine.Output(), "usage: client [flags] [the server's address or invite]")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() > 1 {
		log.Fatal("give the flags first, and then one address")
	}
	a.address = cmp.Or(flag.Arg(0), "127.0.0.1:7777")
	a.join()

	ebiten.SetWindowTitle(rules.Game.Name)
	ebiten.SetWindowSize(width*3/2, height*3/2)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetTPS(ebiten.SyncWithFPS) // a session keeps its own time, and blends between ticks
	onPageHide(a.leave)
	err := ebiten.RunGame(&a)
	if a.leave(); err != nil {
		log.Fatal(err)
	}
}

// leave frees the seat. Without it, the server would keep the skater for 30 s, as in an outage.
func (a *app) leave() {
	if a.session != nil {
		a.session.Close()
	}
}

// join connects in the background, so that the window stays alive.
func (a *app) join() {
	joined := make(chan attempt, 1)
	a.joined, a.err = joined, nil
	go func() {
		session, err := client.Join(context.Background(), &rules.Game, a.address, a.options)
		joined <- attempt{session, err}
	}()
}

// Update runs once a frame.
func (a *app) Update() error {
	select {
	case result := <-a.joined:
		a.joined, a.session, a.err = nil, result.session, result.err
	default:
	}
	if a.err != nil && ebiten.IsKeyPressed(ebiten.KeyEnter) {
		a.join()
	}
	if a.session == nil {
		return nil
	}
	if a.err = a.session.Update(time.Now(), readInput()); a.err != nil {
		a.session.Close()
		a.session = nil
		return nil
	}
	view := a.session.View()
	for win := range view.Wins.All() {
		a.news = name(view.Skaters.Owner(win.Source), &win.Value) + " wins the round!"
		a.newsUntil = time.Now().Add(3 * time.Second)
	}
	return nil
}

func readInput() rules.Input {
	held := func(key, other ebiten.Key) int {
		if ebiten.IsKeyPressed(key) || ebiten.IsKeyPressed(other) {
			return 1
		}
		return 0
	}
	return rules.Input{
		Move: fixed.V(
			held(ebiten.KeyArrowRight, ebiten.KeyD)-held(ebiten.KeyArrowLeft, ebiten.KeyA),
			held(ebiten.KeyArrowDown, ebiten.KeyS)-held(ebiten.KeyArrowUp, ebiten.KeyW)),
		Dash: ebiten.IsKeyPressed(ebiten.KeySpace),
	}
}
