//go:build !js

package encode

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"
)

// The test binary stands in for ffmpeg, and takes the first byte of each picture as an order.
const (
	behave byte = iota
	die
	hang
	dawdle
	garble
	hangIfStarting
	answerThenHang
)

func TestMain(m *testing.M) {
	switch {
	case slices.Contains(os.Args, "libx264"):
		fmt.Fprintln(os.Stderr, "Unknown encoder")
		os.Exit(1)
	case slices.Contains(os.Args, "pipe:0"):
		actAsFFmpeg()
	case slices.Contains(os.Args, "be-a-parent"):
		actAsParent()
	default:
		m.Run()
	}
}

// actAsFFmpeg makes frames that hold its bitrate and its process's id.
func actAsFFmpeg() {
	bitrate, _ := strconv.Atoi(os.Args[slices.Index(os.Args, "-b:v")+1])
	picture, out := fakeConfig(io.Discard).newPicture().Pix, ivfHeader()
	for n := 0; ; n++ {
		if _, err := io.ReadFull(os.Stdin, picture); err != nil {
			return
		}
		switch order := picture[0]; {
		case order == die:
			fmt.Fprintln(os.Stderr, "out of luck")
			os.Exit(3)
		case order == hang, order == hangIfStarting && n == 0:
			time.Sleep(time.Minute)
		case order == dawdle:
			time.Sleep(200 * time.Millisecond)
		case order == garble:
			out = bytes.Repeat([]byte{0xff}, 12)
		}
		data := []byte{1}
		if n == 0 || n == VP8.primings() {
			data[0] = 0
		}
		os.Stdout.Write(appendIVF(out, n, fmt.Appendln(data, bitrate, os.Getpid())))
		if out = nil; picture[0] == answerThenHang {
			time.Sleep(time.Minute)
		}
	}
}

// actAsParent prints the id of a subprocess that no longer reads its input, and exits without closing it.
func actAsParent() {
	s, err := NewSync(fakeConfig(io.Discard))
	if err != nil {
		panic(err)
	}
	frame, _ := s.Encode(ordering(answerThenHang), at(0))
	_, pid := madeBy(frame)
	fmt.Print(pid)
}

func fakeConfig(log io.Writer) Config {
	self, _ := os.Executable()
	return Config{Width: 160, Height: 90, Codec: VP8, FFmpeg: self, Log: slog.New(slog.NewTextHandler(log, nil))}
}

func ordering(order byte) *image.RGBA {
	picture := fakeConfig(io.Discard).newPicture()
	picture.Pix[0] = order
	return picture
}

func madeBy(frame Frame) (bitrate, pid int) {
	if _, err := fmt.Sscan(string(frame.Data[1:]), &bitrate, &pid); err != nil {
		panic(err)
	}
	return bitrate, pid
}

func ivfHeader() []byte {
	return append([]byte("DKIF\x00\x00\x20\x00VP80\xa0\x00\x5a\x00\x1e\x00\x00\x00\x01\x00\x00\x00"), make([]byte, 8)...)
}

func appendIVF(file []byte, n int, data []byte) []byte {
	file = binary.LittleEndian.AppendUint32(file, uint32(len(data)))
	return append(binary.LittleEndian.AppendUint64(file, uint64(n)), data...)
}
