//go:build !js

package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/probe"
)

type probeFlags struct {
	link   string
	seed   uint64
	length time.Duration
	json   bool
}

// Probe is the probe command, which needs no game.
func Probe() *cobra.Command {
	var f probeFlags
	cmd := &cobra.Command{
		Use: "probe (ADDRESS | --link SPEC)", Short: "Measure the path to a server, or a simulated link",
		Example: examples("sametick", "probe --link lte", "# While serve runs", "probe 127.0.0.1:7777"),
	}
	cmd.Flags().StringVar(&f.link, "link", "", "measure this `SPEC` in virtual time")
	cmd.Flags().Uint64Var(&f.seed, "seed", 1, "the seed of that link's randomness")
	cmd.Flags().DurationVar(&f.length, "for", 0, "how long to ping (default 5s to a server, and over a link 40,000 pings or its whole ping file)")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := f.measure(cmd, args)
		if err != nil {
			return err
		}
		warnOfNotes(cmd.ErrOrStderr(), r.Notes)
		if f.json {
			return writeJSON(cmd.OutOrStdout(), r)
		}
		return writeProbe(cmd.OutOrStdout(), r)
	}
	return cmd
}

func (f *probeFlags) measure(cmd *cobra.Command, args []string) (probe.Report, error) {
	simulated, most := cmd.Flags().Changed("link"), probe.MaxLength
	if simulated {
		most = probe.MaxLinkLength
	}
	bar, start := newProgress(cmd.ErrOrStderr()), time.Now()
	defer bar.clear()
	o := probe.Options{Seed: f.seed, Length: f.length, Progress: func(share float64) {
		if share == 0 { // the time that bandwidth took says nothing of the rest
			start = time.Now()
		}
		bar.show(share, time.Since(start))
	}}
	switch {
	case cmd.Flags().Changed("for") && (f.length <= 0 || f.length > most):
		return probe.Report{}, fmt.Errorf("--for must be above zero and at most %v, and is %v", most, f.length)
	case simulated && len(args) == 0:
		spec, err := netsim.Parse(f.link)
		if err != nil {
			return probe.Report{}, err
		}
		return probe.Link(spec, o), nil
	case simulated || len(args) != 1:
		return probe.Report{}, errors.New("give either one ADDRESS, the server's host:port or its invite, or --link SPEC")
	}
	ctx, stop := UntilSignal(cmd)
	defer stop()
	return probe.Server(ctx, args[0], cmp.Or(f.length, 5*time.Second), o.Progress)
}

func writeProbe(out io.Writer, r probe.Report) error {
	w := columns(out)
	if r.Received > 0 {
		fmt.Fprintf(w, "round trip\t%.1f ms median, %.1f ms p99, from %.1f to %.1f ms\n", r.RTT.P50, r.RTT.P99, r.RTT.Min, r.RTT.Max)
		fmt.Fprintf(w, "jitter\t%.1f ms, the round trip's standard deviation\n", r.Jitter)
	}
	fmt.Fprintf(w, "loss\t%.2f%%, %d of %d round trips\n", 100*r.Loss, r.Sent-r.Received, r.Sent)
	if r.Bursts.Count > 0 {
		fmt.Fprintf(w, "loss bursts\t%d, of %.1f on average and %d at most\n", r.Bursts.Count, r.Bursts.Mean, r.Bursts.Longest)
	}
	if r.Received > 0 {
		fmt.Fprintf(w, "bandwidth up\t%s\nbandwidth down\t%s\n", probedRate(r.Up), probedRate(r.Down))
	}
	fmt.Fprintf(w, "spec\t%s\n", r.Spec)
	if r.Plain != "" {
		fmt.Fprintf(w, "without the file\t%s\n", r.Plain)
	}
	return w.Flush()
}

func probedRate(bits int64) string {
	switch {
	case bits == 0:
		return "no limit found"
	case bits < 1e6:
		return fmt.Sprintf("%g kbit/s", float64(bits)/1e3)
	}
	return fmt.Sprintf("%g Mbit/s", float64(bits)/1e6)
}
