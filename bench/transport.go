//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"
)

const (
	// minDelivered is the share of payloads that must arrive each way for a run to count.
	minDelivered = 0.98
	// attempts allows for a run that a busy machine has spoilt.
	attempts = 3
	// settleTime lets the last measured payloads reach their clients.
	settleTime = 200 * time.Millisecond
)

var errUndelivered = errors.New("too few payloads arrived")

// transportReport has no ratio for a peer that is missing.
type transportReport struct {
	CPUVsFloor      *float64           `json:"cpu_vs_floor"`
	CPUVsENet       *float64           `json:"cpu_vs_enet"`
	CPUVsKCP        *float64           `json:"cpu_vs_kcp"`
	CPUVsQUIC       *float64           `json:"cpu_vs_quic"`
	AllocsPerPacket float64            `json:"allocs_per_packet"`
	Clients         int                `json:"clients"`
	Readings        []transportReading `json:"readings"`
	Missing         []string           `json:"missing"`
}

type transportReading struct {
	Name          string    `json:"name"`
	CPU           float64   `json:"cpu_us_per_client_tick"`
	Runs          []float64 `json:"cpu_us_runs,omitempty"`
	DeliveredUp   float64   `json:"delivered_up"`
	DeliveredDown float64   `json:"delivered_down"`
	allocs        float64
}

func runTransport(ctx context.Context, l *launcher, s settings) (report, error) {
	names, missing := l.present([]string{ours, "floor", "enet", "kcp", "quic"})
	runs := map[string][]transportReading{}
	j := job{clients: s.clients, warmUp: ticksIn(min(time.Second/2, s.length)), ticks: ticksIn(s.length)}
	for run := range s.runs {
		for _, name := range names {
			reading, err := retry(s, run, name, func() (transportReading, error) { return measureCPU(ctx, l, s, name, j) })
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(s.progress, "run %d: %s: %.2f µs\n", run+1, name, reading.CPU)
			runs[name] = append(runs[name], reading)
		}
	}
	r := transportReport{Clients: s.clients, Missing: missing}
	cpu := map[string]float64{}
	for _, name := range names {
		times := column(runs[name], func(r transportReading) float64 { return r.CPU })
		cpu[name] = median(times)
		r.Readings = append(r.Readings, transportReading{
			Name: name, CPU: cpu[name], Runs: times,
			DeliveredUp:   median(column(runs[name], func(r transportReading) float64 { return r.DeliveredUp })),
			DeliveredDown: median(column(runs[name], func(r transportReading) float64 { return r.DeliveredDown })),
		})
	}
	versus := func(name string) *float64 {
		if theirs, ok := cpu[name]; ok {
			return new(cpu[ours] / theirs)
		}
		return nil
	}
	r.CPUVsFloor, r.CPUVsENet, r.CPUVsKCP, r.CPUVsQUIC = versus("floor"), versus("enet"), versus("kcp"), versus("quic")
	r.AllocsPerPacket = median(column(runs[ours], func(r transportReading) float64 { return r.allocs }))
	return r, nil
}

// retry measures again while too little arrives.
func retry[R transportReading | tickReading](s settings, run int, name string, measure func() (R, error)) (R, error) {
	reading, err := measure()
	for try := 1; try < attempts && errors.Is(err, errUndelivered); try++ {
		fmt.Fprintf(s.progress, "run %d: %s: %v; trying again\n", run+1, name, err)
		reading, err = measure()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return reading, err
}

func measureCPU(ctx context.Context, l *launcher, s settings, name string, j job) (r transportReading, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.length+patience)
	defer cancel()
	server, err := l.start(ctx, name, j.args("server"), s.serverEnv(name)...)
	if err != nil {
		return r, err
	}
	defer server.stop()
	invitation, err := server.hear()
	if err != nil {
		return r, err
	}
	clients, err := l.start(ctx, name, j.args("clients"), "GOMAXPROCS=1")
	if err != nil {
		return r, err
	}
	defer clients.stop()
	clients.tell(invitation)
	served, serverErr := server.hear()
	time.Sleep(settleTime)
	clients.tell("report")
	heard, clientsErr := clients.hear()
	if err := errors.Join(serverErr, clientsErr); err != nil {
		return r, err
	}
	return readingOf(j, served+" "+heard)
}

// readingOf takes the server's figures, followed by the clients'.
func readingOf(j job, figures string) (r transportReading, err error) {
	var nanoseconds, allocs, up, down float64
	if _, err := fmt.Sscan(figures, &nanoseconds, &allocs, &up, &down); err != nil {
		return r, fmt.Errorf("the workers reported %q: %w", figures, err)
	}
	each, t := float64(j.clients*j.ticks), j.pattern()
	sentUp, sentDown := each*t.up.packets, each*t.down.packets
	r = transportReading{CPU: nanoseconds / 1e3 / each, DeliveredUp: up / sentUp, DeliveredDown: down / sentDown, allocs: allocs / (up + sentDown)}
	// A window's edge can fall on either side of one tick's payloads.
	if edge := float64(j.clients); up < minDelivered*sentUp-edge || down < minDelivered*sentDown-edge {
		return r, fmt.Errorf("%w: %.1f%% up and %.1f%% down", errUndelivered, 100*r.DeliveredUp, 100*r.DeliveredDown)
	}
	return r, nil
}

func (r transportReport) table(w io.Writer) {
	fmt.Fprintf(w, "%d clients\tµs per client per tick\tSametick's share\tdelivered up\tdelivered down\n", r.Clients)
	for _, c := range r.Readings {
		fmt.Fprintf(w, "%s\t%.2f\t%.2f\t%.1f%%\t%.1f%%\n", c.Name, c.CPU, r.Readings[0].CPU/c.CPU, 100*c.DeliveredUp, 100*c.DeliveredDown)
	}
	for _, name := range r.Missing {
		fmt.Fprintf(w, "%s\tmissing\n", name)
	}
	fmt.Fprintf(w, "\nSametick's allocations per packet: %.3g\n", r.AllocsPerPacket)
}
