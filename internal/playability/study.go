package playability

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

// A Study is a run for each model on each link of a Sweep.
type Study struct {
	Sweep Sweep
	Runs  [][]Run // by model, and then by step
	// Except says where the runs had other links than the Sweep's, as in "lte for player 2".
	Except []string
}

// A Run is one match of a Study.
type Run struct {
	Step
	*lab.Report
	mildest *lab.Report // the same model's first
}

// A Plan says how to make a Study.
type Plan struct {
	Sweep  Sweep
	Models []sametick.Model
	// Play plays one match, as lab.Run does. Up to Workers calls are under way at once.
	Play    func(model sametick.Model, link string, progress func(share float64)) (*lab.Report, error)
	Workers int
	// Progress hears what share of all the runs has been played, one call at a time.
	Progress func(share float64)
}

// Run plays the matches. It starts no more after one fails, and the first in order gives the error.
func (p Plan) Run() (*Study, error) {
	s := &Study{Sweep: p.Sweep}
	for range p.Models {
		s.Runs = append(s.Runs, make([]Run, len(p.Sweep.Steps)))
	}
	count := len(p.Models) * len(p.Sweep.Steps)
	var (
		errs, shares = make([]error, count), make([]float64, count)
		played       float64
		telling      sync.Mutex
		workers      sync.WaitGroup
		next         atomic.Int64
	)
	play := func(i int) {
		// The models take turns, so one that refuses the game does so at the start.
		model, step := i%len(p.Models), i/len(p.Models)
		progress := func(share float64) {
			telling.Lock()
			defer telling.Unlock()
			played, shares[i] = played+share-shares[i], share
			p.Progress(played / float64(count))
		}
		run := &s.Runs[model][step]
		run.Step = p.Sweep.Steps[step]
		if run.Report, errs[i] = p.Play(p.Models[model], run.Link, progress); errs[i] == nil {
			progress(1)
			return
		}
		if next.Store(int64(count)); count > 1 {
			errs[i] = fmt.Errorf("under %v on the link %s: %w", p.Models[model], run.Link, errs[i])
		}
	}
	for range min(max(p.Workers, 1), count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				play(i)
			}
		})
	}
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	for _, runs := range s.Runs {
		for i := range runs {
			runs[i].mildest = runs[0].Report
		}
	}
	return s, nil
}

// All returns the runs, model by model.
func (s *Study) All() (all []Run) {
	for _, runs := range s.Runs {
		all = append(all, runs...)
	}
	return all
}

func (s *Study) swept() bool { return s.Sweep.Setting != "" }
