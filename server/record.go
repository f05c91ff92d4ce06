//go:build !js

package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/replay"
)

// ErrRecording says that Options.Record or KeepFlagged failed or fell far behind. The match
// went on, and the replay is cut off there.
var ErrRecording = errors.New("the match was not fully recorded")

// recording is one replay, written to Options.Record, to a spool, or to both.
type recording struct {
	recorder *replay.Recorder // or nil
	out      io.Writer        // or nil
	spool    *spool           // or nil
	failed   func(error)
	cut      error // why the spool is short or missing, once the match is over

	mu               sync.Mutex
	outErr, spoolErr error
}

// record has the host record, if anyone wants that. Without a lobby, a spool that
// cannot be made is an error. With one, the match is better unrecorded than unplayed.
func (m *Match) record(cfg *session.HostConfig, out io.Writer, keepFlagged string) error {
	r := &m.recording
	r.out, r.failed = out, func(err error) {
		if errors.Is(err, errSpoolFull) {
			m.log.Info("the rest of the match is not recorded for review", "reason", err)
		} else {
			m.log.Error("the recording failed, and the match goes on", "error", err)
		}
	}
	cfg.Sanctioned = m.sanctioned
	var limit int64
	dir := keepFlagged
	if m.places != nil {
		limit, dir = m.places.docket.maxReplay, cmp.Or(dir, m.places.docket.dir)
	}
	if keepFlagged != "" {
		limit = max(limit, maxKept)
	}
	if limit > 0 {
		if r.spool, r.spoolErr = newSpool(dir, m.name, keepFlagged != "", limit); r.spoolErr != nil && m.places == nil {
			return fmt.Errorf("the directory for flagged matches: %w", r.spoolErr)
		} else if r.spoolErr != nil {
			m.log.Error("the match will have no replay if it is flagged", "error", r.spoolErr)
		}
	}
	if file, ok := out.(syncer); ok {
		r.recorder = replay.NewRecorder(cfg.Rules, syncedRecording{r, file})
	} else if out != nil || r.spool != nil {
		r.recorder = replay.NewRecorder(cfg.Rules, r)
	}
	if r.recorder != nil {
		r.recorder.Failed = func(err error) {
			if !errors.Is(err, errNowhere) {
				r.failed(err)
			}
		}
		cfg.Recorder = r.recorder
	}
	return nil
}

// sanctioned implements session.HostConfig.Sanctioned.
func (m *Match) sanctioned(v sametick.Violation) {
	r := &m.recording
	if r.recorder != nil {
		r.recorder.Violation(v)
	}
	if r.spool != nil && v.Sanction.Review {
		r.spool.flagged = true
	}
	if m.places != nil {
		m.places.docket.add(v)
	}
}

// errNowhere stops the recorder once each of its writers has failed, and has said so.
var errNowhere = errors.New("the replay has nowhere left to go")

// Write lets each of the two go on if the other fails.
func (r *recording) Write(b []byte) (int, error) {
	write := func(w io.Writer) func() error {
		return func() error { _, err := w.Write(b); return err }
	}
	spooled := r.spool != nil && r.try(&r.spoolErr, write(r.spool))
	if written := r.out != nil && r.try(&r.outErr, write(r.out)); !written && !spooled {
		return 0, errNowhere
	}
	return len(b), nil
}

// try does something to a writer that has not failed yet, and reports whether that still holds.
func (r *recording) try(failure *error, do func() error) bool {
	err := *failure // only this goroutine writes it
	if err == nil {
		if err = do(); err != nil {
			r.failed(err)
			r.mu.Lock()
			defer r.mu.Unlock()
			*failure = err
		}
	}
	return err == nil
}

// syncer is what the recorder looks for in a file.
type syncer interface {
	Sync() error
	Stat() (fs.FileInfo, error)
}

// syncedRecording is one whose Options.Record is a file. The spool is synced only if it is kept.
type syncedRecording struct {
	*recording
	syncer
}

func (r syncedRecording) Sync() error {
	r.try(&r.outErr, r.syncer.Sync)
	return nil
}

// closeRecording reads the last State only if no panic has left it half made.
func (m *Match) closeRecording() {
	r := &m.recording
	var err error
	if r.recorder != nil {
		if m.host != nil && !m.panicked.Load() {
			_ = m.guard(func() { r.recorder.End(m.host.World()) })
		}
		if err = r.recorder.Close(); errors.Is(err, errNowhere) {
			err = nil
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var failure error
	if r.cut = cmp.Or(r.spoolErr, err); r.out != nil {
		failure = cmp.Or(r.outErr, err)
	}
	if t := r.spool; t != nil {
		if err := t.finish(); err != nil {
			r.cut = err
		} else if t.kept != "" {
			m.log.Warn("kept the replay of a flagged match", "file", t.kept)
			m.server.metrics.flagged.WithLabelValues("kept").Inc()
		}
		if t.kept != "" && !errors.Is(r.cut, errSpoolFull) {
			failure = cmp.Or(failure, r.cut)
		}
	}
	if failure != nil {
		m.fail(fmt.Errorf("%w: match %s: %w", ErrRecording, m.name, failure))
	}
}
