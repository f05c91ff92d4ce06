//go:build !js

package encode

import (
	"fmt"
	"strings"
)

// library is ffmpeg's name for the codec's encoder.
func (c Codec) library() string {
	if c == H264 {
		return "libx264"
	}
	return "libvpx"
}

// primings is how many pictures a new ffmpeg encodes before the first that counts. libvpx gives a keyframe
// more bits the longer ago the last one was, and after a single frame would blur it badly.
func (c Codec) primings() int {
	if c == VP8 {
		return 6
	}
	return 1
}

// arguments is the command line of an ffmpeg that answers each picture with one frame before it reads the next.
// Its keyframes are the first frame and the first after the primings.
func arguments(cfg Config) []string {
	// The smallest probe is satisfied by one picture, and one thread keeps none in flight.
	line := fmt.Sprintf("-nostdin -loglevel error -filter_threads 1 -probesize 32 -analyzeduration 0 -threads 1"+
		" -f rawvideo -pixel_format rgba -video_size %dx%d -framerate %d -i pipe:0", cfg.Width, cfg.Height, cfg.FrameRate)
	// VP8 has no matrix but BT.601. H.264 must be labelled, or a browser guesses.
	line += " -vf scale=out_color_matrix=bt601:out_range=tv:flags=area -pix_fmt yuv420p" +
		" -colorspace smpte170m -color_range tv -color_primaries bt709 -color_trc iec61966-2-1"
	line += fmt.Sprintf(" -c:v %s -threads 1 -g 1000000 -force_key_frames expr:eq(n,%d) -flush_packets 1 -b:v %d -maxrate %[3]d",
		cfg.Codec.library(), cfg.Codec.primings(), cfg.Bitrate)
	if cfg.Codec == H264 {
		// FLV gives each frame's length. In Annex B a frame is known to end only when the next begins.
		line += fmt.Sprintf(" -bufsize %d -preset superfast -tune zerolatency -profile:v baseline -sc_threshold 0 -forced-idr 1"+
			" -f flv -flvflags no_duration_filesize+no_metadata", max(cfg.Bitrate/5, cfg.Bitrate/cfg.FrameRate))
	} else {
		// A negative cpu-used fixes the speed, which would otherwise follow the wall clock.
		line += fmt.Sprintf(" -minrate %d -bufsize %d -rc_init_occupancy %[2]d -deadline realtime -cpu-used -5 -lag-in-frames 0 -auto-alt-ref 0"+
			" -error-resilient default -qmin 4 -qmax 63 -max-intra-rate 400 -undershoot-pct 100 -overshoot-pct 15 -static-thresh 1 -f ivf",
			cfg.Bitrate, max(cfg.Bitrate/2, cfg.Bitrate/cfg.FrameRate))
	}
	return append(strings.Fields(line), "pipe:1")
}
