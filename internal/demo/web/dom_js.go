package web

import (
	"fmt"
	"image/color"
	"syscall/js"

	"github.com/sametick/sametick/internal/demo/web/panel"
)

var (
	window   = js.Global()
	document = window.Get("document")
)

// byID and the other small functions here have many callers, and a copy in each would add to the download.
//
//go:noinline
func byID(id string) js.Value { return document.Call("getElementById", id) }

// callback lasts as long as the page, unless it is released.
//
//go:noinline
func callback(handle func(first js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
}

//go:noinline
func on(target js.Value, event string, handle func(event js.Value)) {
	target.Call("addEventListener", event, callback(handle))
}

// setText is the only way that text enters the document, so none is ever read as HTML.
//
//go:noinline
func setText(element js.Value, text string) { element.Set("textContent", text) }

// add appends a new element to parent.
func add(parent js.Value, tag, text string) js.Value {
	element := document.Call("createElement", tag)
	setText(element, text)
	return parent.Call("appendChild", element)
}

// textField keeps an input within a limit in bytes, which maxlength cannot do.
func textField(id string, limit int) js.Value {
	field := byID(id)
	fit := func(event js.Value) {
		typed := field.Get("value").String()
		if fitted := panel.Fit(typed, limit); fitted != typed && !event.Get("isComposing").Truthy() {
			field.Set("value", fitted)
		}
	}
	on(field, "input", fit)
	on(field, "compositionend", fit)
	return field
}

func setColour(element js.Value, c color.NRGBA) {
	element.Get("style").Set("color", fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
}
