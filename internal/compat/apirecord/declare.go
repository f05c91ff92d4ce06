package main

import (
	"fmt"
	"go/constant"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// declarer writes what a package exports as Go, one fact a line, in order of name.
// It leaves out what cannot matter to a program: bodies, and the names of parameters.
type declarer struct {
	pkg     *types.Package
	imports map[string]bool
	// hidden are the unexported types that exported names lead to.
	hidden []*types.TypeName
	out    strings.Builder
	err    error
}

func declare(pkg *types.Package) (string, error) {
	d := &declarer{pkg: pkg, imports: map[string]bool{}}
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			d.object(object)
		}
	}
	for i := 0; i < len(d.hidden); i++ {
		d.object(d.hidden[i])
	}
	head := fmt.Sprintf("package %s // import %q\n\n", pkg.Name(), pkg.Path())
	for _, path := range slices.Sorted(maps.Keys(d.imports)) {
		head += fmt.Sprintf("import %q\n", path)
	}
	return head + d.out.String(), d.err
}

func (d *declarer) line(format string, args ...any) { fmt.Fprintf(&d.out, format+"\n", args...) }

func (d *declarer) object(object types.Object) {
	switch o := object.(type) {
	case *types.Const:
		kind, value := " "+d.text(o.Type()), o.Val().ExactString()
		if strings.HasPrefix(kind, " untyped") {
			kind = ""
		}
		if top, bottom, _ := strings.Cut(value+"/1", "/"); o.Val().Kind() == constant.Float && !strings.Contains(value, "p") {
			value = top + ".0 / " + strings.TrimSuffix(bottom, "/1")
		}
		d.line("const %s%s = %s", o.Name(), kind, value)
	case *types.Var:
		d.line("var %s %s", o.Name(), d.text(o.Type()))
	case *types.Func:
		d.line("func %s%s%s", o.Name(), d.parameters(o.Signature().TypeParams()), d.signature(o.Signature()))
	case *types.TypeName:
		if alias, ok := o.Type().(*types.Alias); ok {
			d.line("type %s%s = %s", o.Name(), d.parameters(alias.TypeParams()), d.text(alias.Rhs()))
		} else {
			d.defined(o.Type().(*types.Named))
		}
	}
}

func (d *declarer) defined(t *types.Named) {
	head := "type " + t.Obj().Name() + d.parameters(t.TypeParams())
	switch u := t.Underlying().(type) {
	case *types.Struct:
		d.line("%s struct {", head)
		d.fields(u)
		d.line("}")
	case *types.Interface:
		d.line("%s interface {", head)
		for embedded := range u.EmbeddedTypes() {
			d.line("\t%s", d.text(embedded))
		}
		for m := range u.ExplicitMethods() {
			d.line("\t%s%s", m.Name(), d.signature(m.Signature()))
		}
		d.line("}")
	default:
		d.line("%s %s", head, d.text(u))
	}
	d.methods(t)
}

// fields has one blank field stand for the unexported ones, which decide whether the struct can be compared.
func (d *declarer) fields(s *types.Struct) {
	var blank string
	for f := range s.Fields() {
		switch {
		case f.Exported() && f.Embedded():
			d.line("\t%s", d.text(f.Type()))
		case f.Exported():
			d.line("\t%s %s", f.Name(), d.text(f.Type()))
		case !types.Comparable(f.Type()):
			blank = "[0]func()"
		case blank == "":
			blank = "struct{}"
		}
		if !f.Exported() && f.Embedded() {
			d.promoted(f.Type())
		}
	}
	if blank != "" {
		d.line("\t_ %s", blank)
	}
}

// promoted writes the fields that an unexported embedded type lends.
func (d *declarer) promoted(t types.Type) {
	if p, ok := t.(*types.Pointer); ok {
		t = p.Elem()
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			if f.Exported() {
				d.line("\t%s %s", f.Name(), d.text(f.Type()))
			} else if f.Embedded() {
				d.promoted(f.Type())
			}
		}
	}
}

// methods includes those of unexported embedded fields.
func (d *declarer) methods(t *types.Named) {
	receiver := t.Obj().Name()
	if t.TypeParams().Len() > 0 {
		receiver += "[" + join(t.TypeParams().TypeParams(), (*types.TypeParam).String) + "]"
	}
	byValue := types.NewMethodSet(t)
	for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if !m.Obj().Exported() || len(m.Index()) > 1 && t.Underlying().(*types.Struct).Field(m.Index()[0]).Exported() {
			continue
		}
		star := "*"
		if byValue.Lookup(d.pkg, m.Obj().Name()) != nil {
			star = ""
		}
		d.line("func (%s%s) %s%s", star, receiver, m.Obj().Name(), d.signature(m.Type().(*types.Signature)))
	}
}

// name refuses a type that the promise cannot cover.
func (d *declarer) name(o *types.TypeName) string {
	switch pkg := o.Pkg(); {
	case pkg == nil:
	case pkg != d.pkg:
		if internal(pkg.Path()) {
			d.err = fmt.Errorf("%s exposes %s.%s; keep internal types out of the API", d.pkg.Path(), pkg.Path(), o.Name())
		}
		d.imports[pkg.Path()] = true
		return pkg.Name() + "." + o.Name()
	case !o.Exported() && !slices.Contains(d.hidden, o):
		d.hidden = append(d.hidden, o)
	}
	return o.Name()
}
