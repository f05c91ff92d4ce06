//go:build !js

package commands

import (
	"fmt"
	"io"
	"os"
	"time"
)

// quietFor is how long work goes on before its progress is worth showing.
const quietFor = 2 * time.Second

// progress shows how far work has come: on one line of a terminal, or else on a new line now and then.
type progress struct {
	log      io.Writer
	terminal bool
	next     time.Duration
}

func newProgress(log io.Writer) *progress {
	p := &progress{log: log, next: quietFor}
	if file, ok := log.(*os.File); ok {
		info, err := file.Stat()
		p.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return p
}

func (p *progress) show(share float64, elapsed time.Duration) {
	if elapsed < p.next || share <= 0 || share >= 1 {
		return
	}
	left := time.Duration(float64(elapsed) * (1 - share) / share)
	text := fmt.Sprintf("%d%% played, about %v to go", int(100*share), max(left.Round(time.Second), time.Second))
	if p.terminal {
		p.next = elapsed + time.Second/4
		fmt.Fprintf(p.log, "\r%-40s", text)
	} else {
		p.next = elapsed + 5*time.Second
		fmt.Fprintln(p.log, text)
	}
}

// clear takes the line off a terminal.
func (p *progress) clear() {
	if p.terminal && p.next > quietFor {
		fmt.Fprintf(p.log, "\r%40s\r", "")
	}
}
