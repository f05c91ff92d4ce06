//go:build linux && amd64 && !amd64.v3

package main

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/lab"
)

// recordings maps each file to whether its game fuses.
type recordings map[string]bool

func record[S, I any](t *testing.T, all recordings, dir string, game *sametick.Game[S, I], opts lab.Options[S], models ...sametick.Model) {
	for _, m := range models {
		var file bytes.Buffer
		opts.Sync, opts.Turns.WaiveSecrets, opts.Link, opts.For, opts.Record = m, true, "lte,loss=3%", 12*time.Second, &file
		name := filepath.Join(dir, game.Name+"-"+m.String())
		if _, err := lab.Run(game, opts); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := verify(name); err != nil {
			t.Fatalf("%s, where it was recorded: %v", name, err)
		}
		all[name] = game.Name == fused.Name
	}
}

func recordAll(t *testing.T) recordings {
	all, dir := recordings{}, t.TempDir()
	record(t, all, dir, &arena.Game, lab.Options[arena.State]{}, sametick.Snapshots, sametick.Rollback)
	record(t, all, dir, &crowd.Game, lab.Options[crowd.State]{Settings: map[string]string{"walkers": "100", "owned": "true"}}, sametick.Snapshots)
	record(t, all, dir, &duel.Game, lab.Options[duel.State]{Players: 2}, sametick.Rollback, sametick.Snapshots)
	record(t, all, dir, &skirmish.Game, lab.Options[skirmish.State]{Settings: map[string]string{"units": "200"}}, sametick.Lockstep, sametick.Bucket)
	record(t, all, dir, &fused, lab.Options[spring]{Players: 1}, sametick.Snapshots)
	record(t, all, dir, &rounded, lab.Options[spring]{Players: 1}, sametick.Snapshots)
	return all
}

func goTool(t *testing.T, env string, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = slices.Concat(os.Environ(), tooltest.BuildEnv(""), strings.Fields(env))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func build(t *testing.T, env, pkg string) string {
	binary := filepath.Join(t.TempDir(), "program")
	goTool(t, env, "build", "-buildvcs=false", "-o", binary, pkg)
	return binary
}

func installed(tool string) bool {
	_, err := exec.LookPath(tool)
	return err == nil
}

const wasm = "GOOS=js GOARCH=wasm"

func TestReplaysVerifyOnOtherMachines(t *testing.T) {
	if testing.Short() {
		t.Skip("builds for three platforms")
	}
	all := recordAll(t)
	names := slices.Sorted(maps.Keys(all))
	loader := filepath.Join(goTool(t, "", "env", "GOROOT"), "lib", "wasm", "wasm_exec_node.js")
	for _, p := range []struct {
		name, env, needs string
		runner           []string
		able, fuses      bool
	}{
		{"v3", "GOAMD64=v3", "a processor with AVX2 and FMA", nil, cpu.X86.HasAVX2 && cpu.X86.HasFMA, true},
		{"arm64", "GOARCH=arm64", "qemu-aarch64, from qemu-user", []string{"qemu-aarch64"}, installed("qemu-aarch64"), true},
		{"wasm", wasm, "Node", []string{"node", loader}, installed("node"), false},
	} {
		t.Run(p.name, func(t *testing.T) {
			if !p.able {
				tooltest.Lack(t, p.needs)
			}
			args := slices.Concat(p.runner, []string{build(t, p.env, ".")}, names)
			cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
			cmd.Env = []string{} // Node's loader has room for only a small environment
			out, err := cmd.CombinedOutput()
			for _, name := range names {
				want := "verified"
				if all[name] && p.fuses {
					want = `the rerun differs from the replay at tick \d+: (Pos|Vel): .*`
				}
				if err != nil || !regexp.MustCompile("(?m)^"+filepath.Base(name)+": "+want+"$").Match(out) {
					t.Fatalf("%v, and want %s: %s\n%s", err, filepath.Base(name), want, out)
				}
			}
			t.Logf("\n%s", out)
		})
	}
}

func TestOnlyAGameThatOpensReplaysLinksZstd(t *testing.T) {
	if testing.Short() {
		t.Skip("builds for browsers")
	}
	// The package's init and its few small tables stay in any program that imports client.
	method := regexp.MustCompile(`compress[/_]zstd\.(\(\*|__)`)
	for pkg, want := range map[string]bool{".": true, "github.com/sametick/sametick/internal/demo/web": false} {
		binary, err := os.ReadFile(build(t, wasm, pkg))
		if err != nil || method.Match(binary) != want {
			t.Errorf("%s should have zstd: %t (%v)", pkg, want, err)
		}
	}
}
