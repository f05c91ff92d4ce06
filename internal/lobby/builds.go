//go:build !js

package lobby

import (
	"cmp"
	"strings"

	"github.com/sametick/sametick/internal/lobby/api"
)

// joinBuild gives a build as the database has it.
func joinBuild(b api.Build) (string, error) {
	if b.Game == "" {
		return "", refuse(api.Malformed, "the build has no game")
	}
	err := cmp.Or(checkText("the game", b.Game, api.MaxLabel), checkText("the version", b.Version, api.MaxLabel), checkText("the schema", b.Schema, api.MaxLabel))
	return b.Game + "\n" + b.Version + "\n" + b.Schema, err
}

func splitBuild(text string) (b api.Build) {
	b.Game, text, _ = strings.Cut(text, "\n")
	b.Version, b.Schema, _ = strings.Cut(text, "\n")
	return b
}

// sameBuild says what differs between the build of something and the caller's.
func sameBuild(what, theirs, ours string) error {
	switch a, b := splitBuild(theirs), splitBuild(ours); {
	case a.Game != b.Game:
		return refuse(api.WrongVersion, "%s plays %q, and this client %q", what, a.Game, b.Game)
	case a.Version != b.Version:
		return refuse(api.WrongVersion, "%s has version %q, and this client %q", what, a.Version, b.Version)
	case a.Schema != b.Schema:
		return refuse(api.WrongVersion, "%s has the schema %q, and this client %q; build both from one source", what, a.Schema, b.Schema)
	}
	return nil
}

// withoutSchema leaves the game and the version, which are all that servers are allocated by.
func withoutSchema(build string) string { return build[:strings.LastIndex(build, "\n")] }
