package netsim

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	presetNames = "perfect, lan, wifi, dsl, lte and bungie"

	// SettingNames lists what a spec may set, for messages and help.
	SettingNames = "delay, distance, medium, jitter, loss, burst, dup, reorder, rate, queue, aqm, cross, priority, mtu, oversize, " +
		"ping, routers, ttl and reroute, each also as up.NAME or down.NAME, and the traces up and down"

	nothingLost  = "the link loses nothing; add a loss, such as loss=5%"
	nothingWaits = "nothing waits on a link of unlimited speed; add rate=, up= or down="
)

// preset looks up a named link. None sets Burst, so that any loss can follow it.
func preset(name string) (Spec, bool) {
	const ms = time.Millisecond
	switch strings.ToLower(name) {
	case "perfect":
		return Spec{}, true
	case "lan":
		return Spec{Delay: ms / 2, Jitter: ms / 10, Rate: 1e9, Queue: 1000}, true
	case "wifi":
		return Spec{Delay: 15 * ms, Jitter: 5 * ms, Loss: 0.01, Rate: 30e6}, true
	case "dsl":
		return Spec{Delay: 25 * ms, Jitter: 2 * ms, Loss: 0.002, Rate: 2e6}, true
	case "lte":
		return Spec{Delay: 40 * ms, Jitter: 10 * ms, Loss: 0.005, Rate: 10e6}, true
	case "bungie":
		return Spec{Delay: 200 * ms, Jitter: 20 * ms, Loss: 0.05, Rate: 64e3}, true
	}
	return Spec{}, false
}

// Parse reads a preset, settings, or a preset and then settings, with commas
// between: "wifi,loss=10%". An empty spec is a perfect link. Parse loads the
// files that the spec names, so a spec must not come from the network.
func Parse(spec string) (Spec, error) {
	from := files{trace: loadTrace}
	if full {
		from.ping, from.routers = loadRecording, loadRouters
	}
	return parse(spec, from)
}

// files loads what a spec names.
type files struct {
	trace   func(path string) (*Trace, error)
	ping    func(path string) (*Recording, error)
	routers func(path string) (*Routers, error)
}

func parse(spec string, from files) (Spec, error) {
	p := parser{files: from}
	first := true
	for part := range strings.SplitSeq(spec, ",") {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		if err := p.part(part, first); err != nil {
			return Spec{}, fmt.Errorf("link setting %#q: %w", part, err)
		}
		first = false
	}
	if full {
		return p.finishFull()
	}
	if err := p.finish(); err != nil {
		return Spec{}, err
	}
	return p.spec, nil
}

type setting struct{ name, value string }

func (s setting) blame(err error) error {
	return fmt.Errorf("link setting %#q: %w", s.name+"="+s.value, err)
}

type parser struct {
	spec   Spec
	length span
	down   bool // the direction, once the two are apart
	given  []setting
	files  files
}

func (p *parser) gave(name string) bool {
	return slices.ContainsFunc(p.given, func(s setting) bool { return s.name == name })
}

// finish checks the settings that depend on each other.
func (p *parser) finish() error {
	if err := p.checkBurst(); err != nil {
		return setting{"burst", formatNumber(p.spec.Burst)}.blame(err)
	}
	if s := p.spec; s.Queue != 0 && s.Rate == 0 && s.Up == nil && s.Down == nil {
		return fmt.Errorf("link setting `queue=%d`: %s", s.Queue, nothingWaits)
	}
	if p.spec.Loss == 0 {
		p.spec.Burst = 0
	}
	return nil
}

func (p *parser) part(part string, first bool) error {
	name, value, isSetting := strings.Cut(part, "=")
	if !isSetting {
		spec, known := preset(part)
		switch {
		case known && first:
			p.spec = spec
			return nil
		case known:
			return errors.New("a preset must come first, and only one is allowed, as in wifi,loss=10%")
		case !first && isDigit(part[0]):
			return errors.New("it has no name; commas separate settings, so write decimals with a point, as in loss=0.5%")
		}
		return errors.New("it is neither a preset nor name=value, as in delay=50ms; the presets are " + presetNames)
	}

	name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
	if p.gave(name) {
		return fmt.Errorf("%s is given twice; keep one", name)
	}
	p.given = append(p.given, setting{name, value})
	bare := name
	if way, rest, ok := strings.Cut(name, "."); full && ok && (way == "up" || way == "down") {
		bare = rest
	}
	isTrace := bare == "up" || bare == "down"
	if strings.Contains(value, "=") && !isTrace && bare != "ping" && bare != "routers" {
		return errors.New("it holds more than one setting; put commas between them, as in delay=50ms,loss=5%")
	}
	switch {
	case bare == name:
		return p.set(name, value)
	case isTrace:
		return errors.New("a trace is for one direction already; write up=FILE or down=FILE")
	}
	return nil // finishFull sets it, after all that is for both directions
}

func (p *parser) set(name, value string) (err error) {
	switch name {
	case "delay":
		p.spec.Delay, err = parseDuration(value)
	case "jitter":
		p.spec.Jitter, err = parseDuration(value)
	case "loss":
		p.spec.Loss, err = parseShare(value)
	case "burst":
		p.spec.Burst, err = parseBurst(value)
	case "dup":
		p.spec.Dup, err = parseShare(value)
	case "reorder":
		p.spec.Reorder, err = parseShare(value)
	case "rate":
		p.spec.Rate, err = parseRate(value)
	case "queue":
		p.spec.Queue, err = parseCount(value, "packets", 1, maxQueue)
	case "up":
		p.spec.Up, err = p.trace(value)
	case "down":
		p.spec.Down, err = p.trace(value)
	default:
		if full {
			return p.setFull(name, value)
		}
		err = fmt.Errorf("%q is unknown in a browser, whose settings are delay, jitter, loss, burst, dup, reorder, rate and queue", name)
	}
	return err
}

func (p *parser) trace(path string) (*Trace, error) {
	if path == "" {
		return nil, errors.New("the value is missing; give the path of a Mahimahi trace")
	}
	return p.files.trace(path)
}

func (p *parser) checkBurst() error {
	// The slack lets loss=80%,burst=4 through, whose limit is 4.000000000000001.
	const slack = 1 - 1e-9
	loss, burst := p.spec.Loss, p.spec.Burst
	switch least := shortestBurst(loss) * slack; {
	case burst == 0:
		return nil
	case loss == 0 && !p.gave("loss"):
		return errors.New(nothingLost)
	case loss == 1:
		return errors.New("at loss=100% a run of losses never ends; remove burst, or lower the loss")
	case burst < least:
		return fmt.Errorf("runs this short cannot add up to loss=%s; use burst=%s or more, or lower the loss",
			formatShare(loss), formatNumber(math.Ceil(least*100)/100))
	}
	return nil
}
