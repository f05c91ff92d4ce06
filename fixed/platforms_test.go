//go:build linux && amd64

package fixed_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/sametick/sametick/internal/tooltest"
)

// TestOtherPlatformsAgree runs the golden tests of this package and of the root
// package, which has Rand, as other machines would.
func TestOtherPlatformsAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("builds for four platforms")
	}
	goroot, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	loader := filepath.Join(strings.TrimSpace(string(goroot)), "lib", "wasm", "wasm_exec_node.js")
	for _, p := range []struct {
		name, env, runner, needs string
		able                     bool
	}{
		{"v3", "GOAMD64=v3", "", "a processor with AVX2 and FMA", cpu.X86.HasAVX2 && cpu.X86.HasFMA},
		{"386", "GOARCH=386", "", "a kernel that runs 32-bit programs", true},
		{"arm64", "GOARCH=arm64", "qemu-aarch64", "qemu-aarch64, from qemu-user", installed("qemu-aarch64")},
		// Node's loader has room for only a small environment.
		{"wasm", "GOOS=js GOARCH=wasm", "env -i '" + pathOf("node") + "' '" + loader + "'", "Node", installed("node")},
	} {
		t.Run(p.name, func(t *testing.T) {
			if !p.able {
				tooltest.Lack(t, p.needs)
			}
			cmd := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off", "-run=NeverChange$", "-exec="+p.runner, ".", "..")
			cmd.Env = slices.Concat(os.Environ(), tooltest.BuildEnv(""), strings.Fields(p.env))
			out, err := cmd.CombinedOutput()
			if strings.Contains(string(out), "exec format error") {
				tooltest.Lack(t, p.needs)
			}
			for _, test := range []string{"TestEachFunctionsResultsNeverChange", "TestRandsResultsNeverChange"} {
				if err != nil || !strings.Contains(string(out), "--- PASS: "+test) {
					t.Fatalf("%v\n%s", err, out)
				}
			}
		})
	}
}

func installed(tool string) bool { return pathOf(tool) != "" }

func pathOf(tool string) string {
	path, _ := exec.LookPath(tool)
	return path
}
