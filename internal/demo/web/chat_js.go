package web

import (
	"errors"
	"strings"
	"syscall/js"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	arenascene "github.com/sametick/sametick/internal/display/arena/scene"
	"github.com/sametick/sametick/internal/display/draw"
)

const chatLines = 50

// chat is the arena's log of lines, and the field that adds to it.
type chat struct {
	log, field js.Value
	// say sends a line. If it fails, the line stays in the field, so that it can be sent again.
	say func(text string) error
}

func sayNowhere(string) error { return errors.New("you are not in a match") }

func newChat() *chat {
	c := &chat{byID("chat-log"), textField("chat", arena.MaxChat), sayNowhere}
	on(c.field.Get("form"), "submit", func(event js.Value) {
		event.Call("preventDefault")
		var err error
		if text := strings.TrimSpace(c.field.Get("value").String()); text != "" {
			err = c.say(text)
		}
		switch {
		case err == nil:
			c.field.Set("value", "")
			c.field.Call("blur")
		case errors.Is(err, client.ErrRateLimited):
			c.warn("Not sent: too fast. Try again in a moment.")
		default:
			c.warn("Not sent: " + err.Error())
		}
	})
	return c
}

func (c *chat) observe(view *arena.State, me sametick.Player) {
	for line := range view.Lines.All() {
		if line.First {
			item := c.addLine("")
			setColour(add(item, "bdi", arenascene.Name(view, line.Value.From)), draw.Colour(me, line.Value.From))
			add(item, "bdi", line.Value.Text)
			c.scroll()
		}
	}
}

// warn replaces the last warning.
func (c *chat) warn(text string) {
	if last := c.log.Call("querySelector", ".warning"); last.Truthy() {
		last.Call("remove")
	}
	c.addLine(text).Set("className", "warning")
	c.scroll()
}

func (c *chat) addLine(text string) js.Value {
	if c.log.Get("childElementCount").Int() >= chatLines {
		c.log.Get("firstElementChild").Call("remove")
	}
	return add(c.log, "li", text)
}

func (c *chat) scroll() { c.log.Set("scrollTop", c.log.Get("scrollHeight")) }
