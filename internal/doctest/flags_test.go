package doctest

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	helpFlag   = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[a-z0-9-]+)`)
	completion = regexp.MustCompile(`(?m)^([a-z-]+)\t`)
	flagWord   = regexp.MustCompile(`^[\[(]?(--[a-z][a-z0-9-]*)`)
	program    = regexp.MustCompile(`^(?:\w+=\S* +)*(?:go run \./cmd/|\./)?sametick +(.*)`)
	separator  = regexp.MustCompile(`&&|[|;&]| #`)
)

// A command is one of sametick's, as its help describes it.
type command struct {
	name  string
	flags []string
	below map[string]*command
}

func describe(t *testing.T, binary string, words ...string) *command {
	t.Helper()
	find := func(pattern *regexp.Regexp, args ...string) (found []string) {
		out, err := exec.CommandContext(t.Context(), binary, args...).Output()
		if err != nil {
			t.Fatalf("sametick %v: %v", args, err)
		}
		for _, match := range pattern.FindAllStringSubmatch(string(out), -1) {
			found = append(found, match[1])
		}
		return found
	}
	c := &command{name: strings.TrimSpace("sametick " + strings.Join(words, " ")), below: map[string]*command{}}
	c.flags = find(helpFlag, append(slices.Clone(words), "--help")...)
	for _, name := range find(completion, slices.Concat([]string{"__complete"}, words, []string{""})...) {
		if name != "help" && !strings.HasPrefix(name, "-") {
			c.below[name] = describe(t, binary, append(slices.Clone(words), name)...)
		}
	}
	return c
}

// knows reports whether c or any command below it has a flag.
func (c *command) knows(flag string) bool {
	for _, below := range c.below {
		if below.knows(flag) {
			return true
		}
	}
	return slices.Contains(c.flags, flag)
}

// wrong returns what c would refuse among words, or "".
func (c *command) wrong(words []string) string {
	if len(c.below) > 0 && len(words) > 0 && completion.MatchString(words[0]+"\t") && words[0][0] != '-' && words[0] != "help" {
		if c.below[words[0]] == nil {
			return c.name + " has no command " + words[0]
		}
		return c.below[words[0]].wrong(words[1:])
	}
	for _, word := range words {
		if match := flagWord.FindStringSubmatch(word); match != nil && !c.knows(match[1]) {
			return c.name + " has no flag " + match[1]
		}
	}
	return ""
}

// check holds a page's command lines to c. In prose a line may leave out the program's name,
// and the command's too, but on the page about bench, which is another program.
func (c *command) check(p *page) (faults []string) {
	try := func(number int, text string, prose bool) {
		for _, part := range separator.Split(text, -1) {
			words := strings.Fields(part)
			if match := program.FindStringSubmatch(strings.TrimSpace(part)); match != nil {
				words = strings.Fields(match[1])
			} else if !prose || len(words) == 0 || c.below[words[0]] == nil && (!flagWord.MatchString(words[0]) || p.path == "docs/benchmarks.md") {
				continue
			}
			if fault := c.wrong(words); fault != "" && slices.ContainsFunc(words, func(w string) bool { return !prose || flagWord.MatchString(w) }) {
				faults = append(faults, p.fault(number, "%s", fault))
			}
		}
	}
	for _, l := range p.prose {
		for _, match := range codeSpan.FindAllStringSubmatch(l.text, -1) {
			try(l.number, match[1], true)
		}
	}
	for _, b := range p.blocks {
		for i := 0; i < len(b.lines) && b.language == "sh"; i++ {
			first, text := i, b.lines[i]
			for ; strings.HasSuffix(text, `\`) && i+1 < len(b.lines); i++ {
				text = strings.TrimSuffix(text, `\`) + b.lines[i+1]
			}
			try(b.number+1+first, text, false)
		}
	}
	return faults
}

func TestCommandLinesUseRealFlags(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "sametick.exe")
	goTool(t, "build", "-ldflags=-s", "-o", binary, "./cmd/sametick")
	holdManual(t, describe(t, binary).check, []sample{
		{"'''sh\ntrue\nA=1 go run ./cmd/sametick lab --json \\\n  --count 4 # four\n'''", "sample.md:3: sametick lab has no flag --count"},
		{"'''sh\ncat x | sametick review pardon\n'''", "sametick review has no command pardon"},
		{"Use 'serve --players=4'.", "sametick serve has no flag --players"},
		{"| '--missing N' | A flag |", "sametick has no flag --missing"},
	})
}
