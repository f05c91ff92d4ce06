//go:build !js

package encode

import (
	"image"
	"io"
	"slices"
	"strings"
	"sync"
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

func TestSlowEncoderDropsPicturesAndQueuesNone(t *testing.T) {
	t.Parallel()
	v := watch(t, fakeConfig(io.Discard))
	v.picture.Pix[0] = dawdle
	v.offer(0)
	refused := 0
	eventually(t, "the slow frame is out", func() bool {
		if !v.Offer(ordering(behave), at(1+refused)) {
			refused++
			return false
		}
		if len(v.frames) == 0 {
			t.Error("a picture was accepted while another was being encoded")
		}
		return true
	})
	eventually(t, "two frames are out", func() bool { return len(v.frames) == 2 })
	if first, second := <-v.frames, <-v.frames; !first.Taken.Equal(at(0)) || !second.Taken.Equal(at(1+refused)) {
		t.Errorf("after %d refusals, frames taken at %v and %v", refused, first.Taken, second.Taken)
	}
	if s := v.Stats(); refused == 0 || s.Dropped != refused || s.Restarts != 0 {
		t.Errorf("after %d refusals: %+v", refused, s)
	}
}

func TestFailedEncoderIsReplacedAndTheLogSaysWhy(t *testing.T) {
	t.Parallel()
	for why, order := range map[string]byte{"exit status 3: out of luck": die, "no frame in time": hang, "not the video": garble} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			var log strings.Builder
			v := watch(t, fakeConfig(&log))
			_, first := madeBy(v.exchange(0))
			v.picture.Pix[0] = order
			v.offer(1)
			eventually(t, "frames come again", func() bool {
				v.Offer(ordering(behave), at(2))
				return len(v.frames) > 0
			})
			v.Close()
			frame := <-v.frames
			if _, second := madeBy(frame); !frame.Key || second == first {
				t.Errorf("process %d failed, and then %d gave a frame whose Key is %v", first, second, frame.Key)
			}
			if s := v.Stats(); s.Failures != 1 || s.Restarts != 1 || !strings.Contains(log.String(), why) {
				t.Errorf("%+v, and the log has %q", s, &log)
			}
		})
	}
}

func TestPicturesGoOnWhileTheNextProcessStarts(t *testing.T) {
	t.Parallel()
	v := watch(t, fakeConfig(io.Discard))
	v.exchange(0)
	v.picture.Pix[0] = hangIfStarting
	v.SetBitrate(300_000)
	for n := range 20 {
		if bitrate, _ := madeBy(v.exchange(n)); bitrate != 1_000_000 {
			t.Fatalf("a frame at %d bits a second", bitrate)
		}
	}
	if s := v.Stats(); s.Restarts != 1 || s.Failures != 0 {
		t.Errorf("%+v", s)
	}
}

func TestMethodsMayRaceWithClose(t *testing.T) {
	t.Parallel()
	v := watch(t, fakeConfig(io.Discard))
	var callers sync.WaitGroup
	for n := range 4 {
		callers.Go(func() {
			for end := time.Now().Add(20 * time.Second); v.Stats().Frames < 50 && time.Now().Before(end); time.Sleep(time.Millisecond) {
				v.Offer(v.picture, at(n))
				v.SetBitrate(n * 500_000)
				v.RequestKeyframe()
			}
			v.Close()
		})
	}
	callers.Wait()
	if s := v.Stats(); v.Offer(v.picture, at(0)) || s.Frames < 50 || s.Frames != len(v.frames) || s.Failures != 0 {
		t.Errorf("%d frames delivered: %+v", len(v.frames), v.Stats())
	}
}
