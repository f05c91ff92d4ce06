//go:build linux

package main

import (
	"fmt"
	"math"
)

// A run counts only if its clients decode this much.
const (
	minUpdates        = 0.95 // a tick, on average
	minSlowestUpdates = 0.5
	minRows           = 80 // an update, on average
)

// receipts are one client's counts so far.
type receipts struct {
	updates, rows int64
	reads         bool // it decodes rows
}

// audience is what all the clients decoded in the measured part of a run.
type audience struct {
	Updates float64
	Rows    float64 // in an update, on average, of those that were decoded
	Slowest float64 // the fewest updates of any
}

func audienceOf(before, after []receipts) audience {
	a := audience{Slowest: math.MaxFloat64}
	var read float64
	for i := range after {
		updates := float64(after[i].updates - before[i].updates)
		a.Updates += updates
		if after[i].reads {
			a.Rows, read = a.Rows+float64(after[i].rows-before[i].rows), read+updates
		}
		a.Slowest = min(a.Slowest, updates)
	}
	a.Rows /= max(read, 1)
	return a
}

// check allows one update for the window's edges.
func (a audience) check(clients int, ticks float64) error {
	switch mean := a.Updates / float64(clients); {
	case mean < minUpdates*ticks-1 || a.Slowest < max(minSlowestUpdates*ticks-1, 1):
		return fmt.Errorf("%w: in %.0f ticks the clients got %.1f snapshots each, and the slowest %.0f", errUndelivered, ticks, mean, a.Slowest)
	case a.Rows < minRows:
		return fmt.Errorf("%w: a snapshot had %.1f changed rows, where about 100 are in view", errUndelivered, a.Rows)
	}
	return nil
}
