//go:build !js

package encode

import (
	"bytes"
	"slices"
	"testing"
)

func flvTag(body string) string {
	return "\x09\x00\x00" + string([]byte{byte(len(body))}) + "\x00\x00\x00\x00\x00\x00\x00" + body + "\x00\x00\x00\x00"
}

func TestDamagedFLVGivesAnErrorOrAFrameAndNeverPanics(t *testing.T) {
	file := []byte("FLV\x01\x01\x00\x00\x00\x09\x00\x00\x00\x00" +
		flvTag("\x17\x00\x00\x00\x00\x01\x42\xc0\x1e\xff\xe1\x00\x03sps\x01\x00\x03pps") +
		flvTag("\x17\x01\x00\x00\x00\x00\x00\x00\x03one\x00\x00\x00\x03two"))
	read := func(file []byte) (Frame, error) { return (&container{from: bytes.NewReader(file)}).nextH264() }
	const start = "\x00\x00\x00\x01"
	if frame, err := read(file); err != nil || !frame.Key || string(frame.Data) != start+"sps"+start+"pps"+start+"one"+start+"two" {
		t.Fatalf("got %+v, %v", frame, err)
	}
	for i := range file {
		if _, err := read(file[:i]); err == nil {
			t.Errorf("%d of %d bytes gave a frame", i, len(file))
		}
		for b := range byte(32) {
			damaged := slices.Clone(file)
			damaged[i] = b
			if frame, err := read(damaged); err == nil && !bytes.HasPrefix(frame.Data, []byte(start)) {
				t.Errorf("byte %d as %d gave %q", i, b, frame.Data)
			}
		}
	}
}
