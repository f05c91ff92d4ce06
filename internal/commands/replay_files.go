//go:build !js

package commands

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// recordings are the files that serve records its matches to.
type recordings struct {
	files []*os.File
	made  []string
}

// createRecordings opens a file for each match, or none if the name is empty.
// Several get their match's number before the name's extension.
func createRecordings(name string, matches int) (*recordings, error) {
	r := &recordings{}
	for i := 0; name != "" && i < matches; i++ {
		path := name
		if ext := filepath.Ext(name); matches > 1 {
			path = strings.TrimSuffix(name, ext) + "-" + strconv.Itoa(i+1) + ext
		}
		if err := r.create(path); err != nil {
			return nil, errors.Join(fmt.Errorf("--record: %w", err), r.close())
		}
	}
	return r, nil
}

// create takes an existing file only if it is empty, as a pipe is.
func (r *recordings) create(path string) error {
	// A replay holds the match's secrets.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		r.made = append(r.made, path)
	} else if errors.Is(err, fs.ErrExist) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Size() > 0 {
			return fmt.Errorf("%s exists, and serve does not overwrite it; move it, or give another name", path)
		}
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err == nil {
		r.files = append(r.files, file)
	}
	return err
}

// of is where a match, counted from zero, is recorded. It may be nil.
func (r *recordings) of(match int) io.Writer {
	if match >= len(r.files) {
		return nil
	}
	return r.files[match]
}

// close removes the new files of matches that never began.
func (r *recordings) close() (err error) {
	for _, file := range r.files {
		err = errors.Join(err, file.Close())
	}
	for _, path := range r.made {
		if info, statErr := os.Stat(path); statErr == nil && info.Size() == 0 {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
