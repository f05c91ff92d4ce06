package lab

import (
	"cmp"
	"io"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/replay"
)

// record returns what the host is to tell of each tick.
func (m *match) record(out io.Writer) model.Recorder {
	if out == nil {
		return nil
	}
	m.recorder = replay.NewWaitingRecorder(m.rules, out)
	return m.recorder
}

// recordStepsUntil keeps a verifier from running the Steps that the lab holds back.
func (m *match) recordStepsUntil(last uint64) {
	if m.recorder != nil {
		m.recorder.LastStep = last
	}
}

// endRecording must see the State whose hash the report gives.
func (m *match) endRecording() {
	if m.recorder != nil {
		m.recorder.End(m.host.World())
	}
}

// recorded completes the replay of a run, even of one that failed.
func (m *match) recorded(report *Report, err error) (*Report, error) {
	if m.recorder != nil {
		err = cmp.Or(err, m.recorder.Close())
	}
	if err != nil {
		return nil, err
	}
	return report, nil
}
