//go:build !js

package server

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// maxKept is where a recording for Options.KeepFlagged is cut off, so that a match with no end cannot fill the disk.
const maxKept = 1 << 30

// spool is a recording that is wanted only if its match is flagged.
type spool struct {
	file *os.File
	// keep says that a flagged one stays in its directory. If not, it lasts until release.
	keep    bool
	kept    string // its name then
	limit   int64
	size    atomic.Int64
	flagged bool // the match's goroutine sets it
}

func newSpool(dir, match string, keep bool, limit int64) (*spool, error) {
	if keep {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	file, err := os.CreateTemp(dir, time.Now().UTC().Format("20060102-150405-")+match+"-*.partial")
	if err != nil {
		return nil, err
	}
	if !keep {
		_ = os.Remove(file.Name()) // where an open file can be, not even a crash leaves it behind
	}
	return &spool{file: file, keep: keep, limit: limit}, nil
}

// errSpoolFull is no failure: the replay plays up to the cut.
var errSpoolFull = errors.New("the replay has reached its limit")

func (t *spool) Write(b []byte) (int, error) {
	n, err := t.file.Write(b[:min(int64(len(b)), t.limit-t.size.Load())])
	if t.size.Add(int64(n)); err == nil && n < len(b) {
		err = fmt.Errorf("%w of %d bytes", errSpoolFull, t.limit)
	}
	return n, err
}

// finish deletes a recording that was not flagged.
func (t *spool) finish() error {
	if !t.flagged {
		t.release()
	}
	if !t.flagged || !t.keep {
		return nil
	}
	t.kept = strings.TrimSuffix(t.file.Name(), ".partial") + ".replay"
	return errors.Join(t.file.Sync(), t.file.Close(), os.Rename(t.file.Name(), t.kept))
}

// read gives a flagged recording after finish, with what frees it.
func (t *spool) read() (_ io.ReaderAt, free func(), err error) {
	if !t.keep {
		return t.file, t.release, nil
	}
	file, err := os.Open(t.kept)
	return file, func() { _ = file.Close() }, err
}

func (t *spool) release() { _, _ = t.file.Close(), os.Remove(t.file.Name()) }
