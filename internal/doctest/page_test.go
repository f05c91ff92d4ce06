package doctest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// root is the repository, from which every path here starts.
const root = "../.."

// languages are what a fence may name. Anything else could be Go that escapes the check.
var languages = strings.Fields("go sh text json yaml toml html js caddy nginx gomod http")

type line struct {
	number int
	text   string
}

// A block is a fenced run of lines. Its number is that of the opening fence.
type block struct {
	number   int
	language string
	from     string // the file that it quotes, if any
	lines    []string
}

type page struct {
	path   string
	prose  []line
	blocks []block
}

var (
	fenceLine = regexp.MustCompile("^\\s*(```+|~~~+)(.*)$")
	fromLine  = regexp.MustCompile(`^\s*<!-- from (\S+) -->$`)
	codeSpan  = regexp.MustCompile("`([^`]+)`")
)

func parsePage(path, text string) *page {
	p := &page{path: path}
	var fence, from string
	for i, text := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		match := fenceLine.FindStringSubmatch(text)
		switch {
		case fence != "" && strings.TrimSpace(text) == fence:
			fence = ""
		case fence != "":
			open := &p.blocks[len(p.blocks)-1]
			open.lines = append(open.lines, text)
		case match != nil:
			fence = match[1]
			p.blocks = append(p.blocks, block{number: i + 1, language: match[2], from: from})
			from = ""
		default:
			p.prose = append(p.prose, line{i + 1, text})
			from = ""
			if match := fromLine.FindStringSubmatch(text); match != nil {
				from = match[1]
			}
		}
	}
	return p
}

func (p *page) fault(number int, format string, args ...any) string {
	return fmt.Sprintf("%s:%d: %s", p.path, number, fmt.Sprintf(format, args...))
}

func readFile(path string) (string, error) {
	data, err := os.ReadFile(filepath.Join(root, path))
	return string(data), err
}

// manual returns the README and then the pages of docs/.
func manual(t *testing.T) []*page {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(root, "docs"))
	if err != nil {
		t.Fatal(err)
	}
	paths := []string{"README.md"}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".md") {
			paths = append(paths, "docs/"+entry.Name())
		}
	}
	var pages []*page
	for _, path := range paths {
		text, err := readFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, parsePage(path, text))
	}
	return pages
}

const samplePath = "docs/sample.md"

// A sample is a page with one mistake, and a part of the fault that it must get.
// In its text, ' stands for a backquote.
type sample struct{ text, want string }

// holdManual fails on each fault that check finds in the manual, and on each that it misses in the samples.
func holdManual(t *testing.T, check func(*page) []string, samples []sample) {
	t.Helper()
	for _, p := range manual(t) {
		for _, fault := range check(p) {
			t.Error(fault)
		}
	}
	for _, s := range samples {
		faults := check(parsePage(samplePath, strings.ReplaceAll(s.text, "'", "`")))
		if !slices.ContainsFunc(faults, func(fault string) bool { return strings.Contains(fault, s.want) }) {
			t.Errorf("%q has the faults %q, and none with %q", s.text, faults, s.want)
		}
	}
}

func TestEveryFenceNamesItsLanguage(t *testing.T) {
	holdManual(t, func(p *page) (faults []string) {
		for _, b := range p.blocks {
			if !slices.Contains(languages, b.language) {
				faults = append(faults, p.fault(b.number, "the fence's language is %q; use one of %v", b.language, languages))
			}
		}
		return faults
	}, []sample{
		{"'''\nx := 1\n'''", "sample.md:1: the fence"},
		{"text\n~~~golang\nx := 1\n~~~", "sample.md:2: the fence"},
	})
}
