//go:build !js

// Package bus wakes whoever waits for news of a topic, on every replica. A nudge
// carries nothing and may be lost: the database is where the news is. It also
// carries posts to every replica, which may be lost too, and are stored nowhere.
package bus

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
)

const subject, postSubject = "sametick.nudge", "sametick.post"

// Bus is safe for concurrent use.
type Bus struct {
	nats    *nats.Conn // nil within one process
	deliver func(post []byte)

	mu      sync.Mutex
	waiting map[string][]chan struct{}
}

// Open connects to NATS, or with an empty URL stays within the process.
func Open(url string) (*Bus, error) {
	b := &Bus{waiting: map[string][]chan struct{}{}}
	if url == "" {
		return b, nil
	}
	if scheme, _, _ := strings.Cut(url, "://"); scheme != "nats" && scheme != "tls" {
		return nil, errors.New("the bus must be a nats:// or tls:// URL")
	}
	var err error
	if b.nats, err = nats.Connect(url, nats.Name("sametick lobby"), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectBufSize(-1)); err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	if _, err = b.nats.Subscribe(subject, func(m *nats.Msg) { b.Wake(strings.Fields(string(m.Data))) }); err == nil {
		err = b.nats.Flush()
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("subscribing to NATS: %w", err)
	}
	return b, nil
}

// Receive has deliver called with each post. It must come before the first Post.
func (b *Bus) Receive(deliver func(post []byte)) error {
	if b.deliver = deliver; b.nats == nil {
		return nil
	}
	if _, err := b.nats.Subscribe(postSubject, func(m *nats.Msg) { deliver(m.Data) }); err != nil {
		return fmt.Errorf("subscribing to NATS: %w", err)
	}
	return b.nats.Flush()
}

// Post hands data to every replica, this one first.
func (b *Bus) Post(data []byte) {
	if b.deliver(data); b.nats != nil {
		_ = b.nats.Publish(postSubject, data)
	}
}

// Close ends the connection.
func (b *Bus) Close() {
	if b.nats != nil {
		b.nats.Close()
	}
}

// Nudge wakes those who wait for the topics, which have no spaces, on every replica.
func (b *Bus) Nudge(topics []string) {
	if b.Wake(topics); b.nats != nil {
		for some := range slices.Chunk(topics, 1024) {
			_ = b.nats.Publish(subject, []byte(strings.Join(some, " ")))
		}
	}
}

// Wake is Nudge for this replica alone.
func (b *Bus) Wake(topics []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range topics {
		for _, c := range b.waiting[topic] {
			select {
			case c <- struct{}{}:
			default:
			}
		}
	}
}

// Wait returns a channel that holds a value after each nudge, until stop is
// called. The channel is nil if the topic has that many waiting already.
func (b *Bus) Wait(topic string, most int) (nudged <-chan struct{}, stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting[topic]) >= most {
		return nil, func() {}
	}
	c := make(chan struct{}, 1)
	b.waiting[topic] = append(b.waiting[topic], c)
	return c, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.waiting[topic] = slices.DeleteFunc(b.waiting[topic], func(o chan struct{}) bool { return o == c }); len(b.waiting[topic]) == 0 {
			delete(b.waiting, topic)
		}
	}
}
