//go:build linux

package main

import (
	"context"
	"fmt"
	"time"
)

// sendReading is of choosing and encoding alone. Rows and bytes are for each client and tick.
type sendReading struct {
	Name    string    `json:"name"`
	World   int       `json:"world_rows"`
	Clients int       `json:"clients"`
	CPU     float64   `json:"cpu_ms_per_tick"`
	Runs    []float64 `json:"cpu_ms_runs,omitempty"`
	// PerClient is the part of CPU that is not done once for all, over the clients.
	PerClient float64 `json:"per_client_us,omitempty"`
	Rows      float64 `json:"rows_per_client"`
	Bytes     float64 `json:"bytes_per_client"`
}

// sender is a worker that runs a scene. It waits between runs, and so warms up only once.
type sender struct {
	*process
	job      job
	readings []sendReading
}

// sendTimeout bounds all the runs of a part.
func (s settings) sendTimeout() time.Duration {
	return time.Duration(s.runs+1) * (10*s.length + patience)
}

// startSender does not wait for the warm-up, whose end the worker's first line marks.
func startSender(ctx context.Context, l *launcher, s settings, j job, profiled bool) (*sender, error) {
	p, err := l.start(ctx, ours, j.args("scene"), s.crowdEnv(sceneName(j), profiled)...)
	return &sender{process: p, job: j}, err
}

func sceneName(j job) string { return fmt.Sprintf("send-%d-to-%d", j.walkers, j.clients) }

func (w *sender) measure(s settings) (sendReading, error) {
	w.tell("measure")
	r, err := hearReading[sendReading](w.process)
	if err != nil {
		return r, fmt.Errorf("%s: %w", sceneName(w.job), err)
	}
	r.Name, r.World, r.Clients = ours, w.job.walkers+w.job.clients, w.job.clients
	w.readings = append(w.readings, r)
	fmt.Fprintf(s.progress, "run %d: %s: %.3f ms\n", len(w.readings), sceneName(w.job), r.CPU)
	return r, nil
}

func medianSend(runs []sendReading) sendReading {
	m := runs[0]
	m.Runs = column(runs, func(r sendReading) float64 { return r.CPU })
	m.CPU = median(m.Runs)
	m.PerClient = median(column(runs, func(r sendReading) float64 { return r.PerClient }))
	m.Rows = median(column(runs, func(r sendReading) float64 { return r.Rows }))
	m.Bytes = median(column(runs, func(r sendReading) float64 { return r.Bytes }))
	return m
}
