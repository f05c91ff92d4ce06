package netsim

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

func wideText(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestAFileMayChangeItsEncoding(t *testing.T) {
	forms := map[string]func(string) string{
		"bytes":      func(s string) string { return s },
		"UTF-16":     func(s string) string { return wideText(binary.LittleEndian, s) },
		"marked":     func(s string) string { return wideText(binary.LittleEndian, "\uFEFF"+s) },
		"big-endian": func(s string) string { return wideText(binary.BigEndian, "\uFEFF"+s) },
	}
	for _, run := range []string{
		"\r\nReply from a: time=1ms\r\nRequest timed out.\r\n",
		"Reply from ab: time=1ms\nRequest timed out.\n",
		"Ответ от a: время=1мс\r\nПревышен интервал.\r\n",
		"\r\n晚上 来自 a 的回复: 时间=1ms\r\n上午请求超时。\r\n",
	} {
		for first, before := range forms {
			for second, after := range forms {
				if pair := first + second; pair == "big-endianUTF-16" || pair == "UTF-16big-endian" {
					continue // nothing writes that
				}
				got := strings.ReplaceAll(decodeText([]byte(before(run)+after(run)+before(run))), "\uFEFF", "")
				if want := strings.ReplaceAll(run+run+run, "\r", ""); got != want {
					t.Errorf("%s, then %s: got %q, want %q", first, second, got, want)
				}
			}
		}
	}
}

func TestARunThatWasCutOffDoesNotSwallowTheNext(t *testing.T) {
	const cut, next = "Reply from", "\r\nRequest timed out.\r\n"
	for _, data := range []string{cut + wideText(binary.LittleEndian, next), wideText(binary.LittleEndian, cut) + next} {
		if got := strings.Fields(decodeText([]byte(data))); strings.Join(got, " ") != cut+" Request timed out." {
			t.Errorf("%q gives %q", data, got)
		}
	}
}

func FuzzDecodeText(f *testing.F) {
	f.Add([]byte("a\r\n\xFF\xFEb\x00\r\x00\n\x00c d e\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text := decodeText(data); strings.Contains(text, "\r") || len(text) > 3*len(data) {
			t.Errorf("%q gives %q", data, text)
		}
	})
}
