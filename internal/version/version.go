// Package version says which Sametick is linked into the running program.
package version

import (
	"runtime/debug"
	"strings"
)

const (
	// Module is Sametick's path.
	Module = "github.com/sametick/sametick"
	// Unknown is the version of a directory that the go command could not name.
	Unknown = "devel"
)

// Sametick returns a tag or a pseudo-version, which ends in +dirty if the checkout had changes, or else Unknown.
func Sametick() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return Unknown
	}
	return Of(info)
}

// Of is Sametick for any program.
func Of(info *debug.BuildInfo) string {
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if m.Path != Module {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		if strings.HasPrefix(m.Version, "v") {
			return m.Version
		}
	}
	return Unknown
}
