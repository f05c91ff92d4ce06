//go:build !js

package encode

import (
	"image"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/tooltest"
)

func TestChooseFallsBackWithOneLineThatSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	onlyVP8, absent := fakeConfig(io.Discard).FFmpeg, filepath.Join(t.TempDir(), "absent")
	for _, c := range []struct {
		asked, want  Codec
		ffmpeg, says string
	}{
		{"", VP8, onlyVP8, ""},
		{H264, JPEG, onlyVP8, "Unknown encoder"},
		{"", JPEG, absent, "starting ffmpeg"},
		{JPEG, JPEG, absent, ""},
	} {
		var log strings.Builder
		got, err := Choose(c.asked, c.ffmpeg, fakeConfig(&log).Log)
		if err != nil || got != c.want || !strings.Contains(log.String(), c.says) || strings.Count(log.String(), "\n") != min(1, len(c.says)) {
			t.Errorf("%+v: got %q, %v, and logged %q", c, got, err, &log)
		}
	}
	if _, err := Choose("av1", "", nil); err == nil {
		t.Error("an unknown codec was accepted")
	}
}

func TestChoosePrefersVP8(t *testing.T) {
	tooltest.Need(t, "ffmpeg")
	t.Parallel()
	if got, err := Choose("", "", nil); got != VP8 || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	for says, cfg := range map[string]Config{
		"641 by 360":      {Width: 641},
		"640 by -2":       {Height: -2},
		"8192 by 360":     {Width: 8192},
		"rate of 1000":    {FrameRate: 1000},
		"negative":        {Bitrate: -1},
		`codec "av1"`:     {Codec: "av1"},
		"starting ffmpeg": {Codec: VP8, FFmpeg: filepath.Join(t.TempDir(), "absent")},
	} {
		if _, err := New(cfg, func(Frame) {}); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%+v: got %v, want %q", cfg, err, says)
		}
	}
}

func TestPictureOfAnotherSizeIsRefused(t *testing.T) {
	cfg := Config{Width: 16, Height: 16, Codec: JPEG}
	s, v := openSync(t, cfg), watch(t, cfg)
	for i, picture := range []*image.RGBA{nil, {}, image.NewRGBA(image.Rect(0, 0, 16, 18))} {
		if _, err := s.Encode(picture, at(0)); err == nil || v.Offer(picture, at(0)) {
			t.Errorf("picture %d was accepted", i)
		}
	}
	s.Close()
	if _, err := s.Encode(cfg.newPicture(), at(0)); err == nil {
		t.Error("a picture was accepted after Close")
	}
}
