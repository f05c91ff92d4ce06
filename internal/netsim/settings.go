package netsim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// prefixes limit a setting to one direction.
var prefixes = [2]string{"up.", "down."}

// setFull reads the settings that a browser goes without.
func (p *parser) setFull(name, value string) (err error) {
	switch s := &p.spec; name {
	case "distance":
		p.length.metres, err = parseDistance(value)
	case "medium":
		p.length.speed, err = parseMedium(value)
	case "aqm":
		s.CoDel, err = parseChoice(value, "none", "codel")
	case "cross":
		if value != "0" {
			s.Cross, err = parseRate(value)
		}
		if err == nil && s.Cross > maxCross {
			err = errors.New("the value is out of range; use at most " + formatRate(maxCross))
		}
	case "priority":
		s.Priority, err = parseChoice(value, "none", "game")
	case "mtu":
		s.MTU, err = parseCount(value, "bytes", minMTU, maxMTU)
	case "oversize":
		s.DropOversize, err = parseChoice(value, "fragment", "drop")
	case "ping":
		if value == "" {
			return errors.New("the value is missing; give the path of a file that holds the output of ping")
		}
		s.Ping, err = p.files.ping(value)
	case "routers":
		if value == "" {
			return errors.New("the value is missing; give the path of a file of links between routers")
		}
		s.Routers, err = p.files.routers(value)
	case "ttl":
		s.TTL, err = parseCount(value, "hops", 1, maxTTL)
	case "reroute":
		if s.Reroute, err = parseDuration(value); err == nil && s.Reroute == 0 {
			err = errors.New("no router notices a failure at once; give a time such as 50ms")
		}
	default:
		err = fmt.Errorf("%q is unknown; the settings are %s", name, SettingNames)
	}
	return err
}

func parseChoice(text, off, on string) (bool, error) {
	if !strings.EqualFold(text, off) && !strings.EqualFold(text, on) {
		return false, fmt.Errorf("the value is unknown; use %s or %s", on, off)
	}
	return strings.EqualFold(text, on), nil
}

// need is what some settings would do nothing without.
type need struct {
	settings []string
	lack     string
	met      func(p *parser) bool
	clear    func(s *Spec)
}

func needs() []need {
	return []need{
		{
			[]string{"burst"}, nothingLost,
			func(p *parser) bool { return p.spec.Loss > 0 || p.gave("loss") },
			func(s *Spec) { s.Burst = 0 },
		},
		{
			[]string{"queue", "aqm", "cross"}, nothingWaits,
			func(p *parser) bool { return p.spec.Rate > 0 || p.spec.trace(p.down) != nil },
			func(s *Spec) { s.Queue, s.CoDel, s.Cross = 0, false, 0 },
		},
		{
			[]string{"priority"}, "there is nothing to go ahead of; add cross=, such as cross=1Mbit",
			func(p *parser) bool { return p.spec.Cross > 0 || p.gave("cross") && p.spec.Rate > 0 },
			func(s *Spec) { s.Priority = false },
		},
		{
			[]string{"oversize"}, "no packet is too large; add mtu=, such as mtu=1280",
			func(p *parser) bool { return p.spec.MTU > 0 },
			func(s *Spec) { s.DropOversize = false },
		},
		{
			[]string{"ttl", "reroute"}, "the link has no routers; add routers=FILE",
			func(p *parser) bool { return p.spec.Routers != nil },
			func(s *Spec) { s.TTL, s.Reroute = 0, 0 },
		},
		{
			[]string{"medium"}, "the link has no length; add distance=, such as distance=4263km",
			func(p *parser) bool { return p.gave("distance") },
			func(*Spec) {},
		},
	}
}

// finishFull works out each direction. A setting for one beats the same for both.
func (p *parser) finishFull() (Spec, error) {
	sides, split := [2]parser{*p, *p}, false
	for i := range sides {
		side := &sides[i]
		side.down, side.given = i == 1, slices.Clone(p.given)
		for _, g := range p.given {
			if name, ok := strings.CutPrefix(g.name, prefixes[i]); ok {
				if err := side.set(name, g.value); err != nil {
					return Spec{}, g.blame(err)
				}
				side.given, split = append(side.given, setting{name, g.value}), true
			}
		}
	}
	for _, n := range needs() {
		met := [2]bool{n.met(&sides[0]), n.met(&sides[1])}
		for _, g := range p.given {
			for i := range sides {
				name, oneWay := strings.CutPrefix(g.name, prefixes[i])
				if slices.Contains(n.settings, name) && !met[i] && (oneWay || !met[1-i]) {
					return Spec{}, g.blame(errors.New(n.lack))
				}
			}
		}
		for i := range sides {
			if split && !met[i] {
				n.clear(&sides[i].spec)
			}
		}
	}
	for i := range sides {
		s := &sides[i].spec
		if s.Delay += sides[i].length.delay(); s.Delay > maxDelay {
			return Spec{}, fmt.Errorf("link setting `distance`: with the delay it takes %v; keep the two to %.0fs", s.Delay, maxDelay.Seconds())
		}
		if s.Cross == 0 {
			s.Priority = false
		}
		if err := sides[i].finish(); err != nil {
			return Spec{}, err
		}
	}
	spec, back := sides[0].spec, sides[1].spec
	if back != spec {
		spec.Back = &back
	}
	return spec, nil
}

// fullSettings lists what a browser goes without, as settings does.
func (s Spec) fullSettings() []setting {
	var ping, routers string
	if s.Ping != nil {
		ping = s.Ping.path
	}
	if s.Routers != nil {
		routers = s.Routers.path
	}
	return []setting{
		{"aqm", when(s.CoDel, "codel")},
		{"cross", when(s.Cross != 0, formatRate(s.Cross))},
		{"priority", when(s.Priority, "game")},
		{"mtu", when(s.MTU != 0, formatNumber(float64(s.MTU)))},
		{"oversize", when(s.DropOversize, "drop")},
		{"ping", ping},
		{"routers", routers},
		{"ttl", when(s.TTL != 0, formatNumber(float64(s.TTL)))},
		{"reroute", when(s.Reroute != 0, s.Reroute.String())},
	}
}

// Trip is the usual round trip of a small packet on the idle link: the delays, the
// routes before any failure, and a recording's mean.
func (s Spec) Trip() time.Duration {
	var trip time.Duration
	for _, way := range [2]Spec{s, s.way(true)} {
		trip += way.Delay
		if way.Ping != nil {
			trip += way.Ping.mean / 2
		}
		if way.Routers != nil {
			trip += way.Routers.eras[0].toward[hostNode][clientNode].length.Truncate(time.Microsecond)
		}
	}
	return trip
}
