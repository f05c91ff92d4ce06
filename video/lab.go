//go:build !js

package video

import (
	"cmp"
	"errors"
	"fmt"
	"image"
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
		limit, seats := cmp.Or(cfg.MaxBitrate, 2_000_000), cmp.Or(cfg.MaxPlayers, 16)
		picture := encode.Config{
			Width: cmp.Or(cfg.Width, 640), Height: cmp.Or(cfg.Height, 360), FrameRate: cmp.Or(cfg.FrameRate, 30),
			Codec: encode.JPEG, FFmpeg: cfg.FFmpeg, Log: cfg.Logger,
		}
		switch {
		case players > seats:
			return labrun.Studio[S]{}, fmt.Errorf("%d players are past the limit of %d under video, where each has an encoder", players, seats)
		case limit < stream.MinBitrate:
			return labrun.Studio[S]{}, fmt.Errorf("a bitrate of %d: it must be at least %d bits a second", limit, stream.MinBitrate)
		}
		trial, err := encode.NewSync(picture) // JPEG checks the picture with no subprocess
		if err != nil {
			return labrun.Studio[S]{}, err
		}
		trial.Close()
		picture.Codec, err = encode.Choose(encode.Codec(cfg.Codec), cfg.FFmpeg, cfg.Logger)
		open := func(me sametick.Player, tickRate int) (labrun.Camera[S], labrun.Pace, error) {
			screen, pace, own := newScreen(me, tickRate), stream.NewPace(limit), picture
			if screen.Draw == nil {
				return nil, nil, errNoDraw
			}
			own.Bitrate = pace.Bitrate()
			encoder, err := encode.NewSync(own)
			if err != nil {
				return nil, nil, err
			}
			return &camera[S, I]{screen, encoder, image.NewRGBA(image.Rect(0, 0, own.Width, own.Height))}, pace, nil
		}
		return labrun.Studio[S]{Codec: string(picture.Codec), FrameRate: picture.FrameRate, Open: open}, err
	}))
}

var errNoDraw = errors.New("the game's Screen has no Draw, so there is nothing to stream")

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
