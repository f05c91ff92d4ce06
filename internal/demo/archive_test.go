//go:build linux || darwin

package demo

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/demo/wasm"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/installtest"
	"github.com/sametick/sametick/internal/tooltest"
)

func readText(t *testing.T, path ...string) string {
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// unpackArchive packages sametick for this machine, and returns the program from the archive.
func unpackArchive(t *testing.T) string {
	out := t.TempDir()
	archive := installtest.Run(t, "", nil, "../../scripts/package", "-o", out, runtime.GOOS+"/"+runtime.GOARCH)
	if got, want := readText(t, out, "SHA256SUMS"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(readText(t, archive))), filepath.Base(archive)); got != want {
		t.Errorf("the checksums are %q, and not %q", got, want)
	}
	if left, _ := os.ReadDir(filepath.Join("../..", wasm.BundleDir)); len(left) != 1 {
		t.Errorf("the source now has %v", left)
	}
	installtest.Run(t, out, nil, "tar", "-xzf", archive)
	dir := strings.TrimSuffix(archive, ".tar.gz")
	for _, name := range []string{"README.md", "LICENSE", "docs/install.md"} {
		if readText(t, dir, name) != readText(t, "../..", name) {
			t.Errorf("the archive's %s differs", name)
		}
	}
	program, notices := filepath.Join(dir, "sametick"), readText(t, dir, "NOTICES.txt")
	info, err := buildinfo.ReadFile(program)
	if err != nil || len(info.Deps) == 0 {
		t.Fatalf("the program lists no modules: %v", err)
	}
	for _, module := range info.Deps {
		if !strings.Contains(notices, "\n"+module.Path+" "+module.Version+": ") {
			t.Errorf("the notices lack %s", module.Path)
		}
	}
	if !strings.Contains(notices, "Bigelow & Holmes") {
		t.Error("the notices lack the font's licence")
	}
	return program
}

func TestAnUnpackedArchivePlaysWithNoGo(t *testing.T) {
	if testing.Short() {
		t.Skip("builds every client, and the program")
	}
	program, bare := unpackArchive(t), []string{"PATH=" + t.TempDir(), "HOME=" + t.TempDir()}
	version := strings.Fields(installtest.Run(t, "", bare, program, "--version"))[2]
	if want := fmt.Sprintf("sametick-%s-%s-%s", version, runtime.GOOS, runtime.GOARCH); filepath.Base(filepath.Dir(program)) != want {
		t.Errorf("%s should be in %s", program, want)
	}
	review := installtest.Serve(t, bare, program, "review", "watch", "--addr", "127.0.0.1:0")
	installtest.Expect(t, review+clientPath, "clients/review/main_js.go")

	// Listening everywhere, as for other machines, must leave the lobby able to place a match.
	url := installtest.Serve(t, bare, program, "demo", "--addr", ":0", "--bots", "2", "--set", "harmless=true")
	for _, game := range append([]menu.Game{{Name: menu.HostingClient}}, menu.Games...) {
		installtest.Expect(t, url+clientPath+"?game="+game.Name, "clients/"+game.Name+"/main_js.go")
	}
	t.Run("in a browser", func(t *testing.T) {
		chromium := tooltest.Chromium(t)
		// Another name for the machine shows that a page keeps to its own address.
		tabs := []*tab{openTab(t, chromium, url), openTab(t, chromium, strings.Replace(url, "127.0.0.1", "localhost", 1))}
		for _, b := range tabs {
			b.await(`$("notice").hidden && mine() && $("scores").rows.length == 4`)
		}
		tabs[0].steer("KeyA", "KeyD", "the ship follow the keys", `way * (mine().x - start) > metre()`)
		for _, b := range tabs {
			b.click("lobby-toggle")
			b.click("quick-match")
		}
		for _, b := range tabs {
			b.await(`$("notice").hidden && $("scores").rows.length == 2 && $("lobby").hidden`)
			if errors := b.consoleErrors(); errors != "" {
				t.Errorf("the console has errors:\n%s", errors)
			}
		}
	})
}
