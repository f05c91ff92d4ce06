//go:build !js

package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/playability"
	"github.com/sametick/sametick/lab"
)

// studyFlags are those that make many runs of one, and draw them.
type studyFlags struct {
	models    modelList
	sweeps    []string
	html, svg string
}

// add follows matchFlags.add, whose --sync it turns into a list.
func (f *studyFlags) add(flags *pflag.FlagSet) {
	sync := flags.Lookup("sync")
	sync.Value, sync.Usage = &f.models, sync.Usage+"; several, with commas between, are compared"
	flags.StringArrayVar(&f.sweeps, "sweep", nil, "play at each of some values of the link's delay, jitter or loss, as `SETTING=VALUES`, such as delay=0ms,50ms,100ms")
	flags.StringVar(&f.html, "html", "", "write a page with charts and verdicts to this `FILE`")
	flags.StringVar(&f.svg, "svg", "", "write each of the page's charts as a file in this `DIR`")
}

// modelList is the value of --sync.
type modelList []sametick.Model

func (l *modelList) Type() string { return "models" }

func (l *modelList) String() string {
	var names []string
	for _, m := range *l {
		names = append(names, m.String())
	}
	return strings.Join(names, ",")
}

func (l *modelList) Set(text string) error {
	*l = nil
	for name := range strings.SplitSeq(text, ",") {
		var m sametick.Model
		if err := m.UnmarshalText([]byte(name)); err != nil {
			return err
		}
		if m == 0 && strings.Contains(text, ",") {
			return errors.New("a model is missing beside a comma")
		} else if slices.Contains(*l, m) {
			return fmt.Errorf("%v is given twice; keep one", m)
		}
		*l = append(*l, m)
	}
	return nil
}

// plan checks all that it can before the first run, as the last may be a long way off.
func (f *labFlags) plan() (plan playability.Plan, err error) {
	plan = playability.Plan{Sweep: playability.Only(f.link), Models: f.models}
	if len(f.sweeps) > 1 {
		return plan, errors.New("--sweep is given twice; sweep one setting at a time")
	}
	for _, text := range f.sweeps {
		if plan.Sweep, err = playability.ParseSweep(text, f.link); err != nil {
			return plan, fmt.Errorf("--sweep: %w", err)
		}
	}
	if len(plan.Models)*len(plan.Sweep.Steps) > 1 && f.pcap+f.record != "" {
		return plan, errors.New("--pcap and --record hold one run; leave them out, or use one model and no --sweep")
	}
	if f.cheat != "" && (len(plan.Models)*len(plan.Sweep.Steps) > 1 || f.html+f.svg != "") {
		return plan, errors.New("--cheat gives one run's outcome, which charts and verdicts would hide; use one model, and no --sweep, --html or --svg")
	}
	if sameFile(f.html, f.pcap) || sameFile(f.html, f.record) || sameFile(f.pcap, f.record) {
		return plan, errors.New("two of --html, --pcap and --record name one file; give each its own")
	}
	if f.html != "" {
		if err := writable(f.html); err != nil {
			return plan, fmt.Errorf("--html: %w", err)
		}
	}
	if f.svg != "" {
		if err := os.MkdirAll(f.svg, 0o750); err != nil {
			return plan, fmt.Errorf("--svg: %w", err)
		}
	}
	return plan, nil
}

// checkSwept refuses a sweep whose link nobody would use.
func checkSwept[S any](opts *lab.Options[S]) error {
	free := opts.Players
	for player := range opts.LinkFor {
		if player >= 1 && player <= opts.Players {
			free--
		}
	}
	hostGoes := strings.HasPrefix(string(opts.Fault), "host-")
	hosted := opts.Topology == lab.Hosted || opts.Topology == "" && (opts.Migrate || hostGoes)
	_, hostsOwn := opts.LinkFor[1]
	_, atStart := opts.LinkAt[0]
	switch between := hosted || opts.Topology == lab.Mesh; {
	case atStart:
		return errors.New("--link-at replaces the swept link from the start; give it a later time, or use --link")
	case between && opts.Players == 1:
		return errors.New("a lone player who hosts uses no link; add players, or use --topology dedicated")
	case free == 0:
		return errors.New("--link-for gives every player a link of their own, so none is swept; leave a player out of it")
	case hosted && hostsOwn && !hostGoes:
		return errors.New("player 1 hosts, so --link-for 1= sets every link and none is swept; give it to another player")
	case between && free == 1:
		return errors.New("--link-for sets every link between players, so none is swept; leave two players out of it")
	}
	return nil
}

// workers is how many matches may be played at once. Hooks may keep things outside the State, so a game that has any plays one at a time.
func workers[S any](h sametick.Hooks[S]) int {
	if h.Start == nil && h.Admit == nil && h.Leave == nil && h.Message == nil && h.AfterTick == nil && h.Desync == nil && h.Violation == nil && h.Stop == nil {
		return runtime.GOMAXPROCS(0)
	}
	return 1
}

// study plays a plan.
func study[S, I any](plan playability.Plan, game *sametick.Game[S, I], opts lab.Options[S], log io.Writer) (*playability.Study, error) {
	plan.Play = func(model sametick.Model, link string, progress func(float64)) (*lab.Report, error) {
		own := opts
		own.Sync, own.Link, own.Progress = model, link, progress
		return lab.Run(game, own)
	}
	start := time.Now()
	meter := newProgress(log)
	plan.Progress = func(share float64) { meter.show(share, time.Since(start)) }
	s, err := plan.Run()
	if meter.clear(); err != nil {
		return nil, err
	}
	for _, player := range slices.Sorted(maps.Keys(opts.LinkFor)) {
		s.Except = append(s.Except, fmt.Sprintf("%s for player %d", cmp.Or(opts.LinkFor[player], "perfect"), player))
	}
	for _, at := range slices.Sorted(maps.Keys(opts.LinkAt)) {
		s.Except = append(s.Except, fmt.Sprintf("%s from %v on", cmp.Or(opts.LinkAt[at], "perfect"), at))
	}
	took, played := time.Since(start).Seconds(), 0.0
	for _, r := range s.All() {
		played += r.Seconds
	}
	fmt.Fprintf(log, "played %.6g s in %.2f s, %.0f times real time\n", played, took, played/took)
	return s, nil
}

// print writes a single run's report, or else the table of them all.
func (f *labFlags) print(out io.Writer, s *playability.Study) error {
	runs := s.All()
	for i := 0; !f.bytes && i < len(runs); i++ {
		runs[i].Bytes = nil // they were only for the charts
	}
	switch {
	case len(runs) == 1 && f.json:
		return writeJSON(out, runs[0].Report)
	case len(runs) == 1:
		return writeReport(out, runs[0].Report)
	case f.json:
		return writeJSON(out, s.Summary())
	}
	return s.WriteText(out)
}
