package pinglog

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// sketch writes each sample as its milliseconds, with + if doubled, or as x if lost.
func sketch(log *Log) string {
	var words []string
	for _, s := range log.Samples {
		word := fmt.Sprint(float64(s.Trip) / 1e6)
		if s.Lost {
			word = "x"
		} else if s.Doubled {
			word += "+"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// replies writes a line of Linux's for each number, which is also its time.
func replies(seqs ...int) string {
	var text strings.Builder
	for _, seq := range seqs {
		fmt.Fprintf(&text, "64 bytes from 192.0.2.1: icmp_seq=%d ttl=57 time=%d ms\n", seq, seq%100)
	}
	return text.String()
}

func totals(sent, received int) string {
	return fmt.Sprintf("\n--- 192.0.2.1 ping statistics ---\n%d packets transmitted, %d received, 9%% packet loss\n", sent, received)
}

const (
	linuxHeader  = "PING example.net (192.0.2.1) 56(84) bytes of data.\n"
	windowsReply = "Reply from 192.0.2.1: bytes=32 time=20ms TTL=57\n"
)

var logs = []struct {
	name, text, want string
	interval         time.Duration
	note             string
}{
	{name: "gaps, and losses at both ends", text: "me@pc:~$ ping example.net\n" + linuxHeader + replies(2, 4) + "^C" + totals(6, 2), want: "x 2 x 4 x x"},
	{name: "an excerpt", text: replies(510, 512), want: "10 x 12"},
	{name: "losses before a missing header", text: replies(3) + totals(4, 1), want: "x x 3 x"},
	{name: "overtaking", text: replies(2, 1, 4, 3), want: "1 2 3 4"},
	{name: "wrap", text: replies(65534, 0, 65535, 2), want: "34 35 0 x 2"},
	{name: "runs with headers", text: linuxHeader + replies(1) + totals(2, 1) + linuxHeader + replies(2), want: "1 x x 2"},
	{name: "runs without", text: replies(1, 2, 1, 1, 2), want: "1 2 1 1 2"},
	{name: "a run after a long one", text: replies(40001, 1), want: "1 1"},
	{name: "lines deleted", text: linuxHeader + replies(1, 3) + "...\n" + replies(99) + totals(99, 98), want: "1 x 3 99", note: "f:8: the summary counts 98"},
	{name: "cut off", text: replies(11) + "64 bytes from 192.0.2.1: icmp_seq=12 ttl=57 time=1", want: "11", note: "f:2: the last line"},
	{name: "two hosts", text: replies(1) + strings.Replace(replies(1), "2.1", "2.9", 1), want: "1 1", note: "f:2: replies now come from 192.0.2.9"},
	{name: "-D -O", interval: 200 * time.Millisecond, want: "20.5+ x x 120", text: linuxHeader + `[1700000000.020500] 64 bytes from a.example.net (192.0.2.1): icmp_seq=1 ttl=57 time=20.5 ms
[1700000000.030000] 64 bytes from a.example.net (192.0.2.1): icmp_seq=1 ttl=57 time=30.0 ms (DUP!)
[1700000000.400000] no answer yet for icmp_seq=2
[1700000000.410000] From 10.0.0.1 icmp_seq=3 Destination Host Unreachable
ping: sendmsg: Network is unreachable
[1700000000.720000] 64 bytes from a.example.net (192.0.2.1): icmp_seq=4 ttl=57 time=120 ms

--- example.net ping statistics ---
4 packets transmitted, 2 received, +1 duplicates, +1 errors, 50% packet loss, time 601ms
rtt min/avg/max/mdev = 20.500/56.833/120.000/44.833 ms, pipe 2
`},
	{name: "German Linux", interval: 500 * time.Millisecond, want: "12.3 x x", text: `PING 192.0.2.1 (192.0.2.1) 56(84) Bytes an Daten.
64 Bytes von 192.0.2.1: icmp_seq=1 ttl=57 Zeit=12,3 ms
--- 192.0.2.1 ping-Statistik ---
3 Pakete übertragen, 1 empfangen, 66,6667% Paketverlust, Zeit 1003ms
`},
	{name: "Chinese and Japanese Linux", want: "0.04 5", text: "64 字节，来自 192.0.2.1: icmp_seq=1 ttl=64 时间=0.040 毫秒\n64 バイト応答 送信元 192.0.2.1: icmp_seq=2 ttl=64 時間=5.00ミリ秒\n"},
	{name: "Linux IPv6", want: "7", text: "PING 2001:db8::1(2001:db8::1) 56 data bytes\n64 bytes from 2001:db8::1: icmp_seq=1 ttl=57 time=7.00 ms\n"},
	{name: "busybox", want: "x 1.234", text: "PING 192.0.2.1 (192.0.2.1): 56 data bytes\n64 bytes from 192.0.2.1: seq=1 ttl=57 time=1.234 ms\n"},
	{name: "macOS", want: "1500.25 x 30 x", text: `Last login: Mon Mar  2 10:00:00 on ttys000
PING example.net (192.0.2.1): 56 data bytes
Request timeout for icmp_seq 0
10:00:01.500250 64 bytes from 192.0.2.1: icmp_seq=0 ttl=57 time=1500.250 ms
92 bytes from 10.0.0.1: Destination Host Unreachable
Vr HL TOS  Len   ID Flg  off TTL Pro  cks      Src      Dst
Request timeout for icmp_seq 1
10:00:02.030000 64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=30.000 ms
^C
--- example.net ping statistics ---
4 packets transmitted, 2 packets received, 50.0% packet loss
round-trip min/avg/max/stddev = 30.000/765.125/1500.250/735.125 ms
`},
	{name: "macOS IPv6", want: "x 9", text: "PING6(56=40+8+8 bytes) 2001:db8::2 --> 2001:db8::1\n16 bytes from 2001:db8::1, icmp_seq=1 hlim=57 time=9.000 ms\n"},
	{name: "Windows", want: "x 0.5 x x x 20", text: `Microsoft Windows [Version 10.0.19045.3803]
(c) Microsoft Corporation. All rights reserved.

C:\Users\me>ping -t example.net

Pinging example.net [192.0.2.1] with 32 bytes of data:
Request timed out.
Reply from 192.0.2.1: bytes=32 time<1ms TTL=57
Reply from 10.0.0.1: Destination host unreachable.
PING: transmit failed. General failure.
No resources.
lag here
` + windowsReply + `
Ping statistics for 192.0.2.1:
    Packets: Sent = 6, Received = 3, Lost = 3 (50% loss),
Approximate round trip times in milli-seconds:
    Minimum = 0ms, Maximum = 0ms, Average = 0ms
Control-C
^C
C:\Users\me>`},
	{name: "Windows IPv6", want: "x 3", text: "Pinging fe80::1%12 with 32 bytes of data:\nGeneral failure.\nReply from fe80::1%12: time=3ms\n"},
	{name: "a summary in mid-run", want: "20 x x 20", text: windowsReply + "Okänt fel.\nPing statistics for 192.0.2.1:\n Packets: Sent = 2, Received = 1, Lost = 1 (50% loss),\nControl-Break\nOkänt fel.\n" + windowsReply},
	{name: "stamped Windows", interval: 2 * time.Second, want: "20 20 x", text: "02.03.2026 10:00:00,10 - " + windowsReply + "02.03.2026 10:00:02,10 - " + windowsReply + "02.03.2026 10:00:07,00 - Request timed out.\n02.03.2026 10:00:07,00 - \n"},
	{name: "a title", want: "20", text: "The request timed out a lot.\nPinging 192.0.2.1 with 32 bytes of data:\n" + windowsReply},
	{name: "a remark", want: "20 20", text: windowsReply + "the game froze\n" + windowsReply, note: "f:2: this is neither"},
	{name: "a remark or a loss", want: "20 x 20", text: windowsReply + "The game froze.\n" + windowsReply, note: "f:2: this stands where"},
	{name: "a remark, by the summary", want: "20", text: windowsReply + "The game froze.\nSent = 1, Received = 1, Lost = 0 (0% loss),\n"},
	{name: "an unknown loss comes first", want: "x 20 x", text: "Okänt fel.\n" + windowsReply + "Okänt fel.\n", note: "f:3: this stands where"},
	{name: "colours and stray UTF-16", want: "1 20", text: "\x1B[32m" + replies(1) + strings.Join(strings.Split(windowsReply, ""), "\x00")},
	{name: "an unmarked duplicate", want: "1+ 2", note: "f:3: line 2 answers", text: linuxHeader + replies(1, 1, 2)},
	{name: "Czech Linux", want: "x 4 x", text: "Od 10.0.0.1 pořadí=1 Cíl není dostupný\n64 bajtů od 192.0.2.1: pořadí=2 TTL=57 čas=4,00 ms\nžádná odpověď pro pořadí=3\n"},
	{name: "Turkish Linux", want: "1 x", text: replies(1) + "--- a ping istatistikleri ---\n2 paket iletildi, 1 alındı, %50 paket kaybı, zaman 1001ms\n"},
	{name: "an elision", text: linuxHeader + replies(1, 3) + "...\n" + replies(505, 507), want: "1 x 3 5 x 7", note: "f:5: the lines of 501 pings were cut"},
	{name: "an elision after the header", text: linuxHeader + "[snip]\n" + replies(505), want: "5", note: "f:3: the lines of 504"},
	{name: "an elision of losses", text: linuxHeader + replies(1) + "# …\n" + replies(4) + totals(4, 2), want: "1 x x 4"},
	{name: "an unexplained jump", text: replies(1, 22), want: "1 " + strings.Repeat("x ", 20) + "22", note: "f:2: 20 pings are missing"},
	{name: "excerpts of two runs", text: replies(1, 2, 3) + strings.ReplaceAll(replies(2, 3, 4), "time=", "time=5"), want: "1 2 3 52 53 54", note: "f:4: line 2 has the same number"},
	{name: "excerpts of one run", text: replies(1, 2, 3, 2, 3, 4), want: "1 2 3 4", note: "f:4: this repeats line 2"},
	{name: "a path before each line", want: "20 x x x 20", text: `C:\logs ` + strings.Join([]string{windowsReply, "Request timed out.\n", "\n", "Okänt fel.\n", "Okänt fel.\n", windowsReply}, `C:\logs `)},
	{name: "names before losses", want: "20 x x x", text: windowsReply + "PC-Carl Request timed out.\nhost=a Request timed out.\nC:\\> General failure.\nC:\\>find \"timed out.\"\n"},
	{name: "dates between lines", want: "20 20", text: windowsReply + "Monday, March 2, 2026 4:05:06 PM\n" + windowsReply},
	{name: "letters that a code page lacked", want: "20 x x", text: windowsReply + strings.Repeat("???????? ???????? ???????.\n", 2)},
	{name: "a web page", want: "0.5 1", text: "Reply from 192.0.2.1: time&lt;1ms<br>\n" + strings.Replace(replies(1), "\n", "<br>\n", 1)},
	{name: "a loop that could not start", want: "1", text: replies(1) + totals(1, 1) + "ping: connect: Network is unreachable\n", note: "f:5: ping could not start"},
	{name: "a masked address", want: "x 20 x", text: "x.x.x.x に ping を送信しています 32 バイトのデータ:\n一般エラー。\n" + windowsReply + "一般エラー。\n"},
	{name: "the size before the address", want: "x 20", text: "32바이트의 데이터로 192.0.2.1 Ping 실행:\n일반 오류입니다.\n" + windowsReply, note: "f:2: this stands where"},
	{name: "fping, respaced", want: "1 2", text: "a : [0],  64 Bytes,  1 ms\na\u00A0: [1], 64\u00A0bytes, 2\u00A0ms\n"},
	{name: "fping", interval: 500 * time.Millisecond, want: "12.5+ x 9 x", text: `[1700000000.01250] a.example : [0], 64 bytes, 12.5 ms (12.5 avg, 0% loss)
[1700000000.02000] a.example : duplicate for [0], 64 bytes, 20.0 ms
[1700000001.00000] a.example : [1], timed out (12.5 avg, 50% loss)
[1700000001.00900] a.example : [2], 64 bytes, 9.00 ms (10.8 avg, 33% loss)

a.example : xmt/rcv/%loss = 4/2/50%, min/avg/max = 9.00/10.8/12.5
`},
	{name: "Test-Connection", want: "x 31 x 0.5", text: `   Destination: example.net

Ping Source           Address                   Latency BufferSize Status
                                                   (ms)        (B)
---- ------           -------                   ------- ---------- ------
   1 PC               *                               *          * TimedOut
   2 PC               192.0.2.1                      31         32 Success
   3 PC               10.0.0.1                        0         32 DestinationHo…
   4 PC               192.0.2.1                       0         32 Success
`},
	{name: "cut-off Windows", want: "20", text: windowsReply + "Reply from 192.0.2.1: bytes=32 time=2", note: "f:2: the reply has no time"},
}

func TestLogsGiveTheirPings(t *testing.T) {
	for _, c := range logs {
		log, err := Parse("f", c.text)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		if c.interval == 0 {
			c.interval = time.Second
		}
		notes := strings.Join(log.Notes, "\n")
		if got := sketch(log); got != c.want || log.Interval != c.interval || !strings.HasPrefix(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: %s every %v, notes %q; want %s every %v, notes %q", c.name, got, log.Interval, notes, c.want, c.interval, c.note)
		}
	}
}

func TestUselessLogsSayWhy(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "f: no line is a timed reply",
		"1\n2\n3\n":                     "f: no line is a timed reply",
		linuxHeader + totals(5, 5):      "f:4: there is a summary but no replies",
		linuxHeader + totals(5, 0):      "f: none of its 5 pings",
		replies(1, 2000000000):          "f:2: this makes over",
		replies(1, 5, 9) + totals(9, 8): "f:6: the summary counts 8 replies but the file has 3, so a gap",
		"Source Destination IPV4Address IPV6Address Bytes Time(ms)\n":  "f:1: Windows PowerShell's Test-Connection",
		"a : [0], timed out\nb : [0], timed out\na : [1], timed out\n": "f:3: fping's lines for several hosts",
		"a: icmp_seq=1 ttl=57\n":             "f:1: the reply has no time",
		"a: time=99999999999999999999999 ms": "f:1: the round trip is over an hour",
	} {
		if _, err := Parse("f", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v; want %s", text, err, want)
		}
	}
}

func TestWrappedLinesReadAsWholeOnes(t *testing.T) {
	const from = "64 bytes from a.example.net (192.0.2.1): icmp_seq="
	for want, lines := range map[string][]string{
		"79.3+ x 101": {from + "11 ttl=57 time=79.3 ms", from + "11 ttl=57 time=80.1 ms (DUP!)", "From gateway.example.net (10.0.0.1) icmp_seq=12 Destination Host Unreachable", from + "13 ttl=57 time=101 ms"},
		"20 x x 20":   {"2026-03-02 " + windowsReply, "2026-03-02 Reply from 10.0.0.1: Destination host unreachable.", "Request timed out.", "2026-03-02 " + windowsReply},
	} {
		for width := 40; width <= 80; width++ {
			for _, trim := range []string{"", " "} {
				var text strings.Builder
				for _, line := range lines {
					for line = strings.TrimSpace(line); len(line) > width; line = line[width:] {
						text.WriteString(strings.TrimRight(line[:width], trim) + "\n")
					}
					text.WriteString(line + "\n")
				}
				if log, err := Parse("f", text.String()); err != nil || sketch(log) != want || log.Notes != nil {
					t.Errorf("at %d columns: got %+v and %v, want %s, from\n%s", width, log, err, want, &text)
				}
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range logs {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Parse("f", text)
		if err != nil {
			return
		}
		for _, s := range log.Samples {
			if s.Trip < 0 || s.Trip > maxTrip || s.Lost && s.Trip != 0 || log.Interval <= 0 {
				t.Fatalf("%+v every %v", s, log.Interval)
			}
		}
	})
}
