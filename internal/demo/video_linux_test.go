package demo

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/internal/tooltest"
)

func TestAKilledEncoderIsReplacedAndNoneOutlivesItsPlayer(t *testing.T) {
	chromium := tooltest.Chromium(t)
	tooltest.Need(t, "ffmpeg")
	ffmpeg := filepath.Join(t.TempDir(), "ffmpeg")
	if err := os.WriteFile(ffmpeg, []byte("#!/bin/sh\necho $$ >>\"$0.pids\"\nexec ffmpeg \"$@\"\n"), 0o700); err != nil { //nolint:gosec // it must run
		t.Fatal(err)
	}
	alive := func() (pids []int) {
		text, _ := os.ReadFile(ffmpeg + ".pids")
		for field := range strings.FieldsSeq(string(text)) {
			if pid, err := strconv.Atoi(field); err == nil && syscall.Kill(pid, 0) == nil {
				pids = append(pids, pid)
			}
		}
		return pids
	}
	b := openTab(t, chromium, serveVideo(t, "--ffmpeg", ffmpeg))
	b.await(`window.shown = () => document.querySelector("video")?.getVideoPlaybackQuality().totalVideoFrames`)
	b.await("shown() > 5")
	killed := alive()
	for _, pid := range killed {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just been replaced
	}
	b.try("another encoder", func() bool {
		return slices.ContainsFunc(alive(), func(pid int) bool { return !slices.Contains(killed, pid) })
	})
	b.await("window.before = shown()")
	b.await(`shown() > before + 15 && $("notice").hidden`)
	if len(killed) == 0 {
		t.Error("there was no encoder to kill")
	}
	b.do(chromedp.Navigate("about:blank"))
	b.try("the last encoder end", func() bool { return len(alive()) == 0 })
}
