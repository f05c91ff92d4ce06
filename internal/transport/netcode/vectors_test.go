package netcode

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/chacha20poly1305"
)

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

// vectors is output of the C reference implementation.
type vectors struct {
	Token struct {
		Key       hexBytes         `json:"private_key"`
		Protocol  uint64           `json:"protocol_id,string"`
		Created   uint64           `json:"create_timestamp,string"`
		Expires   uint64           `json:"expire_timestamp,string"`
		ClientID  uint64           `json:"client_id,string"`
		Timeout   int32            `json:"timeout_seconds"`
		Servers   []netip.AddrPort `json:"server_addresses"`
		ClientKey hexBytes         `json:"client_to_server_key"`
		ServerKey hexBytes         `json:"server_to_client_key"`
		UserData  hexBytes         `json:"user_data"`
		Plain     hexBytes         `json:"private_plaintext"`
		Sealed    hexBytes         `json:"private_encrypted"`
		Nonce     hexBytes
		Encoded   hexBytes
	} `json:"connect_token"`
	Challenge struct {
		Sequence uint64   `json:"sequence,string"`
		ClientID uint64   `json:"client_id,string"`
		UserData hexBytes `json:"user_data"`
		Key      hexBytes
		Encoded  hexBytes
	} `json:"challenge_token"`
	Packets []struct {
		Name     string
		Type     kind
		Protocol uint64 `json:"protocol_id,string"`
		Sequence uint64 `json:"sequence,string"`
		Key      hexBytes
		Encoded  hexBytes
		Fields   struct {
			Expires           uint64   `json:"expire_timestamp,string"`
			Sealed            hexBytes `json:"private_encrypted"`
			ChallengeSequence uint64   `json:"challenge_token_sequence,string"`
			Challenge         hexBytes `json:"challenge_token"`
			Index             uint32   `json:"client_index"`
			MaxClients        uint32   `json:"max_clients"`
			Nonce             hexBytes
			Payload           hexBytes
		}
	}
}

func loadVectors(t *testing.T) (v vectors) {
	dir := os.Getenv("SAMETICK_DATA")
	if dir == "" {
		t.Skip("set SAMETICK_DATA to a directory that holds netcode/vectors.json")
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "netcode", "vectors.json"))), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func sameBytes(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Fatalf("%s:\n got %x\nwant %x", what, got, want)
	}
}

func TestConnectTokenMatchesTheReference(t *testing.T) {
	v := loadVectors(t).Token
	key := must(chacha20poly1305.NewX(v.Key))
	g := grant{
		identity{v.ClientID, [userDataSize]byte(v.UserData)},
		terms{timeoutSeconds: v.Timeout, clientKey: [keySize]byte(v.ClientKey), serverKey: [keySize]byte(v.ServerKey)},
	}
	g.addressCount = copy(g.addresses[:], v.Servers)
	token := connectToken{v.Created, request{protocol: v.Protocol, expires: v.Expires, nonce: [tokenNonceSize]byte(v.Nonce)}, g.terms}
	token.request.seal(key, &g)
	sameBytes(t, "sealed half", token.request.sealed[:], v.Sealed)
	sameBytes(t, "token", token.encode(), v.Encoded)

	read := parsed(v.Encoded)
	equal(t, "parsed token", *read, token)
	u := unsealer{request: read.request}
	equal(t, "opened", u.open(key), true)
	sameBytes(t, "plaintext", u.plain[:], v.Plain)
	equal(t, "grant", u.grant, g)
}

func TestChallengeTokenMatchesTheReference(t *testing.T) {
	v := loadVectors(t).Challenge
	c := challenger{aead: must(chacha20poly1305.New(v.Key)), next: v.Sequence}
	who := identity{v.ClientID, [userDataSize]byte(v.UserData)}
	body := append(le.AppendUint64(nil, v.Sequence), v.Encoded...)
	sameBytes(t, "challenge", c.issue(&who), body)
	read, ok := c.verify(body)
	equal(t, "verified", ok, true)
	equal(t, "identity", read, who)
}

func TestPacketsMatchTheReference(t *testing.T) {
	kinds := map[kind]bool{}
	for _, v := range loadVectors(t).Packets {
		kinds[v.Type] = true
		t.Run(v.Name, func(t *testing.T) {
			f := v.Fields
			body := []byte(f.Payload)
			switch v.Type {
			case kindRequest:
				want := request{v.Protocol, f.Expires, [tokenNonceSize]byte(f.Nonce), [sealedSize]byte(f.Sealed)}
				sameBytes(t, "datagram", want.append(nil), v.Encoded)
				var read request
				equal(t, "parsed", read.parse(v.Encoded), true)
				equal(t, "request", read, want)
				return
			case kindChallenge, kindResponse:
				body = append(le.AppendUint64(nil, f.ChallengeSequence), f.Challenge...)
			case kindKeepAlive:
				keepAlive := keepAliveBody(int(f.Index), int(f.MaxClients))
				body = keepAlive[:]
			}
			c := must(newPacketCipher((*[keySize]byte)(v.Key), v.Protocol))
			sameBytes(t, "datagram", c.seal(nil, v.Type, v.Sequence, body), v.Encoded)

			p, ok := parsePacket(v.Encoded)
			equal(t, "parsed", ok, true)
			equal(t, "kind", p.kind, v.Type)
			equal(t, "sequence", p.sequence, v.Sequence)
			read, ok := c.open(p)
			equal(t, "opened", ok, true)
			sameBytes(t, "body", read, body)
		})
	}
	equal(t, "kinds covered", len(kinds), 7)
}
