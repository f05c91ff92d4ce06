//go:build !js

package encode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// maxFrameSize is more than the largest picture takes uncompressed.
const maxFrameSize = maxSide * maxSide * 4

var errGarbled = errors.New("its output is not the video that was asked for")

// container reads frames from ffmpeg's output, and never waits for a byte beyond the frame.
type container struct {
	from       io.Reader
	opened     bool
	buffer     []byte
	parameters []byte // H.264's, in Annex B
	annexB     []byte
}

// take returns the next n bytes, which last until the next call.
func (c *container) take(n uint32) ([]byte, error) {
	if n > maxFrameSize {
		return nil, fmt.Errorf("%w: a frame of %d bytes", errGarbled, n)
	}
	c.buffer = slices.Grow(c.buffer[:0], int(n))[:n]
	_, err := io.ReadFull(c.from, c.buffer)
	return c.buffer, err
}

// open passes the file's header, the first time that it is called.
func (c *container) open(magic string, size uint32) error {
	if c.opened {
		return nil
	}
	c.opened = true
	header, err := c.take(size)
	if err == nil && string(header[:len(magic)]) != magic {
		return errGarbled
	}
	return err
}

// nextVP8 reads a frame of IVF.
func (c *container) nextVP8() (Frame, error) {
	if err := c.open("DKIF", 32); err != nil {
		return Frame{}, err
	}
	header, err := c.take(12)
	if err != nil {
		return Frame{}, err
	}
	data, err := c.take(binary.LittleEndian.Uint32(header))
	if err != nil {
		return Frame{}, err
	}
	if len(data) == 0 {
		return Frame{}, errGarbled
	}
	return Frame{Data: data, Key: data[0]&1 == 0}, nil
}

// nextH264 reads a frame of FLV, and rewrites it as Annex B.
func (c *container) nextH264() (Frame, error) {
	const videoTag, keyframe, parametersPacket, picturePacket = 9, 1, 0, 1
	if err := c.open("FLV", 13); err != nil {
		return Frame{}, err
	}
	for {
		header, err := c.take(11)
		if err != nil {
			return Frame{}, err
		}
		kind, size := header[0], binary.BigEndian.Uint32(header)&0xffffff
		tag, err := c.take(size + 4) // its size follows it again
		if err != nil {
			return Frame{}, err
		}
		if kind != videoTag || size < 5 {
			continue
		}
		switch body := tag[5:size]; tag[1] {
		case parametersPacket:
			if err := c.keepParameters(body); err != nil {
				return Frame{}, err
			}
		case picturePacket:
			return c.rewrite(body, tag[0]>>4 == keyframe)
		}
	}
}

// keepParameters reads an AVC configuration record with one sequence and one picture parameter set.
func (c *container) keepParameters(record []byte) error {
	if len(record) < 5 {
		return errGarbled
	}
	c.parameters, record = nil, record[5:]
	for range 2 {
		if len(record) == 0 || record[0]&0x1f != 1 {
			return errGarbled
		}
		var err error
		if c.parameters, record, err = appendUnit(c.parameters, record[1:], 2); err != nil {
			return err
		}
	}
	return nil
}

func (c *container) rewrite(units []byte, key bool) (Frame, error) {
	c.annexB = c.annexB[:0]
	if key {
		c.annexB = append(c.annexB, c.parameters...)
	}
	for {
		var err error
		if c.annexB, units, err = appendUnit(c.annexB, units, 4); err != nil {
			return Frame{}, err
		}
		if len(units) == 0 {
			return Frame{Data: c.annexB, Key: key}, nil
		}
	}
}

// appendUnit moves one NAL unit from src, where a length of prefix bytes leads it, to dst, where a start code does.
func appendUnit(dst, src []byte, prefix int) (grown, rest []byte, err error) {
	if len(src) < prefix {
		return dst, nil, errGarbled
	}
	var size uint64
	for _, b := range src[:prefix] {
		size = size<<8 | uint64(b)
	}
	if src = src[prefix:]; size == 0 || size > uint64(len(src)) {
		return dst, nil, errGarbled
	}
	return append(append(dst, 0, 0, 0, 1), src[:size]...), src[size:], nil
}
