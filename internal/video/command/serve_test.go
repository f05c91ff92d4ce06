//go:build !js

package command

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/video"
)

func TestServesFlagsReachTheGateway(t *testing.T) {
	var got video.Config
	stop := errors.New("far enough")
	root := commands.Root("sametick", "", commands.ForStreaming(&arena.Game, sametick.Hooks[arena.State]{},
		func(f commands.VideoFlags) (commands.Stream[arena.State], error) {
			got = config(f)
			return nil, stop
		}, nil))
	root.SetArgs(strings.Fields(`serve --sync video --video-addr 127.0.0.1:9 --public-addr 127.0.0.2:8 --origin game.example --matches 2 --max-players 3
		--video-size 64x36 --video-fps 15 --video-bitrate 300000 --video-codec h264 --ffmpeg elsewhere`))
	root.SetErr(io.Discard)
	if err := root.Execute(); !errors.Is(err, stop) {
		t.Fatal(err)
	}
	want := video.Config{
		Addr: "127.0.0.1:9", PublicIP: "127.0.0.2", Origins: []string{"game.example"}, Width: 64, Height: 36, FrameRate: 15,
		MaxBitrate: 300_000, MaxPlayers: 6, Codec: "h264", FFmpeg: "elsewhere", Logger: got.Logger,
	}
	if !reflect.DeepEqual(got, want) || got.Logger == nil {
		t.Errorf("the config is %+v", got)
	}
}
