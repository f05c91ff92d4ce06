//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"time"
)

const (
	fewestSoldiers, mostSoldiers = 100, 1_000_000
	// ringFrames is how many saved frames take turns, as in a window of 8 ticks.
	ringFrames = 8
)

type rollbackReport struct {
	SaveVsCopy         float64 `json:"save_vs_copy"`
	RestoreVsCopy      float64 `json:"restore_vs_copy"`
	HashVsCopy         float64 `json:"hash_vs_copy"`
	HashAfterVsCopy    float64 `json:"hash_after_vs_copy"`
	ChurnSaveVsCopy    float64 `json:"churn_save_vs_copy"`
	ChurnRestoreVsCopy float64 `json:"churn_restore_vs_copy"`
	// Allocs counts those of every measured save, restore, hash and blend.
	Allocs uint64          `json:"allocs"`
	Rows   int             `json:"rows"`
	Bytes  int             `json:"copy_bytes"`
	Scenes []rollbackScene `json:"scenes"`
}

type rollbackScene struct {
	Name      string       `json:"name"`
	Save      frameReading `json:"save"`
	Restore   frameReading `json:"restore"`
	Hash      frameReading `json:"hash"`
	HashAfter frameReading `json:"hash_after"`
	Blend     frameReading `json:"blend"`
}

// frameReading is the time of one operation, and of the plain copy that it is held against.
type frameReading struct {
	Time   float64 `json:"us"`
	Copy   float64 `json:"copy_us"`
	VsCopy float64 `json:"vs_copy"`
}

func runRollback(ctx context.Context, _ *launcher, s settings) (report, error) {
	r := rollbackReport{Rows: s.rows, Bytes: s.rows * soldierSize}
	for _, script := range scripts {
		b, err := newBattle(script, s.rows)
		if err != nil {
			return nil, err
		}
		var runs []lap
		for run := range s.runs {
			fmt.Fprintf(s.progress, "run %d: %s\n", run+1, script.name)
			if err := b.measure(ctx, s.length, &runs); err != nil {
				return nil, err
			}
		}
		reading := func(ours, floor operation) frameReading {
			a, b := column(runs, func(l lap) float64 { return l[ours] }), column(runs, func(l lap) float64 { return l[floor] })
			return frameReading{median(a), median(b), pairedRatio(a, b)}
		}
		r.Scenes = append(r.Scenes, rollbackScene{
			script.name, reading(save, plainSave), reading(restore, plainRestore),
			reading(hash, plainSave), reading(hashAfter, plainSave), reading(blend, plainSave),
		})
		r.Allocs += b.countAllocations()
		if b.err != nil {
			return nil, b.err
		}
	}
	moving, churning := r.Scenes[0], r.Scenes[len(r.Scenes)-1]
	r.SaveVsCopy, r.RestoreVsCopy, r.HashVsCopy, r.HashAfterVsCopy = moving.Save.VsCopy, moving.Restore.VsCopy, moving.Hash.VsCopy, moving.HashAfter.VsCopy
	r.ChurnSaveVsCopy, r.ChurnRestoreVsCopy = churning.Save.VsCopy, churning.Restore.VsCopy
	return r, nil
}

// measure adds a run: the median time of each operation, which an interrupt cannot move.
func (b *battle) measure(ctx context.Context, length time.Duration, runs *[]lap) error {
	var laps []lap
	for start := time.Now(); time.Since(start) < length && ctx.Err() == nil; {
		var l lap
		b.tick(func(op operation, do func()) {
			start := time.Now()
			do()
			l[op] = float64(time.Since(start)) / 1e3
		})
		laps = append(laps, l)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	var run lap
	for op := range run {
		run[op] = median(column(laps, func(l lap) float64 { return l[op] }))
	}
	*runs = append(*runs, run)
	return b.err
}

func (b *battle) countAllocations() (total uint64) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var before, after runtime.MemStats
	for range 4 * ringFrames {
		b.tick(func(_ operation, do func()) {
			runtime.ReadMemStats(&before)
			do()
			runtime.ReadMemStats(&after)
			total += after.Mallocs - before.Mallocs
		})
	}
	return total
}

func (r rollbackReport) table(w io.Writer) {
	fmt.Fprintln(w, "µs (× copy)\tcopy\tsave\trestore\thash\thash after\tblend")
	for _, s := range r.Scenes {
		fmt.Fprintf(w, "%s\t%.1f", s.Name, s.Save.Copy)
		for _, c := range []frameReading{s.Save, s.Restore, s.Hash, s.HashAfter, s.Blend} {
			fmt.Fprintf(w, "\t%.1f (%.2f)", c.Time, c.VsCopy)
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "\n%d rows in %d bytes, and %d allocations\n", r.Rows, r.Bytes, r.Allocs)
}
