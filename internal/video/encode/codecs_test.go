//go:build !js

package encode

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/tooltest"
)

func eachCodec(t *testing.T, test func(*testing.T, Codec)) {
	t.Parallel()
	for _, codec := range []Codec{VP8, H264, JPEG} {
		t.Run(string(codec), func(t *testing.T) {
			if codec != JPEG {
				tooltest.Need(t, "ffmpeg")
			}
			t.Parallel()
			test(t, codec)
		})
	}
}

func openSync(t testing.TB, cfg Config) *Sync {
	t.Helper()
	s, err := NewSync(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// at is the time of picture n, at 30 a second.
func at(n int) time.Time { return time.Unix(0, 0).Add(time.Duration(n) * time.Second / 30) }

func mustEncode(t testing.TB, s *Sync, picture *image.RGBA, n int) Frame {
	t.Helper()
	frame, err := s.Encode(picture, at(n))
	if err != nil {
		t.Fatalf("picture %d: %v", n, err)
	}
	return frame
}

func fill(dst *image.RGBA, r image.Rectangle, c color.RGBA) {
	draw.Draw(dst, r, image.NewUniform(c), image.Point{}, draw.Src)
}

// scene draws picture n of a game in which 60 boxes cross a dark floor.
func scene(dst *image.RGBA, n int) *image.RGBA {
	fill(dst, dst.Rect, color.RGBA{20, 24, 32, 255})
	r, w, h := rand.New(rand.NewPCG(1, 2)), dst.Rect.Dx(), dst.Rect.Dy()
	for range 60 {
		x, y, side := (r.IntN(w)+n*r.IntN(50)/7)%w, (r.IntN(h)+n*r.IntN(30)/7)%h, 2+r.IntN(w/20)
		fill(dst, image.Rect(x, y, x+side, y+side), color.RGBA{uint8(r.Uint32()), uint8(r.Uint32()), uint8(r.Uint32()), 255})
	}
	return dst
}

// decode returns the colour in the middle of each frame. It believes what the stream says of its colours.
func decode(t *testing.T, cfg Config, frames [][]byte) (middles []color.RGBA) {
	t.Helper()
	if cfg.Codec == JPEG {
		for _, data := range frames {
			picture, _, err := image.Decode(bytes.NewReader(data))
			if err != nil {
				t.Fatal(err)
			}
			middles = append(middles, color.RGBAModel.Convert(picture.At(cfg.Width/2, cfg.Height/2)).(color.RGBA))
		}
		return middles
	}
	format, file := "h264", slices.Concat(frames...)
	if cfg.Codec == VP8 {
		format, file = "ivf", ivfHeader()
		for n, data := range frames {
			file = appendIVF(file, n, data)
		}
	}
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "ffmpeg", "-v", "error", "-f", format, "-i", "pipe:0", "-pix_fmt", "rgba", "-f", "rawvideo", "pipe:1")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(file), &complaints
	pixels, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("decoding: %v: %s", err, &complaints)
	}
	picture := cfg.newPicture()
	for picture.Pix = range slices.Chunk(pixels, len(picture.Pix)) {
		middles = append(middles, picture.RGBAAt(cfg.Width/2, cfg.Height/2))
	}
	return middles
}

func TestEachFrameShowsItsOwnPictureAndAKeyframeNeedsNoOther(t *testing.T) {
	eachCodec(t, func(t *testing.T, codec Codec) {
		cfg := Config{Width: 160, Height: 90, Codec: codec}
		s := openSync(t, cfg)
		colours := []color.RGBA{
			{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255},
			{230, 140, 30, 255}, {0, 0, 0, 255}, {20, 24, 32, 255}, {40, 200, 180, 255},
		}
		const requested = 4
		part := image.NewRGBA(image.Rect(0, 0, 400, 200)).SubImage(image.Rect(200, 100, 360, 190)).(*image.RGBA)
		var frames [][]byte
		for n, colour := range colours {
			if n == requested {
				s.RequestKeyframe()
			}
			fill(part, part.Rect, colour)
			frame := mustEncode(t, s, part, n)
			if want := n == 0 || n == requested || codec == JPEG; frame.Key != want || !frame.Taken.Equal(at(n)) {
				t.Errorf("frame %d: Key is %v, taken at %v", n, frame.Key, frame.Taken)
			}
			frames = append(frames, slices.Clone(frame.Data))
		}
		if constrainedBaseline := []byte{0, 0, 0, 1, 0x67, 0x42, 0xc0}; codec == H264 && !bytes.HasPrefix(frames[requested], constrainedBaseline) {
			t.Errorf("a keyframe starts %x", frames[requested][:8])
		}
		for _, from := range []int{0, requested} {
			near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 6 }
			if got := decode(t, cfg, frames[from:]); !slices.EqualFunc(got, colours[from:], func(a, b color.RGBA) bool {
				return near(a.R, b.R) && near(a.G, b.G) && near(a.B, b.B)
			}) {
				t.Errorf("from frame %d, decoded %v, want %v", from, got, colours[from:])
			}
		}
	})
}
