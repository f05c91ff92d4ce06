//go:build !js

package encode

import (
	"bufio"
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"time"
)

const (
	// Below minQuality the colours go wrong, and frames are hardly smaller.
	minQuality, maxQuality = 20, 90
	// jpegBurst is how far ahead of the bitrate the frames may run, in seconds.
	jpegBurst = 0.1
)

// jpegCoder follows the bitrate by its quality, and where the lowest is still too much, by leaving pictures out.
type jpegCoder struct {
	frameRate float64
	quality   float64
	debt      float64 // bits made that the bitrate has not yet paid for
	last      time.Time
	data      bytes.Buffer
	writer    *bufio.Writer // jpeg.Encode would make one for each picture
}

func newJPEGCoder(cfg Config) *jpegCoder {
	c := &jpegCoder{frameRate: float64(cfg.FrameRate), quality: 50}
	c.writer = bufio.NewWriter(&c.data)
	return c
}

func (c *jpegCoder) encode(picture *image.RGBA, now time.Time, want wishes, stats *Stats) (Frame, error) {
	bitrate := float64(want.bitrate)
	c.debt = max(0, c.debt-bitrate*max(0, now.Sub(c.last).Seconds()))
	c.last = now
	if c.debt > bitrate*jpegBurst {
		return Frame{}, nil
	}
	c.data.Reset()
	if err := jpeg.Encode(c.writer, picture, &jpeg.Options{Quality: int(c.quality)}); err != nil {
		return Frame{}, err
	}
	bits := float64(8 * c.data.Len())
	c.debt += bits
	// Aiming a little low pays off a debt without leaving a picture out.
	budget := 0.95 * bitrate / c.frameRate
	c.quality = min(max(c.quality+20*math.Log2(budget/bits), minQuality), maxQuality)
	stats.Bitrate = want.bitrate
	return Frame{Data: c.data.Bytes(), Key: true}, nil
}

func (*jpegCoder) close() {}
