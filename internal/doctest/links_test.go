package doctest

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	mention     = regexp.MustCompile(`\bdocs/[a-z-]+\.md(#[a-z0-9-]+)?`)
)

// resolve returns what is wrong with a path and its anchor, or "".
func resolve(file, anchor string) string {
	if _, err := os.Stat(filepath.Join(root, file)); err != nil {
		return "there is no " + file
	}
	if anchor == "" {
		return ""
	}
	text, err := readFile(file)
	if err != nil {
		return err.Error()
	}
	for _, l := range parsePage(file, text).prose {
		if match := heading.FindStringSubmatch(l.text); match != nil {
			if anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") {
				return ""
			}
		}
	}
	return file + " has no heading #" + anchor
}

// links yields each relative link of a page, with its path from the root.
func (p *page) links(yield func(number int, file, anchor string)) {
	for _, l := range p.prose {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(l.text, ""), -1) {
			switch file, anchor, _ := strings.Cut(match[1], "#"); {
			case file == "":
				yield(l.number, p.path, anchor)
			case !strings.Contains(file, "://"):
				yield(l.number, path.Join(path.Dir(p.path), file), anchor)
			}
		}
	}
}

func TestLinksResolve(t *testing.T) {
	holdManual(t, func(p *page) (faults []string) {
		p.links(func(number int, file, anchor string) {
			if fault := resolve(file, anchor); fault != "" {
				faults = append(faults, p.fault(number, "%s", fault))
			}
		})
		return faults
	}, []sample{
		{"text\n[a](../missing.md)", "sample.md:2: there is no missing.md"},
		{"['a'](../README.md#missing)", "README.md has no heading #missing"},
	})
}

func TestEveryPageIsLinkedTo(t *testing.T) {
	pages := manual(t)
	linked := map[string]bool{"README.md": true}
	for _, p := range pages {
		p.links(func(_ int, file, _ string) { linked[file] = linked[file] || file != p.path })
	}
	for _, p := range pages {
		if !linked[p.path] {
			t.Errorf("no other page links to %s; give it a row in README.md", p.path)
		}
	}
}

// Since this reads all the source, go test's cache reruns the package after any change to it.
func TestPagesThatTheSourceNamesExist(t *testing.T) {
	kinds := []string{".go", ".tmpl", ".js", ".html", ".sh", ".yaml", ""}
	mentions := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{".git", "dist", "node_modules"}, entry.Name()) && entry.IsDir():
			return fs.SkipDir
		case !entry.Type().IsRegular() || !slices.Contains(kinds, path.Ext(file)):
			return nil
		}
		text, err := readFile(file)
		if !strings.Contains(text, "docs/") || strings.Contains(text, "\x00") {
			return err
		}
		for i, l := range strings.Split(text, "\n") {
			for _, target := range mention.FindAllString(l, -1) {
				name, anchor, _ := strings.Cut(target, "#")
				mentions++
				if fault := resolve(name, anchor); fault != "" && name != samplePath {
					t.Errorf("%s:%d: %s", file, i+1, fault)
				}
			}
		}
		return err
	})
	if err != nil || mentions == 0 {
		t.Fatalf("found %d mentions: %v", mentions, err)
	}
}
