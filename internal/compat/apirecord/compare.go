package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// breaks lists what the tree does to programs that were written against a record.
func (t *tree) breaks(apidiff, record string) ([]string, error) {
	dir, err := os.MkdirTemp("", "sametick-api-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := t.unpack(record, dir); err != nil {
		return nil, err
	}
	old := filepath.Join(dir, "export")
	if _, err := t.output(dir, apidiff, "-m", "-w", old, t.module); err != nil {
		return nil, err
	}
	report, err := t.output(".", apidiff, "-m", "-incompatible", old, t.module)
	broken := strings.FieldsFunc(report, func(r rune) bool { return r == '\n' })
	for _, fact := range missing(record, t.record) {
		broken = append(broken, "gone or changed: "+fact)
	}
	return broken, err
}

// unpack makes a module of a record.
func (t *tree) unpack(record, dir string) (err error) {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, unread := os.ReadFile(name)
		err = errors.Join(err, unread, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	for _, section := range strings.Split(record, "\npackage ")[1:] {
		lines := strings.Split("package "+section, "\n")
		for i, line := range lines {
			if strings.HasPrefix(line, "func ") {
				lines[i] += " { panic(0) }"
			}
		}
		folder := filepath.Join(dir, strings.TrimPrefix(pathIn(lines[0]), t.module))
		err = errors.Join(err, os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "api.go"), []byte(strings.Join(lines, "\n")), 0o600))
	}
	return err
}

func pathIn(clause string) string {
	_, path, _ := strings.Cut(clause, `"`)
	return strings.TrimSuffix(path, `"`)
}

// facts are a record's lines, each with its package and its type. Imports and blank fields are left to apidiff.
func facts(record string) (all []string) {
	var pkg, within string
	for line := range strings.SplitSeq(record, "\n") {
		switch word, _, _ := strings.Cut(line, " "); {
		case word == "package":
			pkg = pathIn(line)
			all = append(all, pkg)
		case slices.Contains([]string{"", "//", "import", "}", "\t_"}, word):
		case line[0] == '\t':
			all = append(all, pkg+": "+within+" "+line[1:]+" }")
		default:
			within, all = line, append(all, pkg+": "+strings.TrimSuffix(line, " {"))
		}
	}
	return all
}

// missing lists the facts of one record that another lacks.
func missing(record, from string) []string {
	others := facts(from)
	return slices.DeleteFunc(facts(record), func(fact string) bool { return slices.Contains(others, fact) })
}
