//go:build !js

package encode

import (
	"image"
	"slices"
	"testing"
	"time"
)

// viewer offers pictures to an Encoder, and receives its frames.
type viewer struct {
	*Encoder
	t       testing.TB
	picture *image.RGBA
	frames  chan Frame
}

func watch(t testing.TB, cfg Config) *viewer {
	t.Helper()
	v := &viewer{t: t, picture: cfg.newPicture(), frames: make(chan Frame, 1000)}
	var err error
	v.Encoder, err = New(cfg, func(f Frame) {
		f.Data = slices.Clone(f.Data)
		v.frames <- f
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(v.Close)
	return v
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (v *viewer) offer(n int) {
	v.t.Helper()
	eventually(v.t, "a picture is accepted", func() bool { return v.Offer(v.picture, at(n)) })
}

// exchange offers picture n and no other, and returns its frame.
func (v *viewer) exchange(n int) Frame {
	v.t.Helper()
	v.offer(n)
	eventually(v.t, "a frame is delivered", func() bool { return len(v.frames) > 0 })
	frame := <-v.frames
	if !frame.Taken.Equal(at(n)) {
		v.t.Fatalf("picture %d gave the frame taken at %v", n, frame.Taken)
	}
	return frame
}

func TestEveryPictureComesOutBeforeTheNextGoesInEvenAcrossARestart(t *testing.T) {
	eachCodec(t, func(t *testing.T, codec Codec) {
		cfg := Config{Width: 160, Height: 90, Codec: codec, Bitrate: maxBitrate / 2}
		v := watch(t, cfg)
		var frames [][]byte
		next := func() bool {
			scene(v.picture, len(frames))
			frame := v.exchange(len(frames))
			frames = append(frames, frame.Data)
			return frame.Key
		}
		if !next() {
			t.Error("the first frame is not a keyframe")
		}
		v.RequestKeyframe()
		eventually(t, "a keyframe comes", next)
		if next() != (codec == JPEG) {
			t.Error("one request made two keyframes")
		}
		if got := len(decode(t, cfg, frames)); got != len(frames) {
			t.Errorf("%d of %d frames decode", got, len(frames))
		}
		if s := v.Stats(); s.Frames != len(frames) || s.Bytes != int64(len(slices.Concat(frames...))) || s.Failures != 0 {
			t.Errorf("after %d frames: %+v", len(frames), s)
		}
	})
}
