package conn

import (
	"fmt"
	"strings"
	"testing"
)

// What the compressor writes may change with its version, so this message is only read.
func TestACompressedMessageIsUnderstood(t *testing.T) {
	const block = "\x80\x20\x04ab\x11\x02\x19\x00\xf2\x0e"
	fields := "0/1 1/12 0/12 1/1 0/1 1/1 0/1 1/1 0/22 1/2 67/8 " + // a range of 67 bytes
		"0x86/8 0x02/8 11/8 " // a compressed message of 65, whose block has 11
	for _, b := range []byte(block + strings.Repeat("\x00", 53)) {
		fields += fmt.Sprint(b, "/8 ")
	}
	p := newPair(t, "perfect", 1)
	if p.must(p.b.Receive(packBits(t, fields+"0/1 0/1"), 0)); len(p.b.messages) != 1 || string(p.b.messages[0]) != strings.Repeat("ab", 2048) {
		t.Errorf("received %q", p.b.messages)
	}
}
