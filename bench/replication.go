//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/sametick/sametick/examples/crowd"
)

const (
	partTick     = "tick"
	partColyseus = "colyseus"
	partScaling  = "scaling"
	partTick10x  = "tick10x"

	// Below minWalkers a view nears the whole world, and crowd takes ten times maxWalkers.
	minWalkers = 500
	maxWalkers = 100_000
	minRate    = 5
	// sceneWarmUp is the ticks in which most clients' odds finish their early lessons.
	sceneWarmUp = 100
)

var parts = []string{partTick, partColyseus, partScaling, partTick10x}

// replicationReport has no ratio for a part that was not run, or a peer that is missing.
type replicationReport struct {
	CPUVsColyseus    *float64 `json:"cpu_vs_colyseus"`
	TickVsFloor      *float64 `json:"tick_vs_floor"`
	PerClient10xRows *float64 `json:"per_client_10x_rows"`
	Send10xRows      *float64 `json:"send_10x_rows"`
	Tick10xRows      *float64 `json:"tick_10x_rows"`
	// FullRate says whether the runs on sockets kept crowd's own tick rate.
	FullRate *bool `json:"full_rate,omitempty"`

	Clients  int           `json:"clients"`
	Tick     *tickReading  `json:"tick,omitempty"`
	Floor    *floorReading `json:"floor,omitempty"`
	Tick10x  *tickReading  `json:"tick_10x,omitempty"`
	Encoding []sendReading `json:"encoding,omitempty"`
	Scaling  []sendReading `json:"scaling,omitempty"`
	Missing  []string      `json:"missing"`
}

func runReplication(ctx context.Context, l *launcher, s settings) (report, error) {
	r := &replicationReport{Clients: s.clients, Missing: []string{}}
	var err error
	if s.wants(partTick) || s.wants(partTick10x) {
		err = r.measureTicks(ctx, l, s)
	}
	if err == nil && s.wants(partColyseus) {
		err = r.measureColyseus(ctx, l, s)
	}
	if err == nil && s.wants(partScaling) {
		err = r.measureScaling(ctx, l, s)
	}
	return r, err
}

func (s settings) wants(part string) bool { return s.only == "" || s.only == part }

// crowdEnv leaves a host of crowd the collector's default, so that its memory is a real server's.
func (s settings) crowdEnv(name string, profiled bool) []string {
	env := append(s.serverEnv(name), "GOGC=100")
	if profiled && s.cpuProfile != "" {
		env = append(env, profileVariable+"="+s.cpuProfile)
	}
	return env
}

// ticksAt is never less than two.
func ticksAt(rate int, d time.Duration) int { return max(int(d*time.Duration(rate)/time.Second), 2) }

func crowdTicks(d time.Duration) int {
	return ticksAt(crowd.Game.TickRate, d)
}

func (r *replicationReport) table(w io.Writer) {
	if r.Tick != nil {
		fmt.Fprintf(w, "%d players\tms per tick\tcores\tpeak MiB\tticks/s\tframes/s\tslowest updates/s\trows\tpackets up\tpackets down\n", r.Clients)
		for _, t := range []*tickReading{r.Tick, r.Tick10x} {
			if t != nil {
				fmt.Fprintf(w, "%d walkers\t%.2f\t%.2f\t%.0f\t%.1f\t%.1f\t%.1f\t%.1f\t%.2f × %.0f B\t%.2f × %.0f B\n",
					t.Walkers, t.CPU, t.Cores, t.PeakRSS, t.TickRate, t.FrameRate, t.Slowest, t.Rows, t.PacketsUp, t.BytesUp, t.PacketsDown, t.BytesDown)
			}
		}
		if r.Floor != nil {
			fmt.Fprintf(w, "floor\t%.2f\n", r.Floor.CPU)
		}
		fmt.Fprintln(w)
	}
	for _, readings := range [][]sendReading{r.Encoding, r.Scaling} {
		if readings == nil {
			continue
		}
		fmt.Fprintln(w, "encoding\trows\tclients\tms per tick\trows per client\tbytes per client")
		for _, e := range readings {
			fmt.Fprintf(w, "%s\t%d\t%d\t%.3f\t%.1f\t%.0f\n", e.Name, e.World, e.Clients, e.CPU, e.Rows, e.Bytes)
		}
		fmt.Fprintln(w)
	}
	if r.Scaling != nil {
		fmt.Fprintf(w, "µs for each client\t%.2f, and %.2f with ten times the rows\n", r.Scaling[0].PerClient, r.Scaling[1].PerClient)
	}
	ratio := func(key string, value *float64) {
		if value != nil {
			fmt.Fprintf(w, "%s\t%.2f\n", key, *value)
		}
	}
	ratio("tick_vs_floor", r.TickVsFloor)
	ratio("cpu_vs_colyseus", r.CPUVsColyseus)
	ratio("per_client_10x_rows", r.PerClient10xRows)
	ratio("send_10x_rows", r.Send10xRows)
	ratio("tick_10x_rows", r.Tick10xRows)
	if r.FullRate != nil && !*r.FullRate {
		fmt.Fprintf(w, "\nThe runs on sockets had %.1f ticks a second, and not crowd's %d.\n", r.Tick.TickRate, crowd.Game.TickRate)
	}
	for _, name := range r.Missing {
		fmt.Fprintf(w, "%s\tmissing\n", name)
	}
}
