// Apirecord holds the module's Go API to its record in api/. scripts/api runs it.
//
// A record is Go source without bodies, so that people can read its diffs and any
// later toolchain can load it. apidiff compares it with the real packages. That
// overlooks the type arguments of another package's generic type, as in
// iter.Seq[T], and a constraint's type set, so each recorded line must also remain.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// platform is a target whose API is recorded.
type platform struct{ os, arch string }

var platforms = []platform{{"linux", "amd64"}, {"js", "wasm"}}

func (p platform) file() string { return filepath.Join("api", "go-"+p.os+".txt") }

func main() {
	apidiff := flag.String("apidiff", "apidiff", "the `program`")
	write := flag.Bool("record", false, "add to the record")
	force := flag.Bool("force", false, "record an incompatible change too")
	flag.Parse()
	if err := run(*apidiff, *write || *force, *force); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run writes no record unless it may write them all.
func run(apidiff string, write, force bool) error {
	var complaints []error
	records := map[platform]string{}
	for _, p := range platforms {
		now, err := load(p)
		if err != nil {
			return err
		}
		recorded, err := os.ReadFile(p.file())
		if err != nil && !force {
			return err
		}
		var broken []string
		if !force {
			if broken, err = now.breaks(apidiff, string(recorded)); err != nil {
				return err
			}
		}
		switch records[p] = now.record; {
		case len(broken) > 0:
			complaints = append(complaints, complain(p, "these changes would break programs; keep the old API beside the new", broken))
		case write:
			if broken, err = now.breaks(apidiff, now.record); err != nil || len(broken) > 0 {
				complaints = append(complaints, complain(p, "a new record would misstate the API; mend internal/compat/apirecord", broken), err)
			}
		case now.record != string(recorded):
			complaints = append(complaints, complain(p, "this is not recorded; if it is to stay for good, run scripts/api record", missing(now.record, string(recorded))))
		}
	}
	if err := errors.Join(complaints...); err != nil || !write {
		return err
	}
	for p, record := range records {
		if err := os.WriteFile(p.file(), []byte(record), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func complain(p platform, what string, lines []string) error {
	return fmt.Errorf("%s: %s\n\t%s", p.file(), what, strings.Join(lines, "\n\t"))
}
