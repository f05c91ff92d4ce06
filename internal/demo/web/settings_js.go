package web

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall/js"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/demo/web/panel"
)

// settings are the sliders and switches. They outlast sessions.
type settings struct {
	link panel.Link
	off  sametick.Techniques
	// hold is a place in panel.Holds.
	hold int

	changed func()
	// refresh has, for each control, what makes it show the settings.
	refresh []func()
}

func newSettings(changed func()) *settings {
	s := &settings{changed: changed}
	for _, preset := range panel.Presets {
		button := add(byID("presets"), "button", preset.Name)
		button.Set("title", preset.Link.Spec())
		s.button(button, func() { s.link = preset.Link }, func() bool { return s.link == preset.Link })
	}
	s.slider("delay", func(v float64) { s.link.Delay = int(v) }, func() (float64, string) {
		return float64(s.link.Delay), fmt.Sprintf("%d ms", s.link.Delay)
	})
	s.slider("jitter", func(v float64) { s.link.Jitter = int(v) }, func() (float64, string) {
		return float64(s.link.Jitter), fmt.Sprintf("%d ms", s.link.Jitter)
	})
	s.slider("loss", func(v float64) { s.link.Loss = v }, func() (float64, string) {
		return s.link.Loss, fmt.Sprintf("%g%%", s.link.Loss)
	})
	byID("rate").Set("max", len(panel.Rates)-1)
	s.slider("rate", func(v float64) { s.link.Rate = panel.Rates[int(v)] }, func() (float64, string) {
		if s.link.Rate == 0 {
			return 0, "none"
		}
		return float64(slices.Index(panel.Rates, s.link.Rate)), fmt.Sprintf("%d kbit/s", s.link.Rate)
	})

	byID("hold").Set("max", len(panel.Holds)-1)
	s.slider("hold", func(v float64) { s.hold = int(v) }, func() (float64, string) {
		return float64(s.hold), panel.HoldName(panel.Holds[s.hold])
	})

	var all sametick.Techniques
	for _, t := range panel.Techniques() {
		all |= t.Bit
		s.technique(t)
	}
	s.button(byID("all-on"), func() { s.off = 0 }, func() bool { return s.off == 0 })
	s.button(byID("all-off"), func() { s.off = all }, func() bool { return s.off == all })
	s.show()
	return s
}

func (s *settings) apply(m match) error {
	m.SetOff(s.off & panel.TechniquesOf(m.Model()))
	return errors.Join(m.SetLink(s.link.Spec()), m.SetInputDelay(panel.Holds[s.hold]))
}

func (s *settings) show() {
	for _, refresh := range s.refresh {
		refresh()
	}
}

// bind runs set on a control's event, and refresh after any control's.
func (s *settings) bind(control js.Value, event string, set, refresh func()) {
	s.refresh = append(s.refresh, refresh)
	on(control, event, func(js.Value) {
		set()
		s.show()
		s.changed()
	})
}

func (s *settings) button(button js.Value, set func(), active func() bool) {
	s.bind(button, "click", set, func() { button.Call("setAttribute", "aria-pressed", active()) })
}

func (s *settings) slider(id string, set func(float64), get func() (position float64, reading string)) {
	slider, output := byID(id), byID(id+"-value")
	s.bind(slider, "input", func() { set(slider.Get("valueAsNumber").Float()) }, func() {
		position, reading := get()
		slider.Set("value", position)
		slider.Call("setAttribute", "aria-valuetext", reading)
		setText(output, reading)
	})
}

func (s *settings) technique(t panel.Technique) {
	row := add(byID("techniques"), "label", "")
	row.Set("className", "switch")
	var models []string
	for _, model := range menu.Models {
		if panel.TechniquesOf(model)&t.Bit != 0 {
			models = append(models, model.String())
		}
	}
	row.Get("dataset").Set("models", strings.Join(models, " "))
	box := add(row, "input", "")
	box.Set("type", "checkbox")
	box.Set("id", "use-"+t.Bit.String())
	add(row, "b", t.Title)
	add(row, "code", t.Bit.String())
	add(row, "small", t.Purpose)
	s.bind(box, "change", func() { s.off ^= t.Bit }, func() { box.Set("checked", s.off&t.Bit == 0) })
}
