//go:build !js

package server

import (
	"errors"
	"fmt"
	"io"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/replay"
)

// ErrRecording says that Options.Record failed or fell far behind. The match
// went on, and the replay is cut off there.
var ErrRecording = errors.New("the match was not fully recorded")

// record has the host record to out, unless that is nil.
func (m *Match) record(cfg *session.HostConfig, out io.Writer) {
	if out == nil {
		return
	}
	m.recorder = replay.NewRecorder(cfg.Rules, out)
	m.recorder.Failed = func(err error) { m.log.Error("the recording failed, and the match goes on", "error", err) }
	cfg.Recorder = m.recorder
}

// closeRecording reads the last State only if no panic has left it half made.
func (m *Match) closeRecording() {
	if m.recorder == nil {
		return
	}
	if m.host != nil && !m.panicked.Load() {
		_ = m.guard(func() { m.recorder.End(m.host.World()) })
	}
	if err := m.recorder.Close(); err != nil {
		m.fail(fmt.Errorf("%w: match %s: %w", ErrRecording, m.name, err))
	}
}
