package doctest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/sametick/sametick"

// standard are the packages of Go's own that a page may use without importing them.
var standard = strings.Fields(`bytes context embed encoding/json errors flag fmt image image/color io log log/slog
	maps math math/rand/v2 net/http os os/signal slices strconv strings sync testing time`)

func goTool(t *testing.T, args ...string) []string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = root, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, &stderr)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// A compiler type-checks pages against the compiled public packages.
type compiler struct {
	fset     *token.FileSet
	importer types.Importer
	paths    map[string]string // by package name
}

func newCompiler(t *testing.T) *compiler {
	t.Helper()
	public := slices.DeleteFunc(goTool(t, "list", "./..."), func(p string) bool {
		return strings.Contains(p, "/internal/") || strings.Contains(p, "/cmd/")
	})
	c := &compiler{fset: token.NewFileSet(), paths: map[string]string{}}
	exports := map[string]string{}
	for _, row := range goTool(t, slices.Concat([]string{"list", "-export", "-f", "{{.Name}} {{.ImportPath}} {{.Export}}"}, standard, public)...) {
		fields := strings.SplitN(row, " ", 3)
		if len(fields) == 3 {
			c.paths[fields[0]], exports[fields[1]] = fields[1], fields[2]
		}
	}
	c.importer = importer.ForCompiler(c.fset, "gc", func(p string) (io.ReadCloser, error) {
		if exports[p] == "" {
			return nil, errors.New("it is neither a public package of the module nor in doctest's list")
		}
		return os.Open(exports[p])
	})
	return c
}

// parse reads a block as a file, as declarations or as statements. Positions are the page's.
func (c *compiler) parse(p *page, b block) (*ast.File, error) {
	code := fmt.Sprintf("//line %s:%d\n%s\n", p.path, b.number+1, strings.Join(b.lines, "\n"))
	var err error
	for _, source := range []string{code, "package page\n" + code, "package page\nfunc _() error {\n" + code + "return nil }"} {
		var file *ast.File
		if file, err = parser.ParseFile(c.fset, "", source, 0); err == nil {
			return file, nil
		}
	}
	return nil, err
}

// addImports gives a file the packages that it names, and neither imports nor finds in the page.
func (c *compiler) addImports(file *ast.File, declared map[string]bool) {
	seen := map[string]bool{}
	for _, spec := range file.Imports {
		seen[strings.Trim(spec.Path.Value, `"`)] = true
	}
	imports := &ast.GenDecl{Tok: token.IMPORT}
	ast.Inspect(file, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok && !declared[name.Name] {
			if p := c.paths[name.Name]; p != "" && !seen[p] {
				seen[p] = true
				imports.Specs = append(imports.Specs, &ast.ImportSpec{Path: &ast.BasicLit{ValuePos: name.Pos(), Kind: token.STRING, Value: strconv.Quote(p)}})
			}
		}
		return true
	})
	file.Decls = slices.Insert(file.Decls, 0, ast.Decl(imports))
}

func declare(names map[string]bool, file *ast.File) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			names[n.Name.Name] = names[n.Name.Name] || n.Recv == nil
		case *ast.TypeSpec:
			names[n.Name.Name] = true
		case *ast.ValueSpec:
			for _, name := range n.Names {
				names[name.Name] = true
			}
		default:
			return true
		}
		return false
	})
}

func (c *compiler) check(p *page) (faults []string) {
	var files []*ast.File
	add := func(file *ast.File, err error) {
		if err != nil {
			faults = append(faults, err.Error())
			return
		}
		file.Name.Name = "page"
		files = append(files, file)
	}
	for _, b := range p.blocks {
		if b.from != "" {
			faults = append(faults, checkQuote(p, b)...)
		} else if b.language == "go" {
			add(c.parse(p, b))
		}
	}
	given := "internal/doctest/testdata/" + strings.TrimSuffix(path.Base(p.path), ".md") + ".go"
	if text, err := readFile(given); err == nil {
		add(parser.ParseFile(c.fset, given, text, 0))
	}
	declared := map[string]bool{}
	for _, file := range files {
		declare(declared, file)
	}
	for _, file := range files {
		c.addImports(file, declared)
	}
	config := types.Config{Importer: c.importer, Error: func(err error) {
		if !strings.Contains(err.Error(), " and not used") {
			faults = append(faults, err.Error())
		}
	}}
	_, _ = config.Check(module+"/page", c.fset, files, nil) // Error has had each one
	return faults
}

func trimmed(lines []string) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString("\n" + strings.TrimSpace(l))
	}
	return text.String() + "\n"
}

func checkQuote(p *page, b block) []string {
	built := strings.HasSuffix(b.from, ".go") && !strings.Contains(b.from, "testdata/")
	if b.language == "go" && !built && !strings.HasPrefix(b.from, "internal/starter/") {
		return []string{p.fault(b.number, "nothing compiles %s, so it cannot be quoted as Go", b.from)}
	}
	text, err := readFile(b.from)
	if err != nil {
		return []string{p.fault(b.number, "%v", err)}
	}
	if !strings.Contains(trimmed(strings.Split(text, "\n")), trimmed(b.lines)) {
		return []string{p.fault(b.number, "the block is not a run of the lines of %s", b.from)}
	}
	return nil
}

func TestGoBlocksCompile(t *testing.T) {
	holdManual(t, newCompiler(t).check, []sample{
		{"text\n\n'''go\nx := 1\nsametick.Missing(x)\n'''", "docs/sample.md:5: undefined: sametick.Missing"},
		{"'''go\nvar o = client.Options{Name: 1}\n'''", "docs/sample.md:2: cannot use 1"},
		{"'''go\nfunc f() { ... }\n'''", "docs/sample.md:2"},
		{"<!-- from fixed/missing.go -->\n'''go\npackage fixed\n'''", "docs/sample.md:2: open"},
		{"<!-- from internal/doctest/doc.go -->\n'''go\npackage other\n'''", "not a run of the lines"},
		{"<!-- from LICENSE -->\n'''go\nMIT License\n'''", "nothing compiles LICENSE"},
	})
}
