// Release is the program behind scripts/package. It builds sametick for each platform
// with the demo's clients inside, and puts it in an archive. It writes nothing to the source.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

var allPlatforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	root := flag.String("root", ".", "the checkout")
	out := flag.String("o", "", "where the archives go")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: scripts/package [-o DIR] [OS/ARCH ...]\nThe default DIR is dist in the checkout, and the default platforms are all of:\n  %s\n",
			strings.Join(allPlatforms, " "))
	}
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *root, *out, flag.Args())
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "package:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, root, out string, platforms []string) error {
	for _, platform := range platforms {
		if !slices.Contains(allPlatforms, platform) {
			return fmt.Errorf("unknown platform %q; after any -o DIR, name some of %s", platform, strings.Join(allPlatforms, " "))
		}
	}
	if len(platforms) == 0 {
		platforms = allPlatforms
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	if out == "" {
		out = filepath.Join(root, "dist")
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return fmt.Errorf("-o: %w", err)
	}
	scratch, err := os.MkdirTemp("", "sametick-package-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	b := builder{root, scratch}
	fmt.Fprintln(os.Stderr, "building the browser clients")
	if err := b.bundle(ctx); err != nil {
		return err
	}
	// Nothing goes to out before all is built: in the checkout, it would make the next version +dirty.
	var archives []file
	for _, platform := range platforms {
		fmt.Fprintln(os.Stderr, "building for", platform)
		archive, err := b.archive(ctx, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		archives = append(archives, archive)
	}
	for _, archive := range archives {
		if err := os.WriteFile(filepath.Join(out, archive.name), archive.data, 0o666); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, archive.name))
	}
	return writeChecksums(out)
}

// archive makes one platform's.
func (b builder) archive(ctx context.Context, platform string) (file, error) {
	p, err := b.program(ctx, platform)
	if err != nil {
		return file{}, err
	}
	notices, err := b.notices(ctx, platform)
	if err != nil {
		return file{}, err
	}
	manual, err := readAll(os.DirFS(b.root), "README.md", "LICENSE", "docs")
	if err != nil {
		return file{}, err
	}
	for i, f := range manual {
		if strings.HasSuffix(f.name, ".md") {
			manual[i].data = unlinkSource(f.data)
		}
	}
	files := append([]file{p.file, {name: "NOTICES.txt", data: notices}}, manual...)
	dir := "sametick-" + p.version + "-" + strings.ReplaceAll(platform, "/", "-")
	if strings.HasPrefix(platform, "windows/") {
		return zipped(dir, files, p.committed)
	}
	return tarred(dir, files, p.committed)
}

// readAll reads files and directories, but for what is hidden.
func readAll(fsys fs.FS, names ...string) (files []file, err error) {
	for _, name := range names {
		err = fs.WalkDir(fsys, name, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(name, "/.") {
				return err
			}
			data, err := fs.ReadFile(fsys, name)
			files = append(files, file{name: name, data: data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

var sourceLink = regexp.MustCompile(`\[([^]]+)\]\(\.\./([a-z][^)]*)\)`)

// unlinkSource turns a page's links to the source, which an archive lacks, into text that says where it is.
func unlinkSource(page []byte) []byte {
	return sourceLink.ReplaceAllFunc(page, func(link []byte) []byte {
		parts := sourceLink.FindSubmatch(link)
		label, target := parts[1], parts[2]
		if bytes.Equal(bytes.Trim(label, "`"), target) {
			return fmt.Appendf(nil, "%s (in the source)", label)
		}
		return fmt.Appendf(nil, "%s (`%s` in the source)", label, target)
	})
}
