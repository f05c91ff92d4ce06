//go:build !js

package video

import (
	"cmp"
	"fmt"
	"image"
	"log/slog"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/video/encode"
	"github.com/sametick/sametick/internal/video/labrun"
	"github.com/sametick/sametick/internal/video/stream"
	"github.com/sametick/sametick/lab"
)

// Lab returns the lab.Options.Video that draws and encodes a game as a Gateway would.
// The addresses and origins in cfg are not used, and lab.Run reports what is wrong with the rest.
func Lab[S, I any](newScreen func(me sametick.Player, tickRate int) Screen[S, I], cfg Config) lab.Video[S] {
	if newScreen == nil {
		return lab.Video[S]{}
	}
	return lab.Video[S](labrun.NewSource(func(players int) (labrun.Studio[S], error) {
		c := stream.Config{
			Width: cfg.Width, Height: cfg.Height, FrameRate: cfg.FrameRate, MaxBitrate: cfg.MaxBitrate, MaxPlayers: cfg.MaxPlayers,
			Codec: encode.Codec(cfg.Codec), FFmpeg: cfg.FFmpeg, Log: cmp.Or(cfg.Logger, slog.Default()),
		}
		if err := c.Settle(); err != nil {
			return labrun.Studio[S]{}, err
		}
		if players > c.MaxPlayers {
			return labrun.Studio[S]{}, fmt.Errorf("%d players are past the limit of %d under video, where each has an encoder", players, c.MaxPlayers)
		}
		open := func(me sametick.Player, tickRate int) (labrun.Camera[S], labrun.Pace, error) {
			screen, pace := newScreen(me, tickRate), stream.NewPace(c.MaxBitrate)
			if screen.Draw == nil {
				return nil, nil, errNoDraw
			}
			encoder, err := encode.NewSync(encode.Config{
				Width: c.Width, Height: c.Height, FrameRate: c.FrameRate, Bitrate: pace.Bitrate(), Codec: c.Codec, FFmpeg: c.FFmpeg, Log: c.Log,
			})
			if err != nil {
				return nil, nil, err
			}
			return &camera[S, I]{screen, encoder, image.NewRGBA(image.Rect(0, 0, c.Width, c.Height))}, pace, nil
		}
		return labrun.Studio[S]{Codec: string(c.Codec), FrameRate: c.FrameRate, Terms: terms, Open: open}, nil
	}))
}

var terms = labrun.Terms{
	MaxPayload: stream.MaxPayload, Overhead: stream.PacketOverhead, MaxResends: stream.MaxResends,
	ResendPause: stream.ResendPause, Release: stream.ReleaseTimeout, Silence: stream.SilenceTimeout,
}

// camera implements labrun.Camera.
type camera[S, I any] struct {
	screen  Screen[S, I]
	encoder *encode.Sync
	picture *image.RGBA
}

// Watch drops the Screen's input, as the bot gives the player's.
func (c *camera[S, I]) Watch(view *S, elapsed time.Duration) {
	if c.screen.Input != nil {
		c.screen.Input(view, elapsed, nil)
	}
}

func (c *camera[S, I]) Shoot(view *S, now time.Duration, bitrate int, wantKey bool) (bytes int, key bool, err error) {
	if c.encoder.SetBitrate(bitrate); wantKey {
		c.encoder.RequestKeyframe()
	}
	c.screen.Draw(c.picture, view)
	frame, err := c.encoder.Encode(c.picture, time.Unix(0, int64(now)))
	return len(frame.Data), frame.Key, err
}

func (c *camera[S, I]) Close() { c.encoder.Close() }
