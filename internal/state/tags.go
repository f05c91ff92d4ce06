package state

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Audience says who may know a field or a table.
type Audience uint8

// Each audience lies within the one before.
const (
	ToAll   Audience = 0
	ToOwner Audience = 1
	ToHost  Audience = 2
)

// option is a set of the words that a net tag can hold. Its bits are in Plan.Schema, so a new one goes last.
type option uint16

const (
	optPrecision option = 1 << iota
	optMin
	optMax
	optAngle
	optPosition
	optDiscrete
	optPress
	optTo
	optConst
	optRewind
	optUnreliable
	optRate
	optRotation
	optHeld
	optBy
	optUnpredicted

	optValued = optPrecision | optMin | optMax | optTo | optRate | optBy
	// optPerNumber treats each number alone, which a rotation cannot.
	optPerNumber = optMin | optMax | optAngle | optPosition
)

// optionNames is in the order of the option bits.
var optionNames = [...]string{
	"precision", "min", "max", "angle", "position", "discrete", "press", "to", "const", "rewind", "unreliable", "rate",
	"rotation", "held", "by", "unpredicted",
}

// String names the lowest option in the set.
func (o option) String() string {
	for i, name := range optionNames {
		if o&(1<<i) != 0 {
			return name
		}
	}
	return ""
}

// tags is a parsed net tag, with whatever the enclosing fields passed down.
type tags struct {
	set                       option
	precision, min, max, rate float64
	to                        Audience
}

func (t tags) has(o option) bool { return t.set&o != 0 }

// within lays t over the tags of the field that encloses it.
func (t tags) within(outer tags) tags {
	if t.has(optRotation) {
		outer.set &^= optPerNumber
	}
	if !t.has(optPrecision) {
		t.precision = outer.precision
	}
	if !t.has(optMin) {
		t.min = outer.min
	}
	if !t.has(optMax) {
		t.max = outer.max
	}
	t.to = max(t.to, outer.to)
	t.set |= outer.set
	return t
}

// looksLikeNetTag reports whether a struct tag that has no key "net" was meant to.
func looksLikeNetTag(tag string) bool {
	for i, part := range strings.Split(strings.ToLower(tag), `"`) {
		if quoted := i%2 == 1; quoted {
			if strings.Contains(part, "to=owner") || strings.Contains(part, "to=host") || strings.Contains(part, "precision=") {
				return true
			}
		} else if slices.Contains(strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune(" ,;:=", r) }), "net") {
			return true
		}
	}
	return false
}

func parseTags(text string) (tags, error) {
	var t tags
	for item := range strings.SplitSeq(text, ",") {
		name, value, valued := strings.Cut(item, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name == "" && !valued {
			continue
		}
		var o option
		for i, known := range optionNames {
			if name == known {
				o = 1 << i
			}
		}
		switch {
		case o == 0:
			return t, fmt.Errorf("unknown net option %q; the options are %s", name, strings.Join(optionNames[:], ", "))
		case t.has(o):
			return t, fmt.Errorf("the net option %s appears twice; keep one", name)
		case valued && o&optValued == 0:
			return t, fmt.Errorf("the net option %s takes no value; write it alone", name)
		case value == "" && o&optValued != 0:
			return t, fmt.Errorf("the net option %s needs a value; write %s=VALUE", name, name)
		}
		t.set |= o
		if err := t.setValue(o, value); err != nil {
			return t, err
		}
	}
	if t.has(optMin) && t.has(optMax) && t.min > t.max {
		return t, fmt.Errorf("min=%v is above max=%v; swap them", t.min, t.max)
	}
	return t, nil
}

func (t *tags) setValue(o option, value string) error {
	if o&optValued == 0 {
		return nil
	}
	if o == optBy {
		if value != "host" {
			return fmt.Errorf("by=%s names no decider; use by=host", value)
		}
		return nil
	}
	if o == optTo {
		switch value {
		case "owner":
			t.to = ToOwner
		case "host":
			t.to = ToHost
		default:
			return fmt.Errorf("to=%s names no audience; use to=owner or to=host", value)
		}
		return nil
	}
	x, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return fmt.Errorf("%s=%s is not a number; write one such as %[1]s=10", o, value)
	}
	if x < 1e-9 && o&(optPrecision|optRate) != 0 {
		return fmt.Errorf("%s=%s is too small; it must be at least 1e-9", o, value)
	}
	switch o {
	case optPrecision:
		t.precision = x
	case optMin:
		t.min = x
	case optMax:
		t.max = x
	default:
		t.rate = x
	}
	return nil
}
