package fixed_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"hash/fnv"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sametick/sametick/fixed"
)

// frozen has a hash of each function's results, so that a change names its function.
var frozen = []struct {
	name string
	hash uint64
	call func(s source) string
}{
	{"Int", 0x6eda74aac8225691, func(s source) string { return fmt.Sprint(fixed.Int(s.whole())) }},
	{"Ratio", 0x877c66e0df55e6f1, func(s source) string { return fmt.Sprint(fixed.Ratio(s.whole(), s.whole())) }},
	{"V", 0xde74907e2880673e, func(s source) string { return fmt.Sprint(fixed.V(s.whole(), s.whole())) }},
	{"V3", 0xb7789c0e4fbdb5bd, func(s source) string { return fmt.Sprint(fixed.V3(s.whole(), s.whole(), s.whole())) }},
	{"Float", 0xba06ee37a5d6f57a, func(s source) string {
		return fmt.Sprint(fixed.Float(math.Float64frombits(s.Uint64())), fixed.Float(float64(s.num())/0x1p33))
	}},
	{"Num.Float", 0x69314afe1f74f218, func(s source) string { return fmt.Sprint(s.num().Float()) }},
	{"Num.Mul", 0x982c2bf9cc45dee3, func(s source) string { return fmt.Sprint(s.num().Mul(s.num())) }},
	{"Num.Div", 0xcbd15f69f3a628b0, func(s source) string { return fmt.Sprint(s.num().Div(s.num())) }},
	{"Num.Mod", 0x71e290b505288351, func(s source) string { return fmt.Sprint(s.num().Mod(s.num())) }},
	{"Num.Abs", 0x78d6573c895eb209, func(s source) string { return fmt.Sprint(s.num().Abs()) }},
	{"Num.Sqrt", 0xec218d7f7b7ce940, func(s source) string { return fmt.Sprint(s.num().Sqrt()) }},
	{"Num.Floor", 0x2fbe45809a743a07, func(s source) string { return fmt.Sprint(s.num().Floor()) }},
	{"Num.Ceil", 0x71782165d24c73ee, func(s source) string { return fmt.Sprint(s.num().Ceil()) }},
	{"Num.Trunc", 0xbdcbe3d1f753026d, func(s source) string { return fmt.Sprint(s.num().Trunc()) }},
	{"Num.Round", 0x63e2e4f338dc7fb2, func(s source) string { return fmt.Sprint(s.num().Round()) }},
	{"Num.Sin", 0xd6866f24876eb7c8, func(s source) string { return fmt.Sprint(s.num().Sin()) }},
	{"Num.Cos", 0x68c3f37261d8609f, func(s source) string { return fmt.Sprint(s.num().Cos()) }},
	{"Num.Tan", 0xc27bf7b8e1c8a257, func(s source) string { return fmt.Sprint(s.num().Tan()) }},
	{"Num.Atan", 0xe57aa9a9940b1120, func(s source) string { return fmt.Sprint(s.num().Atan()) }},
	{"Num.Log", 0xc7248b140b764f13, func(s source) string { return fmt.Sprint(s.num().Log()) }},
	{"Num.Asin", 0xd063eb9d2a2ec83d, func(s source) string { return fmt.Sprint(s.num().Asin(), s.within(fixed.One).Asin()) }},
	{"Num.Acos", 0xb5a21e5ee4c69bfd, func(s source) string { return fmt.Sprint(s.num().Acos(), s.within(fixed.One).Acos()) }},
	{"Num.Exp", 0xf1aacbeaa714d1d9, func(s source) string { return fmt.Sprint(s.num().Exp(), s.within(24*fixed.One).Exp()) }},
	{"Num.Pow", 0x3695c02ad5c4bf79, func(s source) string {
		return fmt.Sprint(s.num().Pow(s.num()), fixed.Num.Pow(s.power()), s.num().Pow(s.within(40)<<32))
	}},
	{"Num.Clamp", 0x11eb014a3bf04148, func(s source) string { return fmt.Sprint(s.num().Clamp(s.num(), s.num())) }},
	{"Num.Lerp", 0xf42cffb97476f1c7, func(s source) string { return fmt.Sprint(s.num().Lerp(s.num(), s.within(2*fixed.One))) }},
	{"WrapAngle", 0xca6863aed80e6bdf, func(s source) string { return fmt.Sprint(fixed.WrapAngle(s.num())) }},
	{"Dir", 0x0665c859ac70213e, func(s source) string { return fmt.Sprint(fixed.Dir(s.num())) }},
	{"Atan2", 0x2722ba8494c36007, func(s source) string { return fmt.Sprint(fixed.Atan2(s.num(), s.num())) }},
	{"Parse", 0x7e21ec1eff7d31c3, func(s source) string {
		return fmt.Sprint(fixed.Parse(fmt.Sprintf("%d.%de%d", s.num(), s.Uint64(), s.within(12)-12)))
	}},
	{"Vec2.Add", 0x92f6b241c1a7acac, func(s source) string { return fmt.Sprint(s.vec2().Add(s.vec2())) }},
	{"Vec2.Sub", 0xb004a2955aba49e3, func(s source) string { return fmt.Sprint(s.vec2().Sub(s.vec2())) }},
	{"Vec2.Dot", 0x3943e4b57fb457dd, func(s source) string { return fmt.Sprint(s.vec2().Dot(s.vec2())) }},
	{"Vec2.Cross", 0x70e3efd0f636fe36, func(s source) string { return fmt.Sprint(s.vec2().Cross(s.vec2())) }},
	{"Vec2.Neg", 0x57f57c62452794cf, func(s source) string { return fmt.Sprint(s.vec2().Neg()) }},
	{"Vec2.Len", 0xfa4ce69224bdf147, func(s source) string { return fmt.Sprint(s.vec2().Len()) }},
	{"Vec2.Unit", 0x077406249e0e2ad8, func(s source) string { return fmt.Sprint(s.vec2().Unit()) }},
	{"Vec2.Perp", 0xc14b99aee4c7da1b, func(s source) string { return fmt.Sprint(s.vec2().Perp()) }},
	{"Vec2.Angle", 0xb09345485ced4972, func(s source) string { return fmt.Sprint(s.vec2().Angle()) }},
	{"Vec2.Scale", 0x4e9c207222453539, func(s source) string { return fmt.Sprint(s.vec2().Scale(s.num())) }},
	{"Vec2.Div", 0x26722990d6cac56b, func(s source) string { return fmt.Sprint(s.vec2().Div(s.num())) }},
	{"Vec2.Limit", 0x8d49865375c8f1d8, func(s source) string { return fmt.Sprint(s.vec2().Limit(s.num())) }},
	{"Vec2.Rotate", 0x31ec08693ec6197c, func(s source) string { return fmt.Sprint(s.vec2().Rotate(s.num())) }},
	{"Vec2.Lerp", 0x901a120d12f6d4da, func(s source) string { return fmt.Sprint(s.vec2().Lerp(s.vec2(), s.share())) }},
	{"Vec2.Within", 0xbb0baa447b3e5e40, func(s source) string { return fmt.Sprint(s.vec2().Within(s.vec2(), s.num())) }},
	{"Vec3.Add", 0xb38d5c7b3f8d6a71, func(s source) string { return fmt.Sprint(s.vec3().Add(s.vec3())) }},
	{"Vec3.Sub", 0xd05f4144d4fdccc4, func(s source) string { return fmt.Sprint(s.vec3().Sub(s.vec3())) }},
	{"Vec3.Dot", 0x0e4e2631034ae6cf, func(s source) string { return fmt.Sprint(s.vec3().Dot(s.vec3())) }},
	{"Vec3.Cross", 0x25eb01448c44e991, func(s source) string { return fmt.Sprint(s.vec3().Cross(s.vec3())) }},
	{"Vec3.Neg", 0x052c0fa1558cd4ec, func(s source) string { return fmt.Sprint(s.vec3().Neg()) }},
	{"Vec3.Len", 0xf78cf0e2ad135852, func(s source) string { return fmt.Sprint(s.vec3().Len()) }},
	{"Vec3.Unit", 0xd05473313a3070c3, func(s source) string { return fmt.Sprint(s.vec3().Unit()) }},
	{"Vec3.Scale", 0xa3e97802e98f4bc5, func(s source) string { return fmt.Sprint(s.vec3().Scale(s.num())) }},
	{"Vec3.Div", 0x2f3ad6027faebd5a, func(s source) string { return fmt.Sprint(s.vec3().Div(s.num())) }},
	{"Vec3.Limit", 0x8f705fcc807a52f2, func(s source) string { return fmt.Sprint(s.vec3().Limit(s.num())) }},
	{"Vec3.Lerp", 0x9492b82f8de9de4d, func(s source) string { return fmt.Sprint(s.vec3().Lerp(s.vec3(), s.share())) }},
	{"Vec3.Within", 0xd807132eab848980, func(s source) string { return fmt.Sprint(s.vec3().Within(s.vec3(), s.num())) }},
	{"AxisAngle", 0xad6a1c546e990afc, func(s source) string { return fmt.Sprint(fixed.AxisAngle(s.vec3(), s.num())) }},
	{"FromTo", 0xd4356631c9ab2e00, func(s source) string { return fmt.Sprint(fixed.FromTo(s.directions())) }},
	{"Quat.Mul", 0x413f969f370ce7a7, func(s source) string { return fmt.Sprint(s.quat().Mul(s.quat())) }},
	{"Quat.Conjugate", 0xf4473498c78cd186, func(s source) string { return fmt.Sprint(s.quat().Conjugate()) }},
	{"Quat.Unit", 0x084c043c6bfe64b7, func(s source) string { return fmt.Sprint(s.quat().Unit()) }},
	{"Quat.Rotate", 0x93d9bcd0de3c1743, func(s source) string { return fmt.Sprint(s.rotation().Rotate(s.vec3()), s.quat().Rotate(s.vec3())) }},
	{"Quat.Nlerp", 0xf7122c6771b953a9, func(s source) string {
		return fmt.Sprint(s.rotation().Nlerp(s.rotation(), s.share()), s.quat().Nlerp(s.quat(), s.num()))
	}},
	{"Quat.Slerp", 0x5b0e46209218b09b, func(s source) string {
		return fmt.Sprint(s.rotation().Slerp(s.rotation(), s.share()), s.quat().Slerp(s.quat(), s.num()))
	}},
	{"Quat.AngleTo", 0x3f60c544b3da66ee, func(s source) string {
		return fmt.Sprint(fixed.Quat.AngleTo(s.rotations()), s.quat().AngleTo(s.quat()))
	}},
}

func TestEachFunctionsResultsNeverChange(t *testing.T) {
	for _, f := range frozen {
		s, hash := newSource(1), fnv.New64a()
		for range 2000 {
			fmt.Fprintln(hash, f.call(s))
		}
		if got := hash.Sum64(); got != f.hash {
			t.Errorf("%s: results hash to %#016x, want %#016x", f.name, got, f.hash)
		}
	}
}

func TestEveryFunctionIsFrozen(t *testing.T) {
	known := map[string]bool{}
	for _, f := range frozen {
		known[f.name] = true
	}
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		// Every hash covers the printing in format.go, and unmarshalling is Parse.
		if strings.HasSuffix(path, "_test.go") || path == "format.go" || path == "parse.go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Name.IsExported() {
				name := f.Name.Name
				if f.Recv != nil {
					name = types.ExprString(f.Recv.List[0].Type) + "." + name
				}
				if !known[name] {
					t.Errorf("%s needs a row in frozen", name)
				}
			}
		}
	}
}
