package web

import (
	"syscall/js"

	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

// keyboard gives each key either to a text field or to the game.
type keyboard struct {
	controls *controls.Frame
	chat     js.Value
	// typed is the last key that went down in a text field, the only one that may repeat there.
	typed string
	// tabbed is set while the focus is where Tab put it, and Space and Enter work that control.
	tabbed bool
}

func listenToKeys(c *controls.Frame, chat js.Value) {
	k := &keyboard{controls: c, chat: chat}
	on(window, "keydown", k.down)
	on(window, "keyup", k.up)
	on(window, "pointerdown", func(js.Value) { k.tabbed = false })
	on(window, "blur", func(js.Value) { c.ReleaseAll() })
	on(document, "visibilitychange", func(js.Value) { c.ReleaseAll() })
	on(document, "focusin", func(event js.Value) {
		if isTextField(event.Get("target")) {
			k.typed = ""
			c.ReleaseAll()
		}
	})
}

func isTextField(element js.Value) bool { return element.Get("type").Equal(js.ValueOf("text")) }

func isEnter(code string) bool { return code == "Enter" || code == "NumpadEnter" }

// worksControl reports whether a key belongs to the button or switch that has the focus.
func (k *keyboard) worksControl(code string, target js.Value) bool {
	return k.tabbed && (code == "Space" || isEnter(code)) && !target.Equal(document.Get("body"))
}

func (k *keyboard) down(event js.Value) {
	code, target, repeat := event.Get("code").String(), event.Get("target"), event.Get("repeat").Truthy()
	switch {
	case code == "Tab":
		k.tabbed = true
	case isTextField(target):
		k.downInField(event, code, repeat)
	case event.Get("metaKey").Truthy(): // macOS reports no releases while Command is down
		k.controls.ReleaseAll()
	case event.Get("ctrlKey").Truthy() || event.Get("altKey").Truthy() || k.worksControl(code, target):
	case isEnter(code):
		if event.Call("preventDefault"); !repeat {
			k.chat.Call("focus")
		}
	case controls.Key(code) != 0:
		if event.Call("preventDefault"); !repeat {
			k.controls.Press(controls.Key(code))
		}
	}
}

func (k *keyboard) downInField(event js.Value, code string, repeat bool) {
	field := event.Get("target")
	switch {
	case event.Get("isComposing").Truthy():
	case repeat && code != k.typed:
		event.Call("preventDefault")
	case code == "Escape", isEnter(code) && !field.Equal(k.chat): // the chat's form has Enter
		field.Call("blur")
	case !isEnter(code):
		k.typed = code
	}
}

func (k *keyboard) up(event js.Value) {
	code, target := event.Get("code").String(), event.Get("target")
	k.controls.Release(controls.Key(code))
	if code == "Space" && !isTextField(target) && !k.worksControl(code, target) {
		event.Call("preventDefault") // some browsers click on the release
	}
}

func listenToMouse(c *controls.Frame, screen js.Value) {
	// The keys are MouseEvent's button numbers.
	buttons := map[int]controls.Buttons{0: controls.MouseLeft, 2: controls.MouseRight}
	point := func(event js.Value) {
		box := screen.Call("getBoundingClientRect")
		scale := draw.Width / max(box.Get("width").Float(), 1)
		c.Pointer.X = (event.Get("clientX").Float() - box.Get("left").Float()) * scale
		c.Pointer.Y = (event.Get("clientY").Float() - box.Get("top").Float()) * scale
	}
	on(window, "mousemove", point)
	on(screen, "mousedown", func(event js.Value) {
		point(event)
		c.Press(buttons[event.Get("button").Int()])
	})
	on(window, "mouseup", func(event js.Value) { c.Release(buttons[event.Get("button").Int()]) })
	on(window, "contextmenu", func(event js.Value) {
		if event.Get("target").Equal(screen) {
			event.Call("preventDefault")
		} else {
			c.ReleaseAll() // an open menu swallows releases
		}
	})
}
