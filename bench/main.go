//go:build linux

// Bench measures Sametick beside other transports. docs/benchmarks.md gives the method.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

const (
	ours = "sametick"
	// patience is how much longer than its measurement a run may take.
	patience = time.Minute
	// maxClients is what one proxy takes.
	maxClients = 1024
	minLength  = 100 * time.Millisecond
)

type settings struct {
	runs, clients int
	length        time.Duration
	procs         int    // of a server whose CPU is measured
	profiles      string // a directory, or empty
	progress      io.Writer
}

// report is a benchmark's result, which also marshals as JSON.
type report interface {
	// table writes tab-separated cells.
	table(w io.Writer)
}

var benchmarks = map[string]struct {
	run      func(context.Context, *launcher, settings) (report, error)
	defaults settings
}{
	"transport": {runTransport, settings{runs: 7, clients: 256, length: 1200 * time.Millisecond, procs: 1}},
	"reliable":  {runReliable, settings{runs: 3, clients: 12, length: 8 * time.Second}},
}

func main() {
	workIfAsked()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if len(args) == 0 || benchmarks[args[0]].run == nil {
		return fmt.Errorf("name a benchmark first: %s", strings.Join(slices.Sorted(maps.Keys(benchmarks)), " or "))
	}
	benchmark := benchmarks[args[0]]
	s := benchmark.defaults
	s.progress = stderr
	asJSON, err := s.parse(args[0], args[1:])
	if err != nil {
		return err
	}
	l, err := newLauncher(ctx)
	if err != nil {
		return err
	}
	defer l.close()
	if l.noENet != nil {
		fmt.Fprintln(stderr, "enet is missing:", l.noENet)
	}
	r, err := benchmark.run(ctx, l, s)
	if err != nil {
		return err
	}
	if asJSON {
		encoder := json.NewEncoder(stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	w := tabwriter.NewWriter(stdout, 0, 0, 3, ' ', 0)
	r.table(w)
	return w.Flush()
}

func (s *settings) parse(name string, args []string) (asJSON bool, err error) {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&asJSON, "json", false, "print one JSON object")
	flags.IntVar(&s.runs, "runs", s.runs, "how many times to run each contender")
	flags.IntVar(&s.clients, "clients", s.clients, "connections at once")
	flags.DurationVar(&s.length, "for", s.length, "how long each run measures")
	measuresCPU := s.procs > 0
	if measuresCPU {
		flags.IntVar(&s.procs, "procs", s.procs, "GOMAXPROCS of each Go server")
		flags.StringVar(&s.profiles, "profiles", "", "a `directory` for each Go server's CPU profile")
	}
	switch err = flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		flags.SetOutput(s.progress)
		flags.PrintDefaults()
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case s.runs < 1:
		err = errors.New("--runs must be at least 1")
	case s.clients < 1 || s.clients > maxClients:
		err = fmt.Errorf("--clients must be from 1 to %d", maxClients)
	case s.length < minLength:
		err = fmt.Errorf("--for must be at least %v", minLength)
	case measuresCPU && s.procs < 1:
		err = errors.New("--procs must be at least 1")
	case s.profiles != "":
		err = os.MkdirAll(s.profiles, 0o750)
	}
	return asJSON, err
}
