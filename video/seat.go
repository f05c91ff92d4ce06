//go:build !js

package video

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick/client"
)

var errMoved = errors.New("this player has opened the game somewhere else")

// seat is a player's session, which outlasts their streams. One stream at a time holds it.
type seat[S, I any] struct {
	room    *room[S, I]
	key     string
	session *client.Session[S, I]

	mu     sync.Mutex
	holder atomic.Pointer[source[S, I]] // changed under mu; nil while the seat waits, or once it is closed
	expiry *time.Timer                  // while it waits
	closed bool
}

// behind is the session's model.Behind.
func (s *seat[S, I]) behind() time.Duration {
	if holder := s.holder.Load(); holder != nil {
		return holder.behind()
	}
	return 0
}

// take gives the seat to a stream, from any other, unless it is closed.
func (s *seat[S, I]) take(by *source[S, I]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	if s.expiry != nil {
		s.expiry.Stop()
		s.expiry = nil
		_ = s.session.SetLink("") // that is valid
	}
	by.seat = s
	s.holder.Store(by)
	return true
}

// use calls f, if the stream still holds the seat.
func (s *seat[S, I]) use(by *source[S, I], f func(*client.Session[S, I]) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holder.Load() != by {
		return errMoved
	}
	return f(s.session)
}

// release leaves the match, or if the stream was lost, cuts the session's link. The host
// then treats the player as any whose connection is lost, and the session can resume.
func (s *seat[S, I]) release(by *source[S, I], lost bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.holder.CompareAndSwap(by, nil):
	case lost:
		_ = s.session.SetLink("loss=100%") // that is valid
		s.expiry = time.AfterFunc(s.room.resumeWindow, s.expire)
	default:
		s.close()
	}
}

// expire closes a seat that waits.
func (s *seat[S, I]) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.expiry != nil {
		s.expiry.Stop()
		s.close()
	}
}

func (s *seat[S, I]) close() {
	s.closed, s.expiry = true, nil
	s.session.Close()
	s.room.forget(s)
}
