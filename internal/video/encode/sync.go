//go:build !js

package encode

import (
	"context"
	"errors"
	"fmt"
	"image"
	"time"
)

// coder is one way to make frames. Its pictures are packed, and it returns no Data for one that it leaves out.
type coder interface {
	encode(picture *image.RGBA, now time.Time, want wishes, stats *Stats) (Frame, error)
	close()
}

// wishes are what the link asks of the next frame.
type wishes struct {
	bitrate int
	key     bool
}

// Sync encodes one picture at a time by the caller's clock, and follows the same rules as Encoder.
// Encoding and restarting take none of that clock's time. It is not safe for concurrent use.
type Sync struct {
	cfg     Config
	coder   coder // nil once closed
	picture *image.RGBA
	want    wishes
	stats   Stats
}

// NewSync returns once the encoder is ready. The caller must Close it.
func NewSync(cfg Config) (*Sync, error) { return newSync(context.Background(), cfg, false) }

func newSync(ctx context.Context, cfg Config, live bool) (*Sync, error) {
	cfg, err := cfg.complete()
	if err != nil {
		return nil, err
	}
	s := &Sync{cfg: cfg, picture: cfg.newPicture(), want: wishes{bitrate: cfg.Bitrate}, stats: Stats{Bitrate: cfg.Bitrate}}
	if cfg.Codec == JPEG {
		s.coder = newJPEGCoder(cfg)
	} else if s.coder, err = newFFmpegCoder(ctx, cfg, live); err != nil {
		return nil, err
	}
	return s, nil
}

// Encode returns picture's frame, whose Data lasts until the next call. Data is empty if the picture was left out,
// by JPEG to keep the bitrate or while a failed ffmpeg awaits its restart. Calls may go on after an error.
func (s *Sync) Encode(picture *image.RGBA, now time.Time) (Frame, error) {
	if s.coder == nil {
		return Frame{}, errors.New("the video encoder is closed")
	}
	if !s.cfg.fits(picture) {
		return Frame{}, fmt.Errorf("the picture must be %d by %d, as the video is", s.cfg.Width, s.cfg.Height)
	}
	pack(s.picture, picture)
	return s.encodePacked(now)
}

func (s *Sync) encodePacked(now time.Time) (Frame, error) {
	frame, err := s.coder.encode(s.picture, now, s.want, &s.stats)
	if len(frame.Data) == 0 {
		s.stats.Dropped++
		return Frame{}, err
	}
	s.stats.Frames++
	s.stats.Bytes += int64(len(frame.Data))
	if frame.Key {
		s.stats.Keyframes++
		s.want.key = false
	}
	frame.Taken = now
	return frame, nil
}

// SetBitrate is as Encoder's.
func (s *Sync) SetBitrate(bits int) { s.want.bitrate = clampBitrate(bits) }

// RequestKeyframe is as Encoder's.
func (s *Sync) RequestKeyframe() { s.want.key = true }

// Stats returns the counts so far.
func (s *Sync) Stats() Stats { return s.stats }

// Close returns once every subprocess is gone. It may be called again.
func (s *Sync) Close() {
	if s.coder != nil {
		s.coder.close()
		s.coder = nil
	}
}
