//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const (
	colyseusRows    = 1000
	colyseusClients = 100
	// colyseusLonger is how many times more ticks this part runs, as they are short.
	colyseusLonger = 5
	// colyseusWarmUp is the ticks that Node gets to compile its hot code.
	colyseusWarmUp = 500
)

var (
	//go:embed colyseus/package.json
	colyseusPackage []byte
	//go:embed colyseus/worker.mjs
	colyseusSource string
)

func (r *replicationReport) measureColyseus(ctx context.Context, l *launcher, s settings) error {
	ctx, cancel := context.WithTimeout(ctx, s.sendTimeout())
	defer cancel()
	dir, missing := installColyseus(ctx)
	if missing != nil {
		fmt.Fprintln(s.progress, "colyseus is missing:", missing)
		r.Missing = append(r.Missing, "colyseus")
	}
	clients := min(s.clients, colyseusClients)
	// Each client's avatar is one of the rows.
	j := job{clients: clients, warmUp: sceneWarmUp, ticks: colyseusLonger * crowdTicks(s.length), walkers: colyseusRows - clients}
	w, err := startSender(ctx, l, s, j, true)
	if err != nil {
		return err
	}
	defer w.stop()
	if _, err := w.hear(); err != nil {
		return fmt.Errorf("%s: %w", sceneName(j), err)
	}
	var theirs []sendReading
	for run := range s.runs {
		reading, err := w.measure(s)
		if err != nil {
			return err
		}
		if missing != nil {
			continue
		}
		if reading, err = runColyseus(ctx, dir, reading, j.ticks); err != nil {
			return fmt.Errorf("colyseus: %w", err)
		}
		fmt.Fprintf(s.progress, "run %d: colyseus: %.3f ms\n", run+1, reading.CPU)
		theirs = append(theirs, reading)
	}
	if r.Encoding = []sendReading{medianSend(w.readings)}; theirs != nil {
		r.Encoding = append(r.Encoding, medianSend(theirs))
		r.CPUVsColyseus = new(pairedRatio(r.Encoding[0].Runs, r.Encoding[1].Runs))
	}
	return nil
}

// runColyseus has it encode as many rows as Sametick did in a run.
func runColyseus(ctx context.Context, dir string, like sendReading, ticks int) (sendReading, error) {
	cmd := exec.CommandContext(ctx, "node", "--input-type=module", "--eval", colyseusSource)
	for _, n := range []int{like.World, like.Clients, int(math.Round(like.Rows * float64(like.Clients))), colyseusWarmUp, ticks} {
		cmd.Args = append(cmd.Args, strconv.Itoa(n))
	}
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NODE_ENV=production")
	p, err := startProcess(ctx, cmd)
	if err != nil {
		return sendReading{}, err
	}
	defer p.stop()
	return hearReading[sendReading](p)
}

// installColyseus returns a directory, in the user's cache, in which Node finds the package.
func installColyseus(ctx context.Context) (string, error) {
	if _, err := exec.LookPath("node"); err != nil {
		return "", fmt.Errorf("it needs Node.js and npm: %w", err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "sametick-bench")
	dir := filepath.Join(cache, fmt.Sprintf("colyseus-%.6x", sha256.Sum256(colyseusPackage)))
	installed := func() bool {
		_, err := os.Stat(dir)
		return err == nil
	}
	if installed() {
		return dir, nil
	}
	if err := os.MkdirAll(cache, 0o750); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(cache, "partial")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := os.WriteFile(filepath.Join(partial, "package.json"), colyseusPackage, 0o600); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock")
	cmd.Dir = partial
	if output, err := cmd.CombinedOutput(); err != nil {
		first, _, _ := bytes.Cut(output, []byte("\n"))
		return "", fmt.Errorf("npm could not install it: %s", cmp.Or(string(first), err.Error()))
	}
	// Another run may have got there first.
	if err := os.Rename(partial, dir); err != nil && !installed() {
		return "", err
	}
	return dir, nil
}
