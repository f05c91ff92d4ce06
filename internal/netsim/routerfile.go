package netsim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxRoutersBytes = 1 << 20
	maxNodes        = 256
	maxWires        = 1024
	maxFailures     = 64
	maxFailTime     = 24 * time.Hour

	wireExample = "client paris delay=5ms"
)

func loadRouters(path string) (*Routers, error) {
	data, err := readStart(path, maxRoutersBytes+1)
	if err != nil {
		return nil, fmt.Errorf("%w; give the path of a file of links between routers", err)
	}
	if len(data) > maxRoutersBytes {
		return nil, fmt.Errorf("%s: the file is over %d MiB, which is too large for a list of at most %d links", path, maxRoutersBytes>>20, maxWires)
	}
	return parseRouters(path, data)
}

func parseRouters(path string, data []byte) (*Routers, error) {
	f := routerFile{names: []string{clientNode: "client", hostNode: "host"}}
	number := 0
	for line := range strings.Lines(decodeText(data)) {
		number++
		if err := f.line(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	if len(f.wires) == 0 {
		return nil, fmt.Errorf("%s: the file has no links; list one a line, as in %q", path, wireExample)
	}
	r := &Routers{path: path, nodes: len(f.names), wires: f.wires}
	r.plan()
	if toClient := r.eras[0].toward[clientNode]; toClient[hostNode].wire == noWire {
		var reached []string
		for node, s := range toClient {
			if s.length != Never {
				reached = append(reached, f.names[node])
			}
		}
		return nil, fmt.Errorf("%s: no path leads from client to host, only to %.200q; add a link, or check the names' spelling", path, strings.Join(reached, ", "))
	}
	return r, nil
}

type routerFile struct {
	names    []string // of the nodes
	wires    []wire
	failures int
}

// line reads two names and then settings, with blanks, commas or semicolons between.
func (f *routerFile) line(line string) error {
	line, _, _ = strings.Cut(strings.ToLower(line), "#")
	words := strings.FieldsFunc(strings.ReplaceAll(line, "=", " = "), func(r rune) bool {
		return isBlank(r) || strings.ContainsRune(`,;"`, r)
	})
	if len(words) == 0 {
		return nil
	}
	if len(words) < 2 || slices.Contains(words[:min(3, len(words))], "=") {
		return fmt.Errorf("a link starts with the names of its two ends, as in %q", wireExample)
	}
	w, err := parseWire(words[2:])
	if err != nil {
		return err
	}
	w.ends = [2]int{f.node(words[0]), f.node(words[1])}
	if f.wires = append(f.wires, w); w.fail != Never {
		f.failures++
	}
	switch {
	case w.ends[0] == w.ends[1]:
		return fmt.Errorf("the link joins %.40q to itself; name two different ends", words[0])
	case len(f.names) > maxNodes || len(f.wires) > maxWires || f.failures > maxFailures:
		return fmt.Errorf("the network is too large; keep to %d names, %d links and %d failures", maxNodes, maxWires, maxFailures)
	}
	return nil
}

func (f *routerFile) node(name string) int {
	if !slices.Contains(f.names, name) {
		f.names = append(f.names, name)
	}
	return slices.Index(f.names, name)
}

func parseWire(words []string) (wire, error) {
	w := wire{fail: Never, repair: Never}
	var length span
	var given []string
	for len(words) > 0 {
		if len(words) < 3 || words[1] != "=" {
			return w, fmt.Errorf("%.40q is not name=value; write a router's name as one word and decimals with a point, as in %q", words[0], wireExample)
		}
		name, value := words[0], words[2]
		if words = words[3:]; len(words) > 0 && (len(words) == 1 || words[1] != "=") {
			if !unicode.IsLetter([]rune(words[0])[0]) {
				return w, fmt.Errorf("%.40q follows %.40q; write decimals with a point, and no separator between thousands", words[0], name+"="+value)
			}
			value, words = value+" "+words[0], words[1:] // a unit, set apart
		}
		if slices.Contains(given, name) {
			return w, fmt.Errorf("%s is given twice; keep one, and put another link on another line", name)
		}
		if err := w.set(name, value, &length); err != nil {
			return w, fmt.Errorf("%.40q: %w", name+"="+value, err)
		}
		given = append(given, name)
	}
	if w.repair != Never && w.repair <= w.fail {
		return w, errors.New("the link is repaired before it fails; give fail= an earlier time than repair=")
	}
	if slices.Contains(given, "medium") && !slices.Contains(given, "distance") {
		return w, errors.New("the link has a medium but no length; add distance=, such as distance=640km")
	}
	w.delay += length.delay()
	return w, nil
}

func (w *wire) set(name, value string, length *span) (err error) {
	switch name {
	case "delay":
		w.delay, err = parseDuration(value)
	case "distance":
		length.metres, err = parseDistance(value)
	case "medium":
		length.speed, err = parseMedium(value)
	case "fail":
		w.fail, err = parseDurationUpTo(value, maxFailTime)
	case "repair":
		w.repair, err = parseDurationUpTo(value, maxFailTime)
	default:
		err = errors.New("a link between routers takes delay, distance, medium, fail and repair; put other settings in the link spec")
	}
	return err
}
