package rtc

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

const (
	signalVersion   = "rtc1"
	tokenSize       = 2048
	fingerprintSize = 32
	// iceCharacters are those of a ufrag or a password.
	iceCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+/"
)

type verb string

const (
	verbDial   verb = "dial"   // an offer to a host
	verbMesh   verb = "mesh"   // an offer to another player
	verbAnswer verb = "answer" // the other side of either
	verbAck    verb = "ack"
	verbBye    verb = "bye"
)

// signal is all that one side has to say so far, so any one that arrives makes
// up for those before it.
type signal struct {
	verb    verb
	attempt uint64 // random, chosen by the side that offers
	epoch   uint64
	heard   int // the greatest serial received from the other side
	description
	candidates []candidate // only ever appended to
}

// description is what a side must know of the other before it can start.
type description struct {
	browser, relayOnly bool
	ufrag, password    string
	fingerprint        [fingerprintSize]byte // SHA-256 of the DTLS certificate
	token              []byte                // in one native peer's answer to another, until heard
}

// serial grows with each version of a side's signal.
func (s *signal) serial() int { return 1 + len(s.candidates) }

func (s *signal) describes() bool { return s.verb != verbAck && s.verb != verbBye }

var (
	platforms = []string{"native", "browser"}
	policies  = []string{"any", "relay"}
)

func choose(names []string, second bool) string {
	if second {
		return names[1]
	}
	return names[0]
}

func (s signal) String() string {
	fields := []string{signalVersion, string(s.verb), strconv.FormatUint(s.attempt, 16), strconv.FormatUint(s.epoch, 10), strconv.Itoa(s.heard)}
	if s.describes() {
		token := "-"
		if s.token != nil {
			token = base64.RawStdEncoding.EncodeToString(bytes.TrimRight(s.token, "\x00"))
		}
		fields = append(fields, choose(platforms, s.browser), choose(policies, s.relayOnly), s.ufrag, s.password, hex.EncodeToString(s.fingerprint[:]), token)
		for _, c := range s.candidates {
			fields = append(fields, c.String())
		}
	}
	return strings.Join(fields, " ")
}

func parseSignal(text string) (s signal, ok bool) {
	if len(text) > MaxSignal {
		return s, false
	}
	fields := strings.Split(text, " ")
	if len(fields) < 5 || fields[0] != signalVersion {
		return s, false
	}
	attempt, attemptErr := strconv.ParseUint(fields[2], 16, 64)
	epoch, epochErr := strconv.ParseUint(fields[3], 10, 64)
	heard, heardErr := strconv.ParseUint(fields[4], 10, 8)
	s = signal{verb: verb(fields[1]), attempt: attempt, epoch: epoch, heard: int(heard)}
	if attemptErr != nil || epochErr != nil || heardErr != nil || attempt == 0 {
		return s, false
	}
	switch s.verb {
	case verbAck, verbBye:
		return s, len(fields) == 5
	case verbDial, verbMesh, verbAnswer:
		ok = len(fields) >= 11 && s.parse(fields[5:11]) && s.parseCandidates(fields[11:])
	}
	return s, ok
}

func (d *description) parse(fields []string) bool {
	platform, policy := slices.Index(platforms, fields[0]), slices.Index(policies, fields[1])
	*d = description{browser: platform == 1, relayOnly: policy == 1, ufrag: fields[2], password: fields[3]}
	fingerprint, err := hex.DecodeString(fields[4])
	if err != nil || len(fingerprint) != fingerprintSize {
		return false
	}
	copy(d.fingerprint[:], fingerprint)
	if fields[5] != "-" {
		token, err := base64.RawStdEncoding.DecodeString(fields[5])
		if err != nil || len(token) > tokenSize || len(bytes.TrimRight(token, "\x00")) == 0 {
			return false
		}
		d.token = make([]byte, tokenSize)
		copy(d.token, token)
	}
	return platform >= 0 && policy >= 0 && isCredential(d.ufrag, 4) && isCredential(d.password, 22)
}

func isCredential(text string, least int) bool {
	return len(text) >= least && len(text) <= 256 && strings.Trim(text, iceCharacters) == ""
}

func (s *signal) parseCandidates(fields []string) bool {
	for _, field := range fields {
		c, ok := parseCandidate(field)
		if !ok || len(s.candidates) == maxCandidates {
			return false
		}
		s.candidates = append(s.candidates, c)
	}
	return true
}
