package panel

import (
	"fmt"
	"time"
)

// Link is the position of the sliders. Each value applies to each direction.
type Link struct {
	Delay, Jitter int     // in milliseconds
	Loss          float64 // in percent
	Rate          int     // in kbit/s, or zero for no limit
}

// Rates are the stops of the slider for Link.Rate.
var Rates = []int{0, 1000, 256, 128, 64, 48, 32}

// Preset is a button that sets every slider.
type Preset struct {
	Name string
	Link Link
}

// Presets run from best to worst.
var Presets = []Preset{
	{"Perfect", Link{}},
	{"Wi-Fi", Link{Delay: 15, Jitter: 5, Loss: 1}},
	{"LTE", Link{Delay: 40, Jitter: 10, Loss: 0.5}},
	{"Overseas", Link{Delay: 100, Jitter: 5, Loss: 1}},
	{"Awful", Link{Delay: 200, Jitter: 20, Loss: 5, Rate: 64}},
}

// Spec is the link as Session.SetLink takes it.
func (l Link) Spec() string {
	spec := fmt.Sprintf("delay=%dms,jitter=%dms,loss=%g%%", l.Delay, l.Jitter, l.Loss)
	if l.Rate > 0 {
		spec += fmt.Sprintf(",rate=%dkbit", l.Rate)
	}
	return spec
}

// Holds are the stops of the slider for Session.SetInputDelay: automatic, none, and then whole frames at 60 Hz.
var Holds = []time.Duration{0, -1, frame, 2 * frame, 3 * frame, 4 * frame, 6 * frame, 9 * frame, 12 * frame}

const frame = time.Second / 60

// HoldName is the slider's reading at one of Holds.
func HoldName(hold time.Duration) string {
	switch {
	case hold == 0:
		return "automatic"
	case hold < 0:
		return "none"
	}
	return fmt.Sprintf("%.0f ms", hold.Seconds()*1000)
}
