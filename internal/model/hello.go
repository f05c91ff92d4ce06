package model

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Protocol is the version of everything above the transport.
const Protocol = 1

// Limits on what a client says of itself, in bytes.
const (
	maxKey        = 256
	maxCredential = 4096
	maxPass       = 1024
)

// Hello is a client's first message.
type Hello struct {
	Name       string // the player's
	Key        string // the secret behind the player's account; never empty
	Credential string
	Pass       string   // a lobby's, for a match that it placed
	Companions []string // the names of the others at this machine
	Spectator  bool
	Return     *Return // nil unless the client comes from the match's last host
}

// Return says how far a client had got with a host that is lost. It has every
// reliable event up to one tick, and has been told that the other is confirmed.
type Return struct {
	Player            state.Player
	Events, Confirmed uint64
}

// Validate reports what a host would refuse.
func (h Hello) Validate() error {
	for _, name := range append([]string{h.Name}, h.Companions...) {
		if len(name) > sametick.MaxName {
			return fmt.Errorf("the player's name has %d bytes, and the limit is %d", len(name), sametick.MaxName)
		}
		if !utf8.ValidString(name) || strings.ContainsFunc(name, Unprintable) {
			return fmt.Errorf("the player's name %q holds a character that cannot be shown", name)
		}
	}
	switch {
	case len(h.Companions) >= sametick.MaxLocal:
		return fmt.Errorf("a session has up to %d players, and %d were asked for", sametick.MaxLocal, 1+len(h.Companions))
	case h.Spectator && len(h.Companions) > 0:
		return errors.New("a spectator has no companions")
	case h.Key == "" || len(h.Key) > maxKey:
		return fmt.Errorf("the player's key has %d bytes, and must have 1 to %d", len(h.Key), maxKey)
	case len(h.Credential) > maxCredential:
		return fmt.Errorf("the credential has %d bytes, and the limit is %d", len(h.Credential), maxCredential)
	case len(h.Pass) > maxPass:
		return fmt.Errorf("the pass has %d bytes, and the limit is %d", len(h.Pass), maxPass)
	}
	return nil
}

// Seats is how many the client asks for.
func (h Hello) Seats() int {
	if h.Spectator {
		return 0
	}
	return 1 + len(h.Companions)
}

// People derives who the players are, or the spectator.
func (h Hello) People() []sametick.Identity {
	sum := sha256.Sum256([]byte(h.Key))
	people := []sametick.Identity{{Account: hex.EncodeToString(sum[:16]), Name: h.Name, Spectator: h.Spectator}}
	for i, name := range h.Companions {
		people = append(people, sametick.Identity{Account: people[0].Account + "+" + strconv.Itoa(i+2), Name: name})
	}
	return people
}

// Write encodes h as a client of the game r.
func (h Hello) Write(w *wire.Writer, r *Rules) {
	w.Bits(Protocol, 16)
	w.String(r.Name)
	w.String(r.Version)
	w.Bits(r.Plan.Schema, 64)
	w.String(h.Name)
	w.String(h.Key)
	w.String(h.Credential)
	w.String(h.Pass)
	w.Bool(h.Spectator)
	w.Uint(uint64(len(h.Companions)))
	for _, name := range h.Companions {
		w.String(name)
	}
	if w.Bool(h.Return != nil) {
		w.Bits(uint64(h.Return.Player), 32)
		w.Wide(h.Return.Events)
		w.Wide(h.Return.Confirmed)
	}
}

// ReadHello decodes a Hello for a host of the game rules, or says why not.
func ReadHello(r *wire.Reader, rules *Rules) (Hello, *Goodbye) {
	if theirs := r.Bits(16); theirs != Protocol && r.OK() {
		return Hello{}, Because(ErrWrongProtocol, "the server speaks version %d and this client %d", Protocol, theirs)
	}
	name, version, schema := r.String(state.MaxGameName), r.String(state.MaxGameName), r.Bits(64)
	h := Hello{Name: r.String(sametick.MaxName), Key: r.String(maxKey), Credential: r.String(maxCredential), Pass: r.String(maxPass), Spectator: r.Bool()}
	for range r.Within(r.Uint(), sametick.MaxLocal-1) {
		h.Companions = append(h.Companions, r.String(sametick.MaxName))
	}
	if r.Bool() {
		h.Return = &Return{state.Player(r.Bits(32)), r.Wide(), r.Wide()}
	}
	switch {
	case !r.OK():
		return h, Because(ErrProtocol, "the first message is malformed")
	case name != rules.Name:
		return h, Because(ErrWrongGame, "the server runs %q and this client %q", rules.Name, name)
	case version != rules.Version:
		return h, Because(ErrWrongVersion, "the server runs %q and this client %q", rules.Version, version)
	case schema != rules.Plan.Schema:
		return h, Because(ErrWrongSchema, "the fields or tags of State or Input differ (%016x on the server, %016x here); "+
			"build both from one source", rules.Plan.Schema, schema)
	}
	if err := h.Validate(); err != nil {
		return h, Because(ErrRefused, "%v", err)
	}
	return h, nil
}

// Timeout is how long a transport's connection, or a join, may be silent.
const Timeout = 10 * time.Second

// WebPath is where a server takes browsers' WebSockets.
const WebPath = "/sametick"
