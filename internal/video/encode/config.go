//go:build !js

// Package encode turns pictures into video frames with no frame of delay: VP8 or H.264 by an ffmpeg subprocess,
// or JPEG without one. Encoder serves a live stream, and Sync a caller that has its own clock.
package encode

import (
	"cmp"
	"fmt"
	"image"
	"log/slog"
	"time"
)

// Codec is a format of frames.
type Codec string

// VP8 and H264 need ffmpeg. They are in limited-range BT.601, and H264 is constrained baseline.
const (
	VP8  Codec = "vp8"
	H264 Codec = "h264"
	JPEG Codec = "jpeg"
)

const (
	minSide, maxSide       = 16, 4096
	maxFrameRate           = 120
	minBitrate, maxBitrate = 20_000, 100_000_000
)

// Config describes one stream.
type Config struct {
	Width, Height int          // even, from 16 to 4096; default 640 by 360
	FrameRate     int          // pictures offered a second, up to 120; default 30
	Bitrate       int          // bits a second, held between 20 kbit and 100 Mbit; default 1 Mbit
	Codec         Codec        // empty means what Choose picks
	FFmpeg        string       // the program's path; empty means look it up
	Log           *slog.Logger // nil means slog.Default
}

// Frame is one encoded picture.
type Frame struct {
	Data  []byte // Annex B for H264, with the parameter sets before every keyframe
	Key   bool   // it decodes without the frames before it
	Taken time.Time
}

// Stats counts from an encoder's start.
type Stats struct {
	Frames, Keyframes int
	Bytes             int64
	Dropped           int // pictures that gave no frame
	Restarts          int // of ffmpeg, for any reason
	Failures          int // times that ffmpeg died, hung or did not start
	Bitrate           int // what the last frame aimed at, in bits a second
}

// Sized checks Width, Height and FrameRate, and fills in their defaults.
func (c Config) Sized() (Config, error) {
	c.Width, c.Height, c.FrameRate = cmp.Or(c.Width, 640), cmp.Or(c.Height, 360), cmp.Or(c.FrameRate, 30)
	switch {
	case min(c.Width, c.Height) < minSide || max(c.Width, c.Height) > maxSide || c.Width%2 != 0 || c.Height%2 != 0:
		return c, fmt.Errorf("a picture of %d by %d: each side must be even, and from %d to %d", c.Width, c.Height, minSide, maxSide)
	case c.FrameRate < 1 || c.FrameRate > maxFrameRate:
		return c, fmt.Errorf("a frame rate of %d: it must be from 1 to %d", c.FrameRate, maxFrameRate)
	}
	return c, nil
}

// complete checks all of c, and fills in its defaults.
func (c Config) complete() (Config, error) {
	c, err := c.Sized()
	if err != nil {
		return c, err
	}
	if c.Bitrate < 0 {
		return c, fmt.Errorf("video at %d bits a second: the bitrate cannot be negative", c.Bitrate)
	}
	c.Bitrate, c.Log = clampBitrate(cmp.Or(c.Bitrate, 1_000_000)), cmp.Or(c.Log, slog.Default())
	if c.Codec != "" {
		return c, c.Codec.check()
	}
	c.Codec, err = Choose("", c.FFmpeg, c.Log)
	return c, err
}

func (c Codec) check() error {
	if c != VP8 && c != H264 && c != JPEG {
		return fmt.Errorf("unknown video codec %q: use vp8, h264 or jpeg", string(c))
	}
	return nil
}

func clampBitrate(bits int) int { return min(max(bits, minBitrate), maxBitrate) }

func (c Config) newPicture() *image.RGBA { return image.NewRGBA(image.Rect(0, 0, c.Width, c.Height)) }

func (c Config) fits(picture *image.RGBA) bool {
	return picture != nil && picture.Rect.Size() == image.Pt(c.Width, c.Height)
}

// pack copies src, which may be part of a larger image, to a dst of the same size from newPicture.
func pack(dst, src *image.RGBA) {
	for y := range dst.Rect.Dy() {
		copy(dst.Pix[y*dst.Stride:][:dst.Stride], src.Pix[y*src.Stride:])
	}
}
