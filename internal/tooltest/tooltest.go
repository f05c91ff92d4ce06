// Package tooltest is for tests that need more than Go. Such a test skips if its
// tool is missing, and fails instead when SAMETICK_REQUIRE_TOOLS is set.
package tooltest

import (
	"os"
	"os/exec"
	"testing"
)

// Lack ends a test for want of a tool.
func Lack(t testing.TB, tool string) {
	t.Helper()
	if os.Getenv("SAMETICK_REQUIRE_TOOLS") != "" {
		t.Fatal("needs " + tool)
	}
	t.Skip("needs " + tool)
}

// Need ends a test unless a program is on the PATH.
func Need(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		Lack(t, program+" on PATH")
	}
}

// Chromium returns the browser's path. It skips a short run.
func Chromium(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("runs a browser")
	}
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	if name := os.Getenv("SAMETICK_CHROMIUM"); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Lack(t, "chromium on PATH, or its path in SAMETICK_CHROMIUM")
	return ""
}
