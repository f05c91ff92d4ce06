// Package playability plays a game in the lab over a range of links and
// models, judges each run, and lays the results out as tables and charts.
package playability

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/internal/netsim"
)

// maxValues is the most values in a Sweep.
const maxValues = 64

// A Sweep is the links to play on, the mildest first.
type Sweep struct {
	Setting string // the one that varies, or empty if there is one link
	Steps   []Step
}

// A Step is one value of a Sweep.
type Step struct {
	Value float64 // in milliseconds or percent
	Link  string  // the whole spec
}

// settings are those that can be swept.
var settings = map[string]struct {
	axis chart.Axis
	read func(netsim.Spec) float64
}{
	"delay":  {chart.Axis{Label: "One-way delay", Unit: "ms"}, func(s netsim.Spec) float64 { return float64(s.Delay) / 1e6 }},
	"jitter": {chart.Axis{Label: "Jitter", Unit: "ms"}, func(s netsim.Spec) float64 { return float64(s.Jitter) / 1e6 }},
	"loss":   {chart.Axis{Label: "Loss each way", Unit: "%"}, func(s netsim.Spec) float64 { return s.Loss * 1e9 / 1e7 }},
}

// Only is the Sweep that stays on one link.
func Only(link string) Sweep { return Sweep{Steps: []Step{{Link: link}}} }

// ParseSweep reads text such as "delay=0ms,50ms". Each value takes the place of that setting in link.
func ParseSweep(text, link string) (Sweep, error) {
	name, list, ok := strings.Cut(text, "=")
	s, values := Sweep{Setting: strings.ToLower(strings.TrimSpace(name))}, strings.Split(list, ",")
	setting, known := settings[s.Setting]
	switch {
	case !ok:
		return s, fmt.Errorf("write %q as SETTING=VALUES, such as delay=0ms,50ms,100ms", text)
	case !known:
		return s, fmt.Errorf("%q cannot be swept; use delay, jitter or loss", name)
	case strings.Contains(list, "="):
		return s, fmt.Errorf("%q holds more than one setting; sweep one, and give the rest in --link", text)
	case len(values) > maxValues:
		return s, fmt.Errorf("%d values are past the limit of %d", len(values), maxValues)
	}
	rest := slices.DeleteFunc(strings.Split(link, ","), func(part string) bool {
		name, _, _ := strings.Cut(part, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		return slices.Contains([]string{s.Setting, "up." + s.Setting, "down." + s.Setting}, name) || name == "" || name == "perfect"
	})
	for _, value := range values {
		part := s.Setting + "=" + strings.TrimSpace(value)
		alone, err := netsim.Parse(part)
		if err != nil {
			return s, err
		}
		step := Step{setting.read(alone), strings.Join(append(slices.Clip(rest), part), ",")}
		if _, err := netsim.Parse(step.Link); err != nil {
			return s, fmt.Errorf("the link %s: %w", step.Link, err)
		}
		if slices.ContainsFunc(s.Steps, func(other Step) bool { return other.Value == step.Value }) {
			return s, fmt.Errorf("%s is given twice; keep one", part)
		}
		s.Steps = append(s.Steps, step)
	}
	if len(s.Steps) < 2 {
		return s, fmt.Errorf("%q has one value; give at least two, or use --link", text)
	}
	slices.SortFunc(s.Steps, func(a, b Step) int { return cmp.Compare(a.Value, b.Value) })
	return s, nil
}

func (s Sweep) axis() chart.Axis { return settings[s.Setting].axis }

func (s Sweep) label(step Step) string { return amount(step.Value, s.axis().Unit) }

func amount(v float64, unit string) string {
	if unit == "%" {
		return chart.Number(v) + unit
	}
	return strings.TrimSpace(chart.Number(v) + " " + unit)
}
