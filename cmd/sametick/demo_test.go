//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

// TestMain lets the test binary stand in for sametick.
func TestMain(m *testing.M) {
	if os.Getenv("SAMETICK_TEST_MAIN") != "" {
		main()
		return
	}
	os.Exit(lobbytest.Main(m))
}

// program is sametick, to be run far from its source.
func program(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SAMETICK_TEST_MAIN=1")
	return cmd
}

// building is program for a demo that must find its source. After -trimpath it can do so only from within the checkout.
func building(t *testing.T, args ...string) *exec.Cmd {
	cmd := program(t, args...)
	if _, compiled, _, _ := runtime.Caller(0); !filepath.IsAbs(compiled) {
		cmd.Dir = ""
	}
	return cmd
}

func start(t *testing.T, cmd *exec.Cmd) (stdout, stderr *bufio.Reader) {
	out, outErr := cmd.StdoutPipe()
	log, logErr := cmd.StderrPipe()
	if err := cmd.Start(); err != nil || outErr != nil || logErr != nil {
		t.Fatal(err, outErr, logErr)
	}
	return bufio.NewReader(out), bufio.NewReader(log)
}

// terminate expects a clean exit with nothing more on stdout, and returns the rest of stderr.
func terminate(t *testing.T, cmd *exec.Cmd, stdout, stderr io.Reader) string {
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	out, _ := io.ReadAll(stdout)
	log, _ := io.ReadAll(stderr)
	if err := cmd.Wait(); err != nil || len(out) > 0 {
		t.Fatalf("after SIGTERM: %v\nstdout: %s\nstderr: %s", err, out, log)
	}
	return string(log)
}

func TestDemoServesUntilSIGTERM(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the browser client")
	}
	cmd := building(t, "demo", "--addr", "127.0.0.1:0", "--bots", "2", "--set", "harmless=true")
	stdout, stderr := start(t, cmd)
	line, _ := stdout.ReadString('\n')
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(line)
	if url == "" {
		t.Fatalf("no address in %q\n%s", line, terminate(t, cmd, stdout, stderr))
	}
	for path, want := range map[string]string{"/": "<canvas", "/client.wasm": "\x00asm", "/wasm_exec.js": "globalThis.Go", "/healthz": "ok"} {
		response, err := http.Get(url + path)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err != nil || response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			t.Errorf("%s: %s, %v, and %d bytes that should hold %q", path, response.Status, err, len(body), want)
		}
	}
	if log := terminate(t, cmd, stdout, stderr); !strings.Contains(log, "building") || strings.Contains(log, "joined") {
		t.Errorf("stderr should tell of the build and not of bots:\n%s", log)
	}
}

func TestDemoStopsCleanlyDuringTheBuild(t *testing.T) {
	temp := t.TempDir()
	cmd := building(t, "demo", "--addr", "127.0.0.1:0")
	// An empty cache makes the build long.
	cmd.Env = append(cmd.Env, "TMPDIR="+temp, "GOCACHE="+t.TempDir())
	stdout, stderr := start(t, cmd)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if work, _ := filepath.Glob(filepath.Join(temp, "*", "go-build*", "b*")); len(work) > 0 {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("the build never began\n%s", terminate(t, cmd, stdout, stderr))
		}
	}
	terminate(t, cmd, stdout, stderr)
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDemoRefusesBeforeBuilding(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close()
	for want, args := range map[string][]string{
		"cannot listen": {"--addr", busy.Addr().String()},
		"--bots":        {"--addr", "127.0.0.1:0", "--bots", "-1"},
		"gravity":       {"--addr", "127.0.0.1:0", "--set", "gravity=2"},
	} {
		out, err := program(t, append([]string{"demo"}, args...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) || strings.Contains(string(out), "building") {
			t.Errorf("%v: %v, and want only a message with %q:\n%s", args, err, want, out)
		}
	}
}

func TestDemoWithoutGoSaysWhatToDo(t *testing.T) {
	cmd := program(t, "demo", "--addr", "127.0.0.1:0")
	cmd.Env = append(cmd.Env, "PATH="+t.TempDir(), "GOROOT=")
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "install Go") {
		t.Errorf("%v\n%s", err, out)
	}
}
