//go:build !js

// Package stream shows a game to browsers as video, and brings back their keys
// and pointers. It knows nothing of the game: a Source steps and draws it.
package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/video/encode"
)

// Event is a key or mouse button going down or up, by KeyboardEvent.code or as
// "Mouse0" to "Mouse4", or with no Key a move. X and Y are the pointer's, from 0 to 1.
// A key's downs and ups alternate, and both halves of a tap may come in one Step.
type Event struct {
	Key  string
	Down bool
	X, Y float64
}

// Source is one player's game. One goroutine calls it.
type Source interface {
	// Step is called about 60 times a second. The events last until it returns.
	// An error ends the stream, after one more Draw, and the page shows its text.
	Step(now time.Time, events []Event) error
	// Draw paints the whole picture. It is skipped while the link is behind.
	Draw(dst *image.RGBA)
	// Close is told whether the stream was lost, so that the player may be back.
	Close(lost bool)
}

// Request is what a page says of its player. None of it is verified.
type Request struct{ Match, Name, Key, Credential string }

// Config configures a Gateway. Open is required.
type Config struct {
	// Open is called once a browser has connected, on the goroutine that will call
	// the Source. The page shows an error's text. ctx ends when the player leaves.
	// behind estimates, at any time, how long before a Step the picture was drawn that its events answer.
	Open func(ctx context.Context, r Request, behind func() time.Duration) (Source, error)
	// Width, Height and FrameRate are as in encode.Config.
	Width, Height, FrameRate int
	// MaxBitrate is each player's, in bits a second. The default is 2 million.
	MaxBitrate int
	// MaxPlayers defaults to 16.
	MaxPlayers int
	// Codec and FFmpeg are as for encode.Choose.
	Codec  encode.Codec
	FFmpeg string
	// UDPAddr is the one port for all players. The default is 127.0.0.1:0.
	UDPAddr string
	// PublicIP is where browsers reach that port, if it is behind a NAT.
	PublicIP string
	// Origins are the pages that may connect besides the gateway's own, as
	// path.Match patterns of a host ("*.example.com") or a scheme and a host.
	Origins []string
	Log     *slog.Logger

	blankTimeout time.Duration // how long the encoder may give nothing that can be sent
}

func (c *Config) complete() error {
	if c.Open == nil {
		return errors.New("a video gateway needs Open")
	}
	c.blankTimeout = cmp.Or(c.blankTimeout, 10*time.Second)
	return c.Settle()
}

// Settle fills in the defaults, picks the codec, and checks all but Open.
func (c *Config) Settle() error {
	picture, err := encode.Config{Width: c.Width, Height: c.Height, FrameRate: c.FrameRate}.Sized()
	c.Width, c.Height, c.FrameRate = picture.Width, picture.Height, picture.FrameRate
	c.MaxBitrate, c.MaxPlayers = cmp.Or(c.MaxBitrate, 2_000_000), cmp.Or(c.MaxPlayers, 16)
	c.UDPAddr, c.Log = cmp.Or(c.UDPAddr, "127.0.0.1:0"), cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	switch {
	case err != nil:
		return err
	case c.MaxBitrate < minBitrate:
		return fmt.Errorf("a bitrate of %d: it must be at least %d bits a second", c.MaxBitrate, minBitrate)
	case c.MaxPlayers < 0:
		return fmt.Errorf("a limit of %d players: it must not be negative", c.MaxPlayers)
	}
	if _, err := netip.ParseAddr(c.PublicIP); c.PublicIP != "" && err != nil {
		return fmt.Errorf("the public IP: %w", err)
	}
	c.Codec, err = encode.Choose(c.Codec, c.FFmpeg, c.Log)
	return err
}
