//go:build !js

package relay

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
)

// Credentials are an account's for a TURN server that shares the secret, in the
// scheme that coturn calls use-auth-secret.
func Credentials(secret, account string, expires time.Time) (username, password string) {
	username = strconv.FormatInt(expires.Unix(), 10) + ":" + account
	return username, sign(secret, username)
}

func sign(secret, username string) string {
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(username))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// authenticate lets expired credentials keep up an allocation, since a client cannot
// change them for one. Server.evict ends those of players whose matches are over.
func (s *Server) authenticate(r *turn.RequestAttributes) (account string, key []byte, ok bool) {
	stamp, account, _ := strings.Cut(r.Username, ":")
	expires, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || account == "" || r.Method == stun.MethodAllocate && expires < s.cfg.Now().Unix() {
		s.metrics.refuse(badCredentials)
		return "", nil, false
	}
	return account, turn.GenerateAuthKey(r.Username, r.Realm, sign(s.secret, r.Username)), true
}
