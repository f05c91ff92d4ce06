package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
)

const sample = `package p
const Limit, Third = 8, 1.0 / 3
type Seq[T any] func(yield func(T) bool)
type inner struct{ Lent int }
func (inner) Borrowed() {}
type Table[T ~int | ~string] struct { inner; Name string }
func (t Table[T]) All(skip ...T) Seq[*T] { return nil }
`

func recordOf(t *testing.T, source string) string {
	t.Helper()
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "p.go", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("example.com/p", positions, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	record, err := declare(pkg)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func TestARecordLosesALineExactlyWhenAProgramWouldBreak(t *testing.T) {
	for _, c := range []struct {
		from, to string
		breaks   bool
	}{
		{"= 8", "= 9", true},
		{"/ 3", "/ 4", true},
		{"Seq[*T]", "Seq[T]", true},
		{"~int | ~string", "~int", true},
		{"(t Table", "(t *Table", true},
		{"...T", "[]T", true},
		{"Lent", "lent", true},
		{"Borrowed", "borrowed", true},
		{"skip", "omit", false},
		{"inner", "core", false},
		{"Name string", "Age int; Name string; secret bool", false},
	} {
		if lost := missing(recordOf(t, sample), recordOf(t, strings.ReplaceAll(sample, c.from, c.to))); len(lost) > 0 != c.breaks {
			t.Errorf("from %s to %s loses %q", c.from, c.to, lost)
		}
	}
}
