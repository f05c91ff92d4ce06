//go:build !js

package encode

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestRestartsAreASecondApartWhateverTheirCauses(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	s := openSync(t, fakeConfig(&log))
	var restarts, keyframes []int
	for n := range 170 {
		order := behave
		switch {
		case n == 0, n == 5, n == 6: // the first is answered by the first frame, and the last waits
			s.RequestKeyframe()
		case n == 40:
			s.SetBitrate(400_000)
		case n >= 70 && n <= 100: // the replacement dies too
			order = die
		}
		frame, err := s.Encode(ordering(order), at(n))
		if (err != nil) != (n == 70 || n == 95) || (len(frame.Data) == 0) != (n >= 70 && n < 125) {
			t.Fatalf("picture %d: %d bytes, error %v", n, len(frame.Data), err)
		}
		if s.Stats().Restarts > len(restarts) {
			restarts = append(restarts, n)
		}
		if frame.Key {
			keyframes = append(keyframes, n)
		}
	}
	if !slices.Equal(restarts, []int{5, 35, 65, 95, 125}) || !slices.Equal(keyframes, []int{0, 5, 35, 65, 125}) {
		t.Errorf("restarts at %v, keyframes at %v", restarts, keyframes)
	}
	if s.Stats().Failures != 2 || strings.Count(log.String(), "\n") != 1 {
		t.Errorf("%+v, and the log has %q", s.Stats(), &log)
	}
}

func TestSmallChangesOfBitrateAreIgnoredUntilTheyAddUp(t *testing.T) {
	t.Parallel()
	s := openSync(t, fakeConfig(io.Discard))
	for second, step := range []struct{ asked, used int }{
		{950_000, 1_000_000}, {1_150_000, 1_000_000}, {910_000, 1_000_000}, {880_000, 880_000}, {1_100_000, 1_100_000}, {-1, minBitrate},
	} {
		s.SetBitrate(step.asked)
		if used, _ := madeBy(mustEncode(t, s, ordering(behave), 30*second)); used != step.used || s.Stats().Bitrate != used {
			t.Errorf("asked for %d: ffmpeg has %d and Stats %d, want %d", step.asked, used, s.Stats().Bitrate, step.used)
		}
	}
}

func TestBytesFollowTheBitrate(t *testing.T) {
	eachCodec(t, func(t *testing.T, codec Codec) {
		cfg := Config{Width: 320, Height: 180, Codec: codec, Bitrate: 400_000}
		s, picture, n := openSync(t, cfg), cfg.newPicture(), 0
		for _, bitrate := range []int{400_000, 150_000} {
			s.SetBitrate(bitrate)
			bits := 0
			for range 60 {
				bits += 8 * len(mustEncode(t, s, scene(picture, n), n).Data)
				n++
			}
			if share := float64(bits) / 2 / float64(bitrate); share < 0.75 || share > 1.2 {
				t.Errorf("made %.2f of %d bits a second", share, bitrate)
			}
		}
	})
}

func TestJPEGGivesUpQualityBeforeFrames(t *testing.T) {
	t.Parallel()
	cfg := Config{Width: 160, Height: 90, Codec: JPEG, Bitrate: 2_000_000}
	s, picture := openSync(t, cfg), scene(cfg.newPicture(), 0)
	var sizes [2]int
	for n := range 60 {
		if n == 30 {
			s.SetBitrate(8 * 30 * sizes[0] * 2 / 3)
		}
		sizes[n/30] = len(mustEncode(t, s, picture, n).Data)
	}
	if s.Stats().Dropped != 0 || sizes[1] > sizes[0]*2/3 || sizes[1] < sizes[0]/2 {
		t.Errorf("frames went from %d to %d bytes: %+v", sizes[0], sizes[1], s.Stats())
	}
}

func TestFFmpegFramesCostNoAllocation(t *testing.T) {
	s, picture := openSync(t, fakeConfig(io.Discard)), ordering(behave)
	if n := testing.AllocsPerRun(50, func() { _, _ = s.Encode(picture, at(0)) }); n != 0 || s.Stats().Frames < 50 {
		t.Errorf("%v allocations a frame: %+v", n, s.Stats())
	}
}
