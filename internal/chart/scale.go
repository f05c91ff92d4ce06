package chart

import (
	"math"
	"strconv"
	"strings"
)

// An Axis says what a chart measures along one side.
type Axis struct {
	Label string // such as "Delay"
	Unit  string // such as "ms"
}

func (a Axis) title() string {
	if a.Label == "" || a.Unit == "" {
		return a.Label + a.Unit
	}
	return a.Label + " (" + a.Unit + ")"
}

func (a Axis) format(v float64) string {
	if math.IsNaN(v) {
		return Number(v)
	}
	return strings.TrimSpace(Number(v) + " " + a.Unit)
}

// Number writes v for people: three significant digits or the whole part, with
// commas between thousands. What is not finite is a dash.
func Number(v float64) string {
	if v == 0 {
		return "0"
	}
	return decimal(v, max(0, 2-int(math.Floor(math.Log10(math.Abs(v))))))
}

func decimal(v float64, places int) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return "–"
	case v == 0:
		return "0"
	case size >= 1e12 || size < 1e-6:
		return strconv.FormatFloat(v, 'g', 3, 64)
	}
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'f', places, 64), ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		whole += "." + fraction
	}
	if v < 0 {
		return "-" + whole
	}
	return whole
}

// drawable reports whether v is finite, with room to spare for a scale's arithmetic.
func drawable(v float64) bool { return math.Abs(v) < 1e300 }

// A scale maps values to pixels, and has its ticks at round values.
type scale struct {
	low, high, step float64
	from, to        float64 // the pixels of low and high
}

// newScale covers low to high in about five steps.
func newScale(low, high float64) scale {
	if size := max(math.Abs(low), math.Abs(high)); size < 1e-300 {
		low, high = 0, 1
	} else if high-low < size*1e-9 {
		low, high = low-size/10, high+size/10
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, times := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*times) <= 6 {
			step *= times
			break
		}
	}
	return scale{low: math.Floor(low/step+1e-9) * step, high: math.Ceil(high/step-1e-9) * step, step: step}
}

func (s scale) at(v float64) float64 {
	return tenth(s.from + (v-s.low)/(s.high-s.low)*(s.to-s.from))
}

func (s scale) ticks() []float64 {
	ticks := make([]float64, int(math.Round((s.high-s.low)/s.step))+1)
	for i := range ticks {
		ticks[i] = (math.Round(s.low/s.step) + float64(i)) * s.step
	}
	return ticks
}

func (s scale) label(tick float64) string {
	return decimal(tick, max(0, -int(math.Floor(math.Log10(s.step)+1e-9))))
}

func tenth(v float64) float64 { return math.Round(v*10) / 10 }
