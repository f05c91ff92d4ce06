//go:build !js

package encode

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
)

// Choose returns the codec that can be used: the one asked for (empty means VP8, then H264), or else JPEG,
// after one log line that says what is missing. It runs ffmpeg, so call it once and not for each player.
// Only an unknown codec is an error.
func Choose(asked Codec, ffmpeg string, log *slog.Logger) (Codec, error) {
	wanted := []Codec{VP8, H264}
	if asked != "" {
		if err := asked.check(); err != nil {
			return "", err
		}
		wanted = []Codec{asked}
	}
	if asked == JPEG {
		return JPEG, nil
	}
	var missing error
	for _, codec := range wanted {
		err := try(codec, ffmpeg)
		if err == nil {
			return codec, nil
		}
		missing = cmp.Or(missing, fmt.Errorf("%s: %w", codec.library(), err))
	}
	cmp.Or(log, slog.Default()).Warn("video falls back to JPEG frames, which need more bandwidth; install ffmpeg with libvpx or libx264", "missing", missing)
	return JPEG, nil
}

// try encodes a small picture, as an ffmpeg may list an encoder that does not work.
func try(codec Codec, ffmpeg string) error {
	cfg := Config{Width: 160, Height: 90, FrameRate: 30, Bitrate: minBitrate, Codec: codec, FFmpeg: ffmpeg}
	p, err := startProcess(context.Background(), cfg, cfg.newPicture().Pix)
	if err == nil {
		p.stop()
	}
	return err
}
