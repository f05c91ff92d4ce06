//go:build unix

package compat

import (
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"iter"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
)

const module = "github.com/sametick/sametick/"

// source is a package with its types worked out, for facts that a running program cannot list.
type source struct {
	*types.Package
	types.Info
	files []*ast.File
}

// readSources returns packages by their paths within the module.
func readSources(t *testing.T, paths ...string) map[string]*source {
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}{{range .GoFiles}} {{.}}{{end}}")
	for _, path := range paths {
		list.Args = append(list.Args, module+path)
	}
	list.Stderr = t.Output()
	out, err := list.Output()
	must(t, err)
	built := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		built[words[0]] = words[1:]
	}
	positions, all := token.NewFileSet(), map[string]*source{}
	checker := types.Config{Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(built[path][0]) })}
	for _, path := range paths {
		s := &source{Info: types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
		}}
		for _, name := range built[module+path][1:] {
			file, err := parser.ParseFile(positions, "../../"+path+"/"+name, nil, parser.SkipObjectResolution)
			must(t, err)
			s.files = append(s.files, file)
		}
		s.Package, err = checker.Check(module+path, positions, s.files, &s.Info)
		must(t, err)
		all[path] = s
	}
	return all
}

// nodes yields those of one type, at or under the roots.
func nodes[N ast.Node, R ast.Node](roots ...R) iter.Seq[N] {
	return func(yield func(N) bool) {
		for _, root := range roots {
			for node := range ast.Preorder(root) {
				if n, ok := node.(N); ok && !yield(n) {
					return
				}
			}
		}
	}
}

// words lists the constant strings in a piece of code, in order.
func (s *source) words(root ast.Node) (all []string) {
	ast.Inspect(root, func(node ast.Node) bool {
		e, _ := node.(ast.Expr)
		value := s.Types[e].Value
		if value != nil && value.Kind() == constant.String {
			all = append(all, constant.StringVal(value))
		}
		return value == nil
	})
	return all
}

// constants lists the values of the exported constants that are strings.
func (s *source) constants() (all []string) {
	for _, name := range s.Scope().Names() {
		if c, ok := s.Scope().Lookup(name).(*types.Const); ok && c.Exported() && c.Val().Kind() == constant.String {
			all = append(all, constant.StringVal(c.Val()))
		}
	}
	return all
}

// reach lists a piece of code, and the package's functions that it leads to.
func (s *source) reach(root ast.Node) []ast.Node {
	unseen, found := map[types.Object]ast.Node{}, []ast.Node{root}
	for _, file := range s.files {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				unseen[s.Defs[f.Name]] = f
			}
		}
	}
	for i := 0; i < len(found); i++ {
		for name := range nodes[*ast.Ident](found[i]) {
			if f, ok := s.Uses[name].(*types.Func); ok && unseen[f.Origin()] != nil {
				found = append(found, unseen[f.Origin()])
				delete(unseen, f.Origin())
			}
		}
	}
	return found
}

// callee is the name of the function or the method that is called, which may be empty.
func callee(call *ast.CallExpr) *ast.Ident {
	switch f := call.Fun.(type) {
	case *ast.Ident:
		return f
	case *ast.SelectorExpr:
		return f.Sel
	case *ast.IndexExpr:
		return callee(&ast.CallExpr{Fun: f.X})
	}
	return &ast.Ident{}
}

// jsonKeys lists each path into the JSON of a type, with the kind of value there.
// A type that is in named goes by that name.
func jsonKeys(path string, t types.Type, named map[string]string) (all []string) {
	if name := named[t.String()]; name != "" {
		return []string{strings.TrimSpace(path) + " " + name}
	}
	if types.NewMethodSet(t).Lookup(nil, "MarshalText") != nil && types.NewMethodSet(t).Lookup(nil, "MarshalJSON") == nil {
		return []string{path + " string"}
	}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return jsonKeys(path, u.Elem(), named)
	case *types.Map:
		return jsonKeys(path+"{}", u.Elem(), named)
	case interface{ Elem() types.Type }:
		if types.Identical(u.Elem(), types.Typ[types.Byte]) {
			return []string{path + " base64"}
		}
		return jsonKeys(path+"[]", u.Elem(), named)
	case *types.Struct:
		for i := range u.NumFields() {
			f := u.Field(i)
			switch key, options, _ := strings.Cut(reflect.StructTag(u.Tag(i)).Get("json"), ","); {
			case key == "" && f.Embedded():
				all = append(all, jsonKeys(path, f.Type(), named)...)
			case key != "-" && f.Exported():
				if key == "" {
					key = f.Name()
				}
				if strings.Contains(options, "omit") {
					key += "?"
				}
				all = append(all, jsonKeys(path+"."+key, f.Type(), named)...)
			}
		}
		return all
	case *types.Basic:
		for info, kind := range map[types.BasicInfo]string{types.IsBoolean: "boolean", types.IsInteger: "integer", types.IsFloat: "number", types.IsString: "string"} {
			if u.Info()&info != 0 {
				return []string{path + " " + kind}
			}
		}
	}
	return []string{path + " any"}
}
