package web

import (
	"slices"
	"strings"
	"syscall/js"

	"github.com/sametick/sametick/internal/demo/web/menu"
)

// picker chooses the game and the model. The address's fragment holds the
// choice, so that a link, a reload and the Back button all keep it.
type picker struct{ choice menu.Choice }

func newPicker(changed func()) *picker {
	p, location := &picker{}, window.Get("location")
	button := func(row, name string, choose func() menu.Choice) {
		b := add(byID(row), "button", name)
		b.Set("id", "pick-"+name)
		on(b, "click", func(js.Value) { location.Set("hash", choose().String()) })
	}
	for _, game := range menu.Games {
		button("games", game.Name, game.Best)
	}
	for _, model := range menu.Models {
		button("models", model.String(), func() menu.Choice { return menu.Choice{Game: p.choice.Game, Model: model} })
	}
	follow := func(js.Value) {
		if choice, _ := menu.Parse(strings.TrimPrefix(location.Get("hash").String(), "#")); choice != p.choice {
			p.choice = choice
			p.show()
			changed()
		}
	}
	on(window, "hashchange", follow)
	follow(js.Undefined())
	return p
}

// show marks the buttons, and hides each element whose data-games or data-models leaves out the choice.
func (p *picker) show() {
	document.Set("title", "Sametick "+p.choice.Game)
	setText(byID("game"), p.choice.Game)
	for _, game := range menu.Games {
		byID("pick-"+game.Name).Call("setAttribute", "aria-pressed", game.Name == p.choice.Game)
	}
	for _, model := range menu.Models {
		button := byID("pick-" + model.String())
		button.Call("setAttribute", "aria-pressed", model == p.choice.Model)
		button.Set("disabled", !menu.Choice{Game: p.choice.Game, Model: model}.Offered())
	}
	admits := func(list js.Value, name string) bool {
		return list.IsUndefined() || slices.Contains(strings.Fields(list.String()), name)
	}
	all := document.Call("querySelectorAll", "[data-games], [data-models]")
	for i := range all.Length() {
		data := all.Index(i).Get("dataset")
		all.Index(i).Set("hidden", !admits(data.Get("games"), p.choice.Game) || !admits(data.Get("models"), p.choice.Model.String()))
	}
}
