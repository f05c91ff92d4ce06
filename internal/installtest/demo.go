//go:build unix

package installtest

import (
	"archive/zip"
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// Serve starts a command that prints one line ending in its URL, such as demo, in an empty
// directory. It returns the URL, and expects a clean exit on SIGTERM when the test ends.
func Serve(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = t.TempDir(), env, t.Output()
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v", args[0], err)
		}
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	_, address, ok := strings.Cut(strings.TrimSpace(line), "http://")
	if !ok {
		t.Fatalf("%s printed %q, and no URL", args[0], line)
	}
	return "http://" + address
}

// Expect fails the test unless there is a page at url that holds want.
func Expect(t *testing.T, url, want string) {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
		t.Errorf("%s: %s, %v, and %d bytes that should hold %q", url, response.Status, err, len(body), want)
	}
}

// CheckDemo expects a small module, and a demo that builds and serves its client in a later shell, with no network.
func (in Installation) CheckDemo(t *testing.T) {
	module, err := zip.OpenReader(in.Zip)
	if err != nil {
		t.Fatal(err)
	}
	defer module.Close()
	var size uint64
	for _, file := range module.File {
		size += file.CompressedSize64
	}
	if t.Logf("the module has %d files in %d bytes", len(module.File), size); size > 5e6 {
		t.Error("every game downloads the module, and it has grown past 5 MB")
	}
	env := append(slices.Clone(in.Later), "GOPROXY=off")
	if got := Run(t, t.TempDir(), env, in.Binary, "--version"); !strings.Contains(got, Version) {
		t.Errorf("--version printed %q, and not %s", got, Version)
	}
	url := Serve(t, env, in.Binary, "demo", "--addr", "127.0.0.1:0")
	Expect(t, url+"/", "<canvas")
	Expect(t, url+"/wasm_exec.js", "globalThis.Go")
	Expect(t, url+"/client.wasm", Module+"/examples/arena/")
}
