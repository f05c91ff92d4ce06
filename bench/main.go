//go:build linux

// Bench measures Sametick beside its peers. docs/benchmarks.md gives the method.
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
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/sametick/sametick/examples/crowd"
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

	// These are the replication benchmark's.
	walkers    int
	rate       int    // ticks a second on sockets
	only       string // a part, or empty
	cpuProfile string // a file, or empty

	rows    int // of the rollback benchmark, which has no clients
	tickets int // of the matching benchmark, which has none either
}

// serverEnv is for a Go worker whose CPU is measured. Its profile has the name.
func (s settings) serverEnv(name string) []string {
	env := []string{"GOMAXPROCS=" + strconv.Itoa(s.procs)}
	if s.profiles != "" {
		env = append(env, profileVariable+"="+filepath.Join(s.profiles, name+".prof"))
	}
	return env
}

func (s settings) replicates() bool { return s.walkers > 0 }

// report is a benchmark's result, which also marshals as JSON.
type report interface {
	// table writes tab-separated cells.
	table(w io.Writer)
}

var benchmarks = map[string]struct {
	run      func(context.Context, *launcher, settings) (report, error)
	defaults settings
}{
	"transport":   {runTransport, settings{runs: 7, clients: 256, length: 1200 * time.Millisecond, procs: 1}},
	"reliable":    {runReliable, settings{runs: 3, clients: 12, length: 8 * time.Second}},
	"replication": {runReplication, settings{runs: 3, clients: 1000, length: 2 * time.Second, procs: 1, walkers: 10_000, rate: crowd.Game.TickRate}},
	"matching":    {runMatching, settings{runs: 5, length: 500 * time.Millisecond, tickets: 100_000}},
	"rollback":    {runRollback, settings{runs: 5, length: 500 * time.Millisecond, rows: 10_000}},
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
	var l *launcher
	if s.clients > 0 {
		if l, err = newLauncher(ctx); err != nil {
			return err
		}
		defer l.close()
		if l.noENet != nil && !s.replicates() {
			fmt.Fprintln(stderr, "enet is missing:", l.noENet)
		}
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
	connects, saves, matches := s.clients > 0, s.rows > 0, s.tickets > 0
	if connects {
		flags.IntVar(&s.clients, "clients", s.clients, "connections at once")
	}
	if saves {
		flags.IntVar(&s.rows, "rows", s.rows, "rows in the table")
	}
	if matches {
		flags.IntVar(&s.tickets, "tickets", s.tickets, "tickets in a pass")
	}
	flags.DurationVar(&s.length, "for", s.length, "how long each run measures")
	measuresCPU := s.procs > 0
	if measuresCPU {
		flags.IntVar(&s.procs, "procs", s.procs, "GOMAXPROCS of each Go server")
		flags.StringVar(&s.profiles, "profiles", "", "a `directory` for each Go server's CPU profile")
	}
	replicates := s.replicates()
	if replicates {
		flags.IntVar(&s.walkers, "walkers", s.walkers, "rows in the smaller world")
		flags.IntVar(&s.rate, "rate", s.rate, "the first tick rate to try on sockets")
		flags.StringVar(&s.only, "only", "", "run one `part`: "+strings.Join(parts, ", "))
		flags.StringVar(&s.cpuProfile, "cpuprofile", "", "a `file` for Sametick's CPU profile in the part that --only names")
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
	case matches && (s.tickets < fewestTickets || s.tickets > mostTickets):
		err = fmt.Errorf("--tickets must be from %d to %d", fewestTickets, mostTickets)
	case saves && (s.rows < fewestSoldiers || s.rows > mostSoldiers):
		err = fmt.Errorf("--rows must be from %d to %d", fewestSoldiers, mostSoldiers)
	case connects && (s.clients < 1 || s.clients > maxClients):
		err = fmt.Errorf("--clients must be from 1 to %d", maxClients)
	case s.length < minLength:
		err = fmt.Errorf("--for must be at least %v", minLength)
	case measuresCPU && s.procs < 1:
		err = errors.New("--procs must be at least 1")
	case replicates && (s.walkers < minWalkers || s.walkers > maxWalkers):
		err = fmt.Errorf("--walkers must be from %d to %d", minWalkers, maxWalkers)
	case replicates && (s.rate < minRate || s.rate > crowd.Game.TickRate):
		err = fmt.Errorf("--rate must be from %d to %d", minRate, crowd.Game.TickRate)
	case s.only != "" && !slices.Contains(parts, s.only):
		err = fmt.Errorf("--only must be one of %s", strings.Join(parts, ", "))
	case s.cpuProfile != "" && s.only == "":
		err = errors.New("--cpuprofile needs --only, to say which part")
	case s.profiles != "":
		err = os.MkdirAll(s.profiles, 0o750)
	}
	return asJSON, err
}
