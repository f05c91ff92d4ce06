package client

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick/client/internal/seam"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

const (
	// joinInterval is how often Join looks for the server's answer.
	joinInterval = 4 * time.Millisecond
	// After idleAfter without an Update, the keeper tends the session every idleInterval.
	idleAfter    = 250 * time.Millisecond
	idleInterval = 50 * time.Millisecond
)

// keeper drives a session whenever the game does not: while it joins, loads a
// level, or sits in a hidden tab.
type keeper struct {
	epoch  time.Time
	dialer *dialer       // for a server,
	peer   seam.Peer     // or else for a match that players host
	wake   chan struct{} // a packet has come; a hidden tab's timers may not fire for a minute

	mu             sync.Mutex
	core           core
	spec           netsim.Spec
	links          []*link // that are open
	updated, idled time.Duration
	// The session is away if the game has suspended it, or its tab is hidden.
	suspended, hidden bool

	stop    chan struct{}
	closing sync.Once
}

// link is a real one behind the simulated one of Options.Link.
type link struct {
	*netsim.Conditioner
	inner  transport.Link
	keeper *keeper
}

func (k *keeper) dial() transport.Link { return k.condition(k.dialer.dial()) }

func (k *keeper) condition(inner transport.Link) transport.Link {
	l := &link{inner: inner, keeper: k}
	l.Conditioner = netsim.NewConditioner(l.inner, k.spec, rand.Uint64())
	k.links = append(k.links, l)
	return l
}

func (l *link) Close() {
	l.inner.Close()
	l.keeper.links = slices.DeleteFunc(l.keeper.links, func(other *link) bool { return other == l })
}

func (k *keeper) setLink(spec netsim.Spec) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.spec = spec
	for _, l := range k.links {
		l.Set(time.Since(k.epoch), spec)
	}
	if k.peer != nil {
		k.peer.Relink(time.Since(k.epoch))
	}
}

// join waits for the first View, and then starts to keep the session.
func (k *keeper) join(ctx context.Context, live *session.Client, progress func(done, total int)) error {
	k.core, k.stop = live, make(chan struct{})
	poll := time.NewTicker(joinInterval)
	defer poll.Stop()
	for reported := -1; ; {
		k.mu.Lock()
		k.updated = time.Since(k.epoch)
		joined, err := live.Join(k.updated)
		done, total := live.Progress()
		k.mu.Unlock()
		if progress != nil && total > 0 && done > reported {
			progress(done, total)
			reported = done
		}
		if joined {
			break
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			k.close()
			return err
		}
		select {
		case <-poll.C:
		case <-k.wake:
		}
	}
	// These are the View's two ways into the session.
	view := k.core.View()
	send, wasRemoved := view.Send, view.WasRemoved
	view.Send = func(sender state.Player, field *state.Field, value state.Ref) error {
		k.mu.Lock()
		defer k.mu.Unlock()
		return send(sender, field, value)
	}
	if wasRemoved != nil {
		view.WasRemoved = func(table int, id state.ID) bool {
			k.mu.Lock()
			defer k.mu.Unlock()
			return wasRemoved(table, id)
		}
	}
	go k.keep()
	return nil
}

func (k *keeper) keep() {
	timer := time.NewTimer(idleAfter)
	defer timer.Stop()
	tab := make(chan struct{}, 1)
	tab <- struct{}{}
	defer watchTab(func() {
		select {
		case tab <- struct{}{}:
		default:
		}
	})()
	for {
		select {
		case <-k.stop:
			return
		case <-tab:
			k.setAway(&k.hidden, tabIsHidden())
		case <-timer.C:
			timer.Reset(k.tend())
		case <-k.wake:
			k.tend()
		}
	}
}

// tend does the session's chores if the game has not, and says when to look again.
func (k *keeper) tend() time.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	now := time.Since(k.epoch)
	if wait := k.updated + idleAfter - now; wait > 0 {
		return wait
	}
	if now-k.idled >= idleInterval/2 {
		k.idled = now
		k.core.Idle(now)
	}
	return idleInterval
}

// close does not wait for the goroutine, as a browser's callback must not block.
func (k *keeper) close() {
	k.closing.Do(func() {
		close(k.stop)
		if k.leave(); k.peer != nil {
			k.peer.Wait()
		}
	})
}

func (k *keeper) leave() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.peer != nil {
		k.peer.Leave()
	} else {
		k.core.Close()
	}
}
