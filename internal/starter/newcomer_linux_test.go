package starter

import (
	"image"
	"image/color"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/installtest"
	"github.com/sametick/sametick/internal/tooltest"
)

// These are the template's colours: those of the first players, and that of an error.
var (
	jerseys = []color.RGBA{{255, 92, 110, 255}, {80, 220, 140, 255}, {90, 180, 255, 255}, {210, 130, 255, 255}}
	alarm   = color.RGBA{255, 150, 130, 255}
)

func TestANewcomerInstallsWritesTestsAndPlays(t *testing.T) {
	if testing.Short() {
		t.Skip("installs sametick")
	}
	fetch := exec.CommandContext(t.Context(), "go", "mod", "download", strings.Replace(engine, " ", "@", 1))
	fetch.Dir = t.TempDir()
	if out, err := fetch.CombinedOutput(); err != nil {
		tooltest.Lack(t, "a network, to fetch Ebitengine: "+string(out))
	}
	in := installtest.Install(t)
	t.Run("demo", in.CheckDemo)

	// All of this is in a later shell, which has neither GOPRIVATE nor git's settings.
	game := filepath.Join(t.TempDir(), placeholder)
	said := installtest.Run(t, filepath.Dir(game), in.Later, in.Binary, "new", placeholder)
	if strings.Contains(said, "go mod tidy") {
		t.Fatalf("%s\n%s", said, installtest.Run(t, game, in.Later, "go", "mod", "tidy"))
	}
	if mod := read(t, game, "go.mod"); !strings.Contains(mod, library+" "+installtest.Version+"\n") || strings.Contains(mod, "replace") {
		t.Errorf("go.mod is:\n%s", mod)
	}
	checkRules(t, read(t, game, "rules", "rules.go"))
	offline := slices.Concat(in.Later, []string{"GOPROXY=off", "DISPLAY="})
	installtest.Run(t, game, offline, "go", "vet", "./...")
	if out := installtest.Run(t, game, offline, "go", "test", "-count=1", "./..."); !strings.Contains(out, "ok  \texample.com/mygame/rules") {
		t.Errorf("go test printed:\n%s", out)
	}
	installtest.Run(t, game, offline, "go", "build", "-o", "dist/", ".", "./client")
	server := filepath.Join(game, "dist", placeholder)

	t.Run("play", func(t *testing.T) {
		tooltest.Need(t, "xdotool")
		chromium := tooltest.Chromium(t)
		line, _ := start(t, game, offline, server, "play", "--addr", "127.0.0.1:0", "--bots", "0").ReadString('\n')
		url, ok := strings.CutPrefix(strings.TrimSpace(line), "play at ")
		if !ok {
			t.Fatalf("play printed %q", line)
		}
		playTogether(t, chromium, filepath.Join(game, "dist", "client"), url)
	})
	t.Run("ship", func(t *testing.T) {
		installtest.Run(t, game, offline, server, "web", "dist/web")
		line, _ := start(t, t.TempDir(), []string{}, server, "serve", "--addr", "127.0.0.1:0", "--web", filepath.Join(game, "dist", "web")).ReadString('\n')
		_, invite, _ := strings.Cut(line, "invite ")
		address, _, _ := strings.Cut(invite, "/")
		installtest.Expect(t, "http://"+address+"/", "<title>mygame")
		installtest.Expect(t, "http://"+address+"/client.wasm", "example.com/mygame/rules")
		openWindow(t, "a refused window", filepath.Join(game, "dist", "client"), address+"/nosuchmatch").await(t, "an error", has(alarm))
	})
}

// playTogether judges by pixels alone, so the game needs no hooks for it.
func playTogether(t *testing.T, chromium, client, url string) {
	var screens []screen
	for i, open := range []func() screen{
		func() screen { return openTab(t, "Ann's tab", chromium, url+"/?name=Ann") },
		func() screen { return openTab(t, "the second tab", chromium, url) },
		func() screen { return openWindow(t, "Zoe's window", client, "-name", "Zoë", url) },
	} {
		screens = append(screens, open())
		// One joins at a time, which settles who has which colour.
		screens[i].await(t, "its own skater", has(jerseys[i]))
	}
	// A skater that was on one side by chance cannot also be on the other.
	for _, side := range []struct {
		key  string
		sign int
	}{{"Left", -1}, {"Right", 1}} {
		for i, mover := range screens {
			mover.key(side.key, true)
			for _, viewer := range screens {
				viewer.await(t, "the skater of "+mover.name+" on the "+side.key, func(p image.Image) bool {
					x, ok := find(p, jerseys[i])
					return ok && x*side.sign > 110
				})
			}
			mover.key(side.key, false)
		}
	}

	screens[0].browse("about:blank")
	left := time.Now()
	screens[2].await(t, "no skater of Ann's", func(p image.Image) bool {
		_, ok := find(p, jerseys[0])
		return !ok
	})
	if kept := time.Since(left); kept > 25*time.Second {
		t.Errorf("Ann left the page, and her seat was kept for %v, as in an outage", kept)
	}
	screens[0].back()
	screens[2].await(t, "Ann's new skater", has(jerseys[3]))
}
