//go:build !js

package encode

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os/exec"
	"slices"
	"strings"
	"time"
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
	codec, err := firstBuiltIn(wanted, cmp.Or(ffmpeg, "ffmpeg"))
	if err != nil {
		cmp.Or(log, slog.Default()).Warn("video falls back to JPEG frames, which need more bandwidth; install ffmpeg with libvpx or libx264", "missing", err)
		return JPEG, nil
	}
	return codec, nil
}

func firstBuiltIn(wanted []Codec, ffmpeg string) (Codec, error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, ffmpeg, "-hide_banner", "-encoders")
	cmd.WaitDelay = time.Second
	defer tieToParent(cmd)()
	list, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("ffmpeg does not run: %w", err)
	}
	var lacking []string
	for _, codec := range wanted {
		if slices.Contains(strings.Fields(string(list)), codec.library()) {
			return codec, nil
		}
		lacking = append(lacking, codec.library())
	}
	return "", fmt.Errorf("%s was built without %s", ffmpeg, strings.Join(lacking, " and "))
}
