//go:build !js

package commands

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick/internal/demo/wasm"
)

const siteBinary = "client.wasm"

func webCommand(program, clientDir string) *cobra.Command {
	return &cobra.Command{
		Use: "web DIR", Short: "Write the page and the browser client to a folder, for serve --web or any web server",
		Example: examples(program, "web dist/web"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("give one DIR, the folder to write")
			}
			site := args[0]
			entries, err := os.ReadDir(site)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			shown := func(entry fs.DirEntry) bool { return !hidden(entry.Name()) }
			if _, err := os.Stat(filepath.Join(site, siteBinary)); err != nil && slices.ContainsFunc(entries, shown) {
				return fmt.Errorf("%s has files, and this command did not write them; name a new or an empty folder", site)
			}
			if err := buildSite(cmd, clientDir, site); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "wrote %s, for serve --web\n", site)
			return nil
		},
	}
}

// buildSite writes a client's page and its program into site. It writes nothing until it has them all.
func buildSite(cmd *cobra.Command, clientDir, site string) error {
	clientDir, err := inModule(clientDir)
	if err != nil {
		return err
	}
	page := filepath.Join(clientDir, "web")
	if _, err := os.Stat(filepath.Join(page, "index.html")); err != nil {
		return fmt.Errorf("the client needs a page, like the one that sametick new writes: %w", err)
	}
	if abs, _ := filepath.Abs(site); strings.HasPrefix(abs+string(filepath.Separator), page+string(filepath.Separator)) {
		return fmt.Errorf("%s is within the page's own source; name another folder", site)
	}
	files, err := readPage(os.DirFS(page), ".")
	if err != nil {
		return fmt.Errorf("%s: %w", page, err)
	}

	ctx, stop := UntilSignal(cmd)
	defer stop()
	fmt.Fprintln(cmd.ErrOrStderr(), "building the browser client; the first time can take a minute")
	start := time.Now()
	built, err := wasm.BuildGame(ctx, clientDir)
	if err != nil {
		return fmt.Errorf("cannot build the browser client: %w", cmp.Or(ctx.Err(), err))
	}
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, _ = w.Write(built.Binary) // a Buffer takes everything
	_ = w.Close()
	fmt.Fprintf(cmd.ErrOrStderr(), "built it in %.1f s: %.2f MB gzipped\n", time.Since(start).Seconds(), float64(gzipped.Len())/1e6)

	files = append(files, siteFile{"wasm_exec.js", built.Loader}, siteFile{siteBinary, built.Binary}, siteFile{siteBinary + ".gz", gzipped.Bytes()})
	for _, f := range files {
		if err := f.replaceIn(site); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// inModule resolves a path against the top of the module that the working directory is in.
func inModule(name string) (string, error) {
	if filepath.IsAbs(name) {
		return filepath.Clean(name), nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for last := ""; dir != last; last, dir = dir, filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, name), nil
		}
	}
	return "", errors.New("this command builds the client, so run it in the game's source; elsewhere, use serve --web")
}

type siteFile struct {
	name string
	data []byte
}

// readPage follows links, and leaves out hidden files, which would not be served.
func readPage(page fs.FS, name string) (files []siteFile, err error) {
	info, err := fs.Stat(page, name) // which fails at last on a link that leads back
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		data, err := fs.ReadFile(page, name)
		return []siteFile{{name, data}}, err
	}
	entries, err := fs.ReadDir(page, name)
	for _, entry := range entries {
		if !hidden(entry.Name()) && err == nil {
			var more []siteFile
			more, err = readPage(page, path.Join(name, entry.Name()))
			files = append(files, more...)
		}
	}
	return files, err
}

// replaceIn never shows half a file to a server that is running on the folder.
func (f siteFile) replaceIn(site string) error {
	name := filepath.Join(site, f.name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+".new")
	defer os.Remove(draft)
	if err := os.WriteFile(draft, f.data, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, name)
}
