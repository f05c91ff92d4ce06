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
	presetNames  = "perfect, lan, wifi, dsl, lte and bungie"
	settingNames = "delay, jitter, loss, burst, dup, reorder, rate, queue, up, down and ping"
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
// trace files that the spec names, so a spec must not come from the network.
func Parse(spec string) (Spec, error) {
	return parse(spec, loadTrace)
}

func parse(spec string, load func(path string) (*Trace, error)) (Spec, error) {
	p := parser{load: load}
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
	if err := p.checkBurst(); err != nil {
		return Spec{}, fmt.Errorf("link setting `burst=%s`: %w", formatNumber(p.spec.Burst), err)
	}
	if s := p.spec; s.Queue != 0 && s.Rate == 0 && s.Up == nil && s.Down == nil {
		return Spec{}, fmt.Errorf("link setting `queue=%d`: nothing waits on a link of unlimited speed; add rate=, up= or down=", s.Queue)
	}
	if p.spec.Loss == 0 {
		p.spec.Burst = 0
	}
	return p.spec, nil
}

type parser struct {
	spec  Spec
	given []string
	load  func(path string) (*Trace, error)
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
	if slices.Contains(p.given, name) {
		return fmt.Errorf("%s is given twice; keep one", name)
	}
	p.given = append(p.given, name)
	if strings.Contains(value, "=") && name != "up" && name != "down" && name != "ping" {
		return errors.New("it holds more than one setting; put commas between them, as in delay=50ms,loss=5%")
	}
	return p.set(name, value)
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
		p.spec.Queue, err = parseQueue(value)
	case "up":
		p.spec.Up, err = p.trace(value)
	case "down":
		p.spec.Down, err = p.trace(value)
	case "ping":
		if !full {
			return errors.New("a browser cannot read a file")
		}
		if value == "" {
			return errors.New("the value is missing; give the path of a file that holds the output of ping")
		}
		p.spec.Ping, err = loadRecording(value)
	default:
		err = fmt.Errorf("%q is unknown; the settings are %s", name, settingNames)
	}
	return err
}

func (p *parser) trace(path string) (*Trace, error) {
	if path == "" {
		return nil, errors.New("the value is missing; give the path of a Mahimahi trace")
	}
	return p.load(path)
}

func (p *parser) checkBurst() error {
	// The slack lets loss=80%,burst=4 through, whose limit is 4.000000000000001.
	const slack = 1 - 1e-9
	loss, burst := p.spec.Loss, p.spec.Burst
	switch least := shortestBurst(loss) * slack; {
	case burst == 0:
		return nil
	case loss == 0 && !slices.Contains(p.given, "loss"):
		return errors.New("the link loses nothing; add a loss, such as loss=5%")
	case loss == 1:
		return errors.New("at loss=100% a run of losses never ends; remove burst, or lower the loss")
	case burst < least:
		return fmt.Errorf("runs this short cannot add up to loss=%s; use burst=%s or more, or lower the loss",
			formatShare(loss), formatNumber(math.Ceil(least*100)/100))
	}
	return nil
}
