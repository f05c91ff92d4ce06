package web

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/demo/web/panel"
)

// chosenGame reports false if this client lacks the game, or must host and cannot.
func (p *page) chosenGame() (Game, bool) {
	for _, game := range p.games {
		if game.name == p.picker.choice.Game {
			return game, game.hosts || !window.Get("serverless").Truthy() // lobby.js keeps it
		}
	}
	return Game{}, false
}

// changeClient loads the page again, with the client that is needed, and never returns.
func (p *page) changeClient() {
	p.notice.show("Loading…", "", "")
	s := p.settings
	window.Call("reloadWith", p.picker.choice.String(), map[string]any{
		"name": p.name, "delay": s.link.Delay, "jitter": s.link.Jitter, "loss": s.link.Loss, "rate": s.link.Rate, "off": int(s.off), "hold": s.hold,
	})
	select {}
}

// unpack takes up the name and the settings that changeClient left.
func (p *page) unpack() {
	kept := window.Get("kept").Get("client")
	if !kept.Truthy() {
		return
	}
	p.name = kept.Get("name").String()
	byID("name").Set("value", p.name)
	s := p.settings
	s.link = panel.Link{Delay: kept.Get("delay").Int(), Jitter: kept.Get("jitter").Int(), Loss: kept.Get("loss").Float(), Rate: kept.Get("rate").Int()}
	s.off, s.hold = sametick.Techniques(kept.Get("off").Int()), kept.Get("hold").Int()
	s.show()
}
