package content_test

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sametick/sametick/content"
)

func tree(namesAndBytes ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(namesAndBytes); i += 2 {
		files[namesAndBytes[i]] = &fstest.MapFile{Data: []byte(namesAndBytes[i+1])}
	}
	return files
}

func version(t *testing.T, files fs.FS) string {
	t.Helper()
	v, err := content.Version("1", files)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func ExampleVersion() {
	// In a game this is an embed.FS or an os.DirFS, and the result is its Game.Version.
	files := fstest.MapFS{"maps/dust.txt": {Data: []byte("#..#\n")}}
	version, err := content.Version("1.4", files)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(version)
	// Output: 1.4+ed68dea6f418b531de385bf81af1ca4f
}

func TestFilesAsPeopleHaveThemGiveTheSameVersion(t *testing.T) {
	const image = "\x89PNG\r\n\x00"
	long := strings.Repeat("x", 64<<10-1) + "\n" + strings.Repeat("y", 200<<10) + "\n\n"
	clean := version(t, tree("maps/caf\u00e9.txt", "a\nb\n", "gun.png", image, "long", long))
	messy := tree("maps/cafe\u0301.txt", "\ufeffa\r\nb\r\n", "gun.png", image, "long", strings.ReplaceAll(long, "\n", "\r\n"),
		".DS_Store", "1", "maps/._caf\u00e9.txt", "2", "maps/Thumbs.db", "3", "Desktop.ini", "4", "__MACOSX/gun.png", "5", ".git/HEAD", "6")
	messy["empty"] = &fstest.MapFile{Mode: fs.ModeDir}
	dir := filepath.Join(t.TempDir(), ".hidden")
	if err := os.CopyFS(dir, messy); err != nil {
		t.Fatal(err)
	}
	if a, b := version(t, messy), version(t, os.DirFS(dir)); a != clean || b != clean {
		t.Errorf("%s in memory and %s on disk, and %s when clean", a, b, clean)
	}
}

func TestAnyRealDifferenceGivesAnotherVersion(t *testing.T) {
	seen := map[string]int{}
	for i, files := range []fstest.MapFS{
		tree("a", "bc"), tree("a", "bd"), tree("ab", "c"), tree("A", "bc"), tree("d/a", "bc"), tree("_a", "bc"), tree("a", "bc", "b", ""),
		tree("a", "b", "b", "c"), tree("a", "c", "b", "b"), tree("a", "b\rc"), tree("a", "bc\r"), tree("a", "bc\n"), tree("a", "bc\r\r\n"),
		tree("a", "\x00\r\n"), tree("a", "\x00\n"), tree("a", "\x01\r\n\xff"), tree("a", "\x01\n\xff"),
	} {
		v := version(t, files)
		if j, ok := seen[v]; ok {
			t.Errorf("the trees %d and %d are both %s", j, i, v)
		}
		seen[v] = i
	}
}

func TestWhatCannotBeHashedIsAnError(t *testing.T) {
	linked := tree("real/a", "1")
	linked["maps"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("real")}
	for want, files := range map[string]fs.FS{
		"there are none": tree(".DS_Store", ""), "listing": os.DirFS(filepath.Join(t.TempDir(), "missing")),
		"rename one": tree("\u00e9", "", "e\u0301", ""), "neither a file": linked,
	} {
		if v, err := content.Version("1", files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, and got %q and %v", want, v, err)
		}
	}
	if v, err := content.Version(strings.Repeat("v", 31), tree("a", "")); err != nil || len(v) != 64 {
		t.Errorf("the longest label gave %q and %v", v, err)
	}
	if _, err := content.Version(strings.Repeat("v", 32), tree("a", "")); err == nil {
		t.Error("a label with no room was taken")
	}
}
