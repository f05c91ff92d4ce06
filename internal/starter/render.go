//go:build !js

package starter

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sametick/sametick/internal/demo/wasm"
)

const (
	library   = "github.com/sametick/sametick"
	engine    = "github.com/hajimehoshi/ebiten/v2 v2.10.6"
	goVersion = "1.26.0"
	// placeholder is the game's name throughout the template.
	placeholder = "mygame"
)

// The underscore keeps the template, and so Ebitengine, out of this module's build. A go.mod there
// would also keep it out of the module's zip.
//
//go:embed all:_template
var template embed.FS

// render returns a game's files, by their paths with slashes.
func render(name string, origin wasm.Origin) (map[string]string, error) {
	files := map[string]string{"go.mod": goMod(name, origin), "go.sum": goSum(origin)}
	return files, fs.WalkDir(template, "_template", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := template.ReadFile(path)
		files[strings.TrimPrefix(path, "_template/")] = strings.ReplaceAll(string(text), placeholder, name)
		return err
	})
}

// goMod has what go mod tidy cannot work out.
func goMod(name string, origin wasm.Origin) string {
	version, replace := origin.Version, ""
	if version == "" {
		version, replace = "v0.0.0", fmt.Sprintf("\nreplace %s => %q\n", library, filepath.ToSlash(origin.Dir))
	}
	return fmt.Sprintf("module example.com/%s\n\ngo %s\n\nrequire (\n\t%s\n\t%s %s\n)\n%s", name, goVersion, engine, library, version, replace)
}

// goSum has the hashes that are known already, for go mod tidy to prune. With Sametick's own, the go
// command asks no checksum database about it, which for a private module fails without GOPRIVATE.
func goSum(origin wasm.Origin) string {
	var sums []byte
	if origin.Dir != "" {
		sums, _ = os.ReadFile(filepath.Join(origin.Dir, "go.sum"))
	}
	if origin.Sum == "" {
		return string(sums)
	}
	sums = fmt.Appendf(sums, "%s %s %s\n", library, origin.Version, origin.Sum)
	if text, err := os.ReadFile(filepath.Join(origin.Dir, "go.mod")); err == nil && origin.Dir != "" {
		// An h1 hash is that of a list of files and their hashes.
		hash := sha256.Sum256(fmt.Appendf(nil, "%x  go.mod\n", sha256.Sum256(text)))
		sums = fmt.Appendf(sums, "%s %s/go.mod h1:%s\n", library, origin.Version, base64.StdEncoding.EncodeToString(hash[:]))
	}
	return string(sums)
}
