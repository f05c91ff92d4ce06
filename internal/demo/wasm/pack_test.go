package wasm

import "testing"

func TestPackJoinsSegmentsAndLeavesWhatItDoesNotKnow(t *testing.T) {
	const (
		head, tail = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01", "\x00\x02\x01x"
		// cd at 5, and ab at 1.
		split  = head + "\x0b\x0f\x02" + "\x00\x41\x05\x0b\x02cd" + "\x00\x41\x01\x0b\x02ab"
		joined = head + "\x0b\x0d\x01" + "\x00\x41\x00\x0b\x07\x00ab\x00\x00cd"
	)
	if got := string(pack([]byte(split + tail))); got != joined+tail {
		t.Errorf("got %q", got)
	}
	unknown := []string{head + "\x0b\x05\x01" + "\x01\x02ab", head + "\x0c\x01\x02" + split[len(head):]}
	for n := range len(split) {
		unknown = append(unknown, split[:n])
	}
	for _, module := range unknown {
		if got := string(pack([]byte(module))); got != module {
			t.Errorf("%q became %q", module, got)
		}
	}
}
