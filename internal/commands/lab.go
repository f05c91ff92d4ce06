//go:build !js

package commands

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

type labFlags struct {
	matchFlags
	topology, link, fault, pcap string
	players, frameRate          int
	length                      time.Duration
	seed                        uint64
	off, linkFor, linkAt        []string
	json                        bool
}

func labCommand(program string, games []Game) *cobra.Command {
	var f labFlags
	cmd := &cobra.Command{
		Use: "lab", Short: "Play with bots on a simulated network, and report how it felt", Args: cobra.NoArgs,
		Example: "  " + program + " lab --players 16 --link lte,loss=5% --link-at 30s=bungie --off rewind",
	}
	game := gameFlag(cmd, games)
	f.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.topology, "topology", "dedicated", "who talks to whom: dedicated")
	flags.IntVar(&f.players, "players", 4, "the number of bots")
	flags.StringVar(&f.link, "link", "perfect", "each player's link, as a `SPEC`: a preset (perfect, lan, wifi, dsl, lte, bungie), "+
		"settings (delay, jitter, loss, burst, dup, reorder, rate, queue, up, down), or both")
	flags.StringArrayVar(&f.linkFor, "link-for", nil, "one player's own link, as `PLAYER=SPEC`, counting from 1; may be repeated")
	flags.StringArrayVar(&f.linkAt, "link-at", nil, "the other links from a time on, as `TIME=SPEC`; may be repeated")
	flags.StringVar(&f.fault, "fault", "", "a mishap that strikes mid-run, by `NAME`: outage or address-change")
	flags.DurationVar(&f.length, "for", 0, "how long the bots play, in virtual time (default 1m, or the match's length if the game knows it)")
	flags.Uint64Var(&f.seed, "seed", 1, "the same seed gives the same run")
	flags.IntVar(&f.frameRate, "frame-rate", 0, "frames a second on each client, in place of the tick rate")
	flags.StringArrayVar(&f.off, "off", nil, "`TECHNIQUES` to do without: all, or some of "+(^sametick.Techniques(0)).String())
	flags.StringVar(&f.pcap, "pcap", "", "write every datagram to this `FILE`")
	flags.BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		g, err := game()
		if err = cmp.Or(err, f.parse(cmd), positive("players", f.players)); err != nil {
			return err
		}
		if f.length <= 0 && cmd.Flags().Changed("for") {
			return positive("for", f.length)
		}
		if f.frameRate == 0 && cmd.Flags().Changed("frame-rate") {
			return positive("frame-rate", f.frameRate)
		}
		if f.topology != "dedicated" {
			return fmt.Errorf("--topology: there is no topology %q; use dedicated", f.topology)
		}
		return g.lab(cmd, &f)
	}
	return cmd
}

func runLab[S, I any](cmd *cobra.Command, f *labFlags, game *sametick.Game[S, I], hooks sametick.Hooks[S]) error {
	opts := lab.Options[S]{
		Players: f.players, Link: f.link, Fault: lab.Fault(f.fault), For: f.length, Seed: f.seed, FrameRate: f.frameRate,
		TickRate: f.tickRate, MaxRewind: f.maxRewind, TimeDelay: f.timeDelay, Settings: f.settings, Hooks: hooks,
	}
	var err error
	if opts.LinkFor, err = pairs("link-for", "PLAYER=SPEC, such as 2=lte", f.linkFor, strconv.Atoi); err != nil {
		return err
	}
	if opts.LinkAt, err = pairs("link-at", "TIME=SPEC, such as 10s=lte", f.linkAt, time.ParseDuration); err != nil {
		return err
	}
	for _, text := range f.off {
		var off sametick.Techniques
		if err := off.UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("--off: %w", err)
		}
		opts.Off |= off
	}
	file := &lateFile{name: f.pcap}
	if f.pcap != "" {
		opts.Capture = file
	}
	recording := &lateFile{name: f.record}
	if f.record != "" {
		opts.Record = recording
	}
	start := time.Now()
	report, err := lab.Run(game, opts)
	if err = cmp.Or(err, file.Close(), recording.Close()); err != nil {
		return err
	}
	took := time.Since(start).Seconds()
	fmt.Fprintf(cmd.ErrOrStderr(), "played %.4g s in %.2f s, %.0f times real time\n", report.Seconds, took, report.Seconds/took)
	if f.json {
		return writeJSON(cmd.OutOrStdout(), report)
	}
	return writeReport(cmd.OutOrStdout(), report)
}

// lateFile creates its file on the first write, so that a run that never
// starts leaves an earlier capture alone.
type lateFile struct {
	name string
	file *os.File
}

func (f *lateFile) Write(b []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.Create(f.name); err != nil {
			return 0, err
		}
	}
	return f.file.Write(b)
}

func (f *lateFile) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}

func writeReport(out io.Writer, r *lab.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintf(w, "%s, %d players, %.4g s, seed %d\n\n", r.Game, len(r.Players), r.Seconds, r.Seed)
	spread := func(name string, s lab.Spread) {
		fmt.Fprintf(w, "%s\t%.1f ms median, %.1f ms p99\n", name, s.P50, s.P99)
	}
	spread("input delay", r.InputDelay)
	spread("view age", r.ViewAge)
	spread("round trip", r.RTT)
	fmt.Fprintf(w, "corrections\t%d\n", r.Corrections)
	fmt.Fprintf(w, "stalled\t%.2f%% of ticks\n", 100*r.Stalled)
	fmt.Fprintf(w, "each client\t%.0f B/s up, %.0f B/s down, %.1f updates/s\n", r.Up, r.Down, r.Updates)
	fmt.Fprintf(w, "snapshots\t%.2f B for each row and update\n", r.BytesPerEntityTick)
	fmt.Fprintf(w, "rows\t%d sent, %d postponed\n", r.RowUpdates, r.RowsPostponed)
	fmt.Fprintf(w, "position error\t%.3g median, %.3g p99, %.3g at most\n", r.PositionError.P50, r.PositionError.P99, r.PositionError.Max)
	for _, name := range slices.Sorted(maps.Keys(r.Events)) {
		if e := r.Events[name]; e.Predicted > 0 {
			fmt.Fprintf(w, "%s\t%d predicted, %.1f%% confirmed\n", name, e.Predicted, 100*float64(e.Confirmed)/float64(e.Predicted))
		}
	}
	fmt.Fprintf(w, "resumes\t%d\n", r.Resumes)
	fmt.Fprintf(w, "disconnects\t%d\n", r.Disconnects)
	for i, p := range r.Players {
		if p.Error != "" {
			fmt.Fprintf(w, "  player %d\t%s\n", i+1, p.Error)
		}
	}
	fmt.Fprintf(w, "converged\t%t\n", r.Converged)
	fmt.Fprintf(w, "final hash\t%s\n", r.FinalHash)
	return w.Flush()
}
