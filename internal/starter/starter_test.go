//go:build !js

package starter

import (
	"context"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/demo/wasm"
)

func put(t *testing.T, path, text string) string {
	t.Helper()
	var made creations
	if err := made.write(filepath.Dir(path), map[string]string{filepath.Base(path): text}); err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(path)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func tree() (paths []string) {
	_ = fs.WalkDir(os.DirFS("."), ".", func(path string, _ fs.DirEntry, _ error) error {
		paths = append(paths, path)
		return nil
	})
	return paths
}

// withoutGo enters an empty folder on a machine with no go command, and returns a checkout.
func withoutGo(t *testing.T) string {
	for _, name := range []string{"PATH", "GOROOT", "GOWORK"} {
		t.Setenv(name, "")
	}
	t.Chdir(t.TempDir())
	return put(t, filepath.Join(t.TempDir(), "my checkout", "go.mod"), "module "+library+"\n")
}

func mustCreate(t *testing.T, dir, source string) string {
	t.Helper()
	var out strings.Builder
	if err := create(t.Context(), dir, source, &out, &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAnyFolderGivesAUsableName(t *testing.T) {
	for folder, want := range map[string]string{
		"mygame": "mygame", "My Game!": "my-game", "Café Über": "cafe-uber", "игра": "game", "func": "func", "2048": "2048",
		".hidden": "hidden", "-x": "x", "v2": "v2-game", "CON": "con-game", "vendor": "vendor-game", "client": "client-game",
		"/": "game", "\xff": "game", strings.Repeat("abc ", 30): strings.Repeat("abc-", 11) + "abc",
	} {
		if got := gameName(folder); got != want {
			t.Errorf("%q became %q, not %q", folder, got, want)
		}
	}
}

func TestRulesAreShortAndHoldNoNetworking(t *testing.T) {
	checkRules(t, read(t, "_template", "rules", "rules.go"))
}

func checkRules(t *testing.T, text string) {
	t.Helper()
	if lines := strings.Count(text, "\n"); lines >= 100 {
		t.Errorf("the rules take %d lines", lines)
	}
	file, err := parser.ParseFile(token.NewFileSet(), "rules.go", text, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		if path, _ := strconv.Unquote(spec.Path.Value); !slices.Contains([]string{"time", library, library + "/fixed"}, path) {
			t.Errorf("the rules import %s", path)
		}
	}
}

func TestWithoutGoTheFilesAreWrittenAndTheRestIsSaid(t *testing.T) {
	source := withoutGo(t)
	dir := filepath.Join("new", "Ann's Game")
	said := mustCreate(t, dir, source)
	for _, want := range []string{"no go command", "go mod tidy", "go run . play", "cd " + shellWord(dir)} {
		if !strings.Contains(said, want) {
			t.Errorf("%q is not in:\n%s", want, said)
		}
	}
	if got := shellWord("-Ann's"); runtime.GOOS != "windows" && got != `'./-Ann'\''s'` {
		t.Errorf("a shell would misread %s", got)
	}
	for file, want := range map[string]string{
		"go.mod": "=> " + strconv.Quote(filepath.ToSlash(source)), "main.go": `"example.com/ann-s-game/rules"`,
		".gitignore": "/ann-s-game\n", "client/web/index.html": "<title>ann-s-game<",
	} {
		if got := read(t, dir, file); !strings.Contains(got, want) || strings.Contains(got, placeholder) {
			t.Errorf("%s lacks %s, or has the template's name:\n%s", file, want, got)
		}
	}
}

func TestTheWorkingDirectoryMayBeTheGamesIfItHasOnlyGit(t *testing.T) {
	source := withoutGo(t)
	t.Chdir(filepath.Dir(put(t, filepath.Join("pong", ".git", "HEAD"), "")))
	if said := mustCreate(t, ".", source); strings.Contains(said, "  cd ") || !strings.HasPrefix(read(t, "go.mod"), "module example.com/pong\n") {
		t.Errorf("it said:\n%s\nand wrote:\n%s", said, read(t, "go.mod"))
	}
}

func TestAGameInAWorkspaceGetsItsOwn(t *testing.T) {
	source := withoutGo(t)
	put(t, "go.work", "go 1.26\n")
	if mustCreate(t, "a", source); !strings.Contains(read(t, "a", "go.work"), "use .") || read(t, "go.work") != "go 1.26\n" {
		t.Error("the game has no workspace, or the outer one has changed")
	}
	t.Setenv("GOWORK", "/some/go.work")
	if said := mustCreate(t, "b", source); !strings.Contains(said, "  go work use .") || slices.Contains(tree(), "b/go.work") {
		t.Errorf("under GOWORK it said:\n%s", said)
	}
}

func TestAFailureLeavesNothing(t *testing.T) {
	source := withoutGo(t)
	put(t, filepath.Join("full", "notes.txt"), "mine")
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	before := tree()
	for _, c := range []struct {
		ctx               context.Context
		dir, source, want string
	}{
		{t.Context(), "full", source, "notes.txt"},
		{t.Context(), "full/notes.txt", source, "empty folder"},
		{t.Context(), "a/b", "full", "--source"},
		{t.Context(), "a/b/" + strings.Repeat("c", 300), source, "ccc"},
		{interrupted, "a/b", source, "interrupted"},
	} {
		if err := create(c.ctx, c.dir, c.source, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.dir, err, c.want)
		}
		if after := tree(); !slices.Equal(before, after) {
			t.Fatalf("%s left %q", c.dir, after)
		}
	}
}

func TestAnInstalledVersionIsRequiredWithItsHashes(t *testing.T) {
	dir := put(t, filepath.Join(t.TempDir(), "go.mod"), "module "+library+"\n")
	put(t, filepath.Join(dir, "go.sum"), "its own\n")
	files, err := render("x", wasm.Origin{Dir: dir, Version: "v1.2.3", Sum: "h1:zip"})
	if mod := files["go.mod"]; err != nil || !strings.Contains(mod, library+" v1.2.3\n") || strings.Contains(mod, "replace") {
		t.Errorf("%v, and go.mod is:\n%s", err, mod)
	}
	if want := "its own\n" + library + " v1.2.3 h1:zip\n" + library + " v1.2.3/go.mod h1:"; !strings.HasPrefix(files["go.sum"], want) {
		t.Errorf("go.sum is:\n%s", files["go.sum"])
	}
}
