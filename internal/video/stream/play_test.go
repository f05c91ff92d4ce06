//go:build !js

package stream

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pion/interceptor/pkg/twcc"
	"github.com/pion/webrtc/v4"

	"github.com/sametick/sametick/internal/video/encode"
)

// confirm reports each packet or picture as having arrived at the time that clock gives.
func (v *viewer) confirm(clock func() time.Duration) *viewer {
	v.pictures.OnMessage(func(m webrtc.DataChannelMessage) {
		_ = v.inputs.SendText(fmt.Sprintf(`{"seen":[{"number":%d,"at":%d}]}`, binary.BigEndian.Uint16(m.Data), clock().Milliseconds()))
	})
	v.peer.OnTrack(func(track *webrtc.TrackRemote, _ *webrtc.RTPReceiver) {
		recorder := twcc.NewRecorder(1)
		for packet, _, err := track.ReadRTP(); err == nil; packet, _, err = track.ReadRTP() {
			recorder.Record(packet.SSRC, binary.BigEndian.Uint16(packet.GetExtension(2)), clock().Microseconds())
			_, _ = v.peer.WriteRTCP(recorder.BuildFeedbackPacket()), v.inputs.SendText("{}")
		}
	})
	return v
}

// lastLine keeps what was last written to it.
type lastLine chan []byte

func (l lastLine) Write(line []byte) (int, error) {
	select {
	case <-l:
	default:
	}
	l <- append([]byte(nil), line...)
	return len(line), nil
}

func TestTheEncoderSlowsDownForAQueueThatGrows(t *testing.T) {
	for _, codec := range []encode.Codec{encode.VP8, encode.JPEG} {
		t.Run(string(codec), func(t *testing.T) {
			t.Parallel()
			l, log, began := &lamps{}, make(lastLine, 1), time.Now()
			cfg := small(l, codec)
			cfg.Log = slog.New(slog.NewJSONHandler(log, nil))
			v := newViewer(t).confirm(func() time.Duration { return 2 * time.Since(began) }).connect(newGateway(t, cfg)).say("{}")
			await(t, "four seconds of play", func() bool { return l.steps.Load() > 4*stepRate })
			v.say(`{"number":1,"held":["KeyE"]}`).expect("game over")
			var end struct{ Bitrate int }
			v.check(json.Unmarshal(<-log, &end))
			if behind := time.Duration(l.behind.Load()); end.Bitrate == 0 || end.Bitrate > startBitrate/2 || behind < time.Second {
				t.Errorf("the encoder ended at %d bits a second, with the picture %v behind", end.Bitrate, behind)
			}
			if steps, draws := l.steps.Load(), l.draws.Load(); draws < steps*2/5 {
				t.Errorf("%d steps had %d pictures, and each was confirmed", steps, draws)
			}
		})
	}
}

func TestPicturesAreSkippedWhileNoneIsConfirmed(t *testing.T) {
	t.Parallel()
	l := &lamps{}
	v := newViewer(t).connect(newGateway(t, small(l, encode.JPEG))).say("{}")
	await(t, "two seconds of play", func() bool { return v.say("{}") != nil && l.steps.Load() > 2*stepRate })
	began, draws, steps := time.Now(), l.draws.Load(), l.steps.Load()
	await(t, "one more", func() bool { return v.say("{}") != nil && l.steps.Load() > steps+stepRate })
	if more, took := l.draws.Load()-draws, time.Since(began); int(more) > 3*int(took/trickle+1) {
		t.Errorf("%d pictures were drawn in %v", more, took)
	}
}

func TestAStreamThatCanSendNoPictureEnds(t *testing.T) {
	t.Parallel()
	l := &lamps{}
	cfg, v := small(l, encode.JPEG), newViewer(t)
	cfg.blankTimeout = time.Second
	v.offer = regexp.MustCompile(`max-message-size:\d+`).ReplaceAllString(v.offer, "max-message-size:400")
	v.connect(newGateway(t, cfg)).say("{}").expect("cannot encode video: a JPEG picture of")
	if l.losses.Load() != 1 {
		t.Error("the Source was not told that the player may be back")
	}
}

func TestABrowserWithoutTheCodecIsToldSo(t *testing.T) {
	t.Parallel()
	w := post(newGateway(t, small(&lamps{}, encode.H264)), newViewer(t).offer, nil)
	if w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), "cannot send h264 to this browser") {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}
