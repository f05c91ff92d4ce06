package main

import (
	"go/types"
	"iter"
	"strconv"
	"strings"
)

// text spells a type out. Unlike types.TypeString, it drops the names of parameters and notes the types that it meets.
func (d *declarer) text(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		if t.TypeArgs().Len() > 0 {
			return d.name(t.Origin().Obj()) + "[" + join(t.TypeArgs().Types(), d.text) + "]"
		}
		return d.name(t.Obj())
	case *types.Basic:
		if t.Kind() == types.Uint8 {
			return "byte"
		}
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + d.text(t.Elem())
	case *types.Slice:
		return "[]" + d.text(t.Elem())
	case *types.Array:
		return "[" + strconv.FormatInt(t.Len(), 10) + "]" + d.text(t.Elem())
	case *types.Map:
		return "map[" + d.text(t.Key()) + "]" + d.text(t.Elem())
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + d.text(t.Elem())
	case *types.Signature:
		return "func" + d.signature(t)
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
	}
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == d.pkg {
			return ""
		}
		d.imports[pkg.Path()] = true
		return pkg.Name()
	})
}

func (d *declarer) signature(s *types.Signature) string {
	text := "(" + join(s.Params().Variables(), func(v *types.Var) string {
		if s.Variadic() && v == s.Params().At(s.Params().Len()-1) {
			return "..." + strings.TrimPrefix(d.text(v.Type()), "[]")
		}
		return d.text(v.Type())
	}) + ")"
	results := join(s.Results().Variables(), func(v *types.Var) string { return d.text(v.Type()) })
	if s.Results().Len() > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace(text + " " + results)
}

func (d *declarer) parameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	return "[" + join(list.TypeParams(), func(p *types.TypeParam) string { return p.String() + " " + d.text(p.Constraint()) }) + "]"
}

func join[T any](items iter.Seq[T], text func(T) string) string {
	var all []string
	for item := range items {
		all = append(all, text(item))
	}
	return strings.Join(all, ", ")
}
