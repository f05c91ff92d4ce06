// Package offer is what a server tells a browser over HTTP before it connects.
package offer

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/sametick/sametick/internal/transport"
)

// Path follows the path at which a server takes connections. It is asked by
// POST, with which a browser sends its origin even to its own server.
const Path = "/offer"

// The query parameters of an offer's request and of a connection's.
const (
	MatchKey = "match"
	PassKey  = "pass"
)

// The values of Offer.Refusal.
const (
	RefusedOrigin = "origin"
	RefusedMatch  = "match"
)

const (
	version   = "1"
	maxBytes  = 4 << 10
	maxHashes = 8
)

// ErrOrigin reports a page that the server does not let in.
var ErrOrigin = fmt.Errorf("%w: the server does not allow this page's origin; add it to the server's Origins", transport.ErrClosed)

var errMalformed = errors.New("the answer is not a Sametick server's offer")

// Offer says how to reach a match, or why not.
type Offer struct {
	Refusal string
	// Match is the resolved name.
	Match string
	// Port is the UDP port for WebTransport, or zero if there is none.
	Port uint16
	// Hashes are those of generated certificates. An operator's has none.
	Hashes [][sha256.Size]byte
	// Pass shows the WebTransport port that the HTTP port allowed the page's origin.
	Pass string
}

// Encode returns the offer in the form of a URL's query.
func (o Offer) Encode() string {
	v := url.Values{"sametick": {version}}
	if o.Refusal != "" {
		v.Set("refusal", o.Refusal)
		return v.Encode()
	}
	v.Set(MatchKey, o.Match)
	v.Set(PassKey, o.Pass)
	v.Set("port", strconv.Itoa(int(o.Port)))
	for _, hash := range o.Hashes {
		v.Add("hash", hex.EncodeToString(hash[:]))
	}
	return v.Encode()
}

// Parse reverses Encode.
func Parse(text string) (Offer, error) {
	if len(text) > maxBytes {
		return Offer{}, errMalformed
	}
	v, err := url.ParseQuery(text)
	if err != nil || v.Get("sametick") != version || len(v["hash"]) > maxHashes {
		return Offer{}, errMalformed
	}
	if refusal := v.Get("refusal"); refusal != "" {
		return Offer{Refusal: refusal}, nil
	}
	port, err := strconv.ParseUint(v.Get("port"), 10, 16)
	if err != nil {
		return Offer{}, errMalformed
	}
	o := Offer{Match: v.Get(MatchKey), Port: uint16(port), Pass: v.Get(PassKey)}
	for _, digits := range v["hash"] {
		hash, err := hex.DecodeString(digits)
		if err != nil || len(hash) != sha256.Size {
			return Offer{}, errMalformed
		}
		o.Hashes = append(o.Hashes, [sha256.Size]byte(hash))
	}
	return o, nil
}

// Err is why the server refused, or nil.
func (o Offer) Err() error {
	switch o.Refusal {
	case "":
		return nil
	case RefusedOrigin:
		return ErrOrigin
	case RefusedMatch:
		return transport.ErrNoMatch
	default:
		return fmt.Errorf("%w: the server refused with %q", transport.ErrClosed, o.Refusal)
	}
}

// URL is where to open the WebTransport session. An IPv6 host must be in brackets.
func (o Offer) URL(host, path string) string {
	// Values.Encode would add a sort to the browser's download.
	query := MatchKey + "=" + url.QueryEscape(o.Match) + "&" + PassKey + "=" + url.QueryEscape(o.Pass)
	return "https://" + host + ":" + strconv.Itoa(int(o.Port)) + path + "?" + query
}
