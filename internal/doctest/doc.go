// Package doctest holds the manual to the code. It has only tests, which read README.md and
// docs/ and check their Go, their links and their command lines.
//
// The Go blocks of a page form one package. A block is either declarations, or statements
// that become the body of a func() error. Packages are imported by name as they are used, and
// testdata/PAGE.go declares whatever else the page takes for granted.
//
// A block under the line <!-- from PATH --> quotes a file instead, and must match a run of its lines.
// The file must be one that the module builds, or a part of the starter's template.
package doctest
