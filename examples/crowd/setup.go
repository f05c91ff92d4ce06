package crowd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crowd/internal/tracks"
	"github.com/sametick/sametick/fixed"
)

const (
	defaultWalkers = 1000
	maxWalkers     = 1_000_000
	maxReckon      = 100 // metres
	maxInterval    = 10 * time.Second

	// unset is a fallback that no command line can give.
	unset = "\x00"
)

func setup(s *State, match *sametick.Setup) error {
	count := match.Int("walkers", -1, 0, maxWalkers)
	file := match.Text("tracks", unset)
	owned := match.Bool("owned", false)
	reckon, badReckon := parseReckon(match.Text("reckon", "0"))
	interval, badInterval := parseInterval(match.Text("interval", "0"))
	if err := errors.Join(badReckon, badInterval); err != nil {
		return err
	}
	walkers := sametick.Replication{Reckon: reckon, Interval: interval}

	switch {
	case file == unset:
	case file == "":
		return errors.New("tracks names no file; give one, as in tracks=people.csv")
	case count >= 0:
		return errors.New("tracks and walkers cannot both be set, as a recording brings its own walkers; drop one")
	case owned:
		return errors.New("tracks and owned cannot both be set, as a replay has no avatars to own; drop one")
	default:
		s.Walkers.Replicate(walkers)
		return s.load(match, file)
	}

	if count < 0 {
		count = defaultWalkers
	}
	avatars := sametick.Replication{Radius: sight, Viewpoint: true}
	if owned {
		avatars.OwnerSpeed = avatarSpeed + avatarSpeed/10
	}
	walkers.Radius = sight
	s.Walkers.Replicate(walkers)
	s.Avatars.Replicate(avatars)
	s.populate(match.Rand(0), count)
	return nil
}

func (s *State) load(match *sametick.Setup, file string) error {
	recording, err := tracks.ReadFile(file)
	if err != nil {
		return err
	}
	s.tape = record(recording)
	match.Lasts(time.Duration(s.tape.ticks) * time.Second / time.Duration(match.TickRate()))
	return nil
}

func parseReckon(text string) (fixed.Num, error) {
	metres, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if inRange := metres == 0 || metres >= 0.001 && metres <= maxReckon; err != nil || !inRange {
		return 0, fmt.Errorf("reckon is %q; use metres from 0.001 to %d, as in reckon=0.1, or 0 for none", text, maxReckon)
	}
	return fixed.Float(metres), nil
}

func parseInterval(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || d < 0 || d > maxInterval {
		return 0, fmt.Errorf("interval is %q; use a time with its unit, up to %v, as in interval=200ms", text, maxInterval)
	}
	return d, nil
}
