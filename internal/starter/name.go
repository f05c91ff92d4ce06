//go:build !js

package starter

import (
	"cmp"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	accents  = regexp.MustCompile(`\p{Mn}`)
	notPlain = regexp.MustCompile(`[^a-z0-9]+`)
	// taken are the names that mean something to the go command or to Windows, or whose
	// program would collide with a folder or a program of the game's.
	taken = regexp.MustCompile(`^(v\d+|vendor|internal|testdata|con|prn|aux|nul|com\d|lpt\d|client|rules|dist|web)$`)

	needsNoQuotes = regexp.MustCompile(`^[\pL\pN_./:-]+$`)
)

// gameName turns a folder's name into one that suits a module, a program and a Game.
func gameName(folder string) string {
	name := notPlain.ReplaceAllString(strings.ToLower(accents.ReplaceAllString(norm.NFKD.String(folder), "")), "-")
	name = strings.TrimLeft(name, "-")
	name = strings.TrimRight(name[:min(len(name), 48)], "-")
	if taken.MatchString(name) {
		return name + "-game"
	}
	return cmp.Or(name, "game")
}

// shellWord is path as it would be typed after cd.
func shellWord(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	switch {
	case needsNoQuotes.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
