//go:build !js

package commands

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/internal/playability"
)

// sameFile goes by the names, as the files need not exist yet.
func sameFile(a, b string) bool {
	first, errA := filepath.Abs(a)
	second, errB := filepath.Abs(b)
	return a != "" && b != "" && a != os.DevNull && errA == nil && errB == nil && first == second
}

// writable tries a file, and leaves it as it was.
func writable(name string) error {
	_, missing := os.Lstat(name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err = file.Close(); err == nil && errors.Is(missing, os.ErrNotExist) {
		return os.Remove(name)
	}
	return err
}

// draw writes the page and the charts. Each is tried, whatever becomes of the others.
func (f *labFlags) draw(cmd *cobra.Command, s *playability.Study) (err error) {
	save := func(name string, write func(io.Writer) error) {
		var b bytes.Buffer
		failed := write(&b)
		if failed == nil {
			failed = os.WriteFile(name, b.Bytes(), 0o666)
		}
		err = cmp.Or(err, failed)
	}
	if f.html != "" {
		save(f.html, s.Page(commandLine(cmd)).Write)
	}
	if f.svg != "" {
		for _, plot := range s.Plots() {
			save(filepath.Join(f.svg, plot.Name+".svg"), func(w io.Writer) error { return chart.WriteSVG(w, plot.Chart) })
		}
	}
	return err
}

// commandLine gives the flags that decide a run's results.
func commandLine(cmd *cobra.Command) string {
	line := cmd.CommandPath()
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if strings.ContainsAny(value, " \"'<>&|;") {
				value = strconv.Quote(value)
			}
			if !slices.Contains([]string{"html", "svg", "json", "pcap", "record", "keep-desyncs"}, flag.Name) {
				line += " --" + flag.Name + "=" + value
			}
		}
	})
	return line
}

// lateFile creates its file on the first write, so that a run that never
// starts leaves an earlier capture alone.
type lateFile struct {
	name string
	file *os.File
}

func (f *lateFile) Write(b []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.Create(f.name); err != nil {
			return 0, err
		}
	}
	return f.file.Write(b)
}

func (f *lateFile) Close() error {
	if f.file == nil {
		return nil
	}
	return f.file.Close()
}
