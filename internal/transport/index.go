package transport

import (
	"encoding/binary"
	"maps"
	"net/netip"
)

// Index is a map with a small direct cache in front, for the look-ups that every
// packet makes. Between two ticks a Go map falls out of the processor's cache,
// and then costs several misses to this one's one. The zero value is empty.
type Index[K comparable, V any] struct {
	recent [indexSize]indexEntry[K, V]
	all    map[K]*V
}

const indexSize = 2048

type indexEntry[K comparable, V any] struct {
	key   K
	value *V
}

// Get returns a key's value, or nil. A key always comes with the same hint;
// keys whose hints collide only cost a look-up in the map.
func (x *Index[K, V]) Get(key K, hint uint) *V {
	e := &x.recent[hint%indexSize]
	if e.value == nil || e.key != key {
		value := x.all[key]
		if value == nil {
			return nil
		}
		e.key, e.value = key, value
	}
	return e.value
}

// Set gives a key a value, or removes it if that is nil.
func (x *Index[K, V]) Set(key K, hint uint, value *V) {
	x.recent[hint%indexSize] = indexEntry[K, V]{}
	if x.all == nil {
		x.all = map[K]*V{}
	}
	if x.all[key] = value; value == nil {
		delete(x.all, key)
	}
}

// DeleteFunc removes the values for which doomed is true.
func (x *Index[K, V]) DeleteFunc(doomed func(*V) bool) {
	clear(x.recent[:])
	maps.DeleteFunc(x.all, func(_ K, v *V) bool { return doomed(v) })
}

// Len is the number of keys.
func (x *Index[K, V]) Len() int { return len(x.all) }

// ByPeer is an Index of connections.
type ByPeer[V any] struct{ Index[Peer, V] }

// Get returns a peer's value, or nil.
func (x *ByPeer[V]) Get(p Peer) *V { return x.Index.Get(p, uint(p)) }

// Set gives a peer a value, or removes it if that is nil.
func (x *ByPeer[V]) Set(p Peer, value *V) { x.Index.Set(p, uint(p), value) }

// ByAddress is an Index of addresses, which have no zones.
type ByAddress[V any] struct{ Index[addressKey, V] }

// addressKey compares faster than a netip.AddrPort. An IPv4 address lies above its port.
type addressKey struct{ high, low, port uint64 }

func keyOf(a netip.AddrPort) (addressKey, uint) {
	if a.Addr().Is4() {
		b := a.Addr().As4()
		host := uint64(binary.BigEndian.Uint32(b[:]))
		return addressKey{port: 1<<48 | host<<16 | uint64(a.Port())}, uint(host*31) + uint(a.Port())
	}
	b := a.Addr().As16()
	k := addressKey{binary.LittleEndian.Uint64(b[:8]), binary.LittleEndian.Uint64(b[8:]), uint64(a.Port())}
	return k, uint(k.port + k.low>>48*31)
}

// Get returns an address's value, or nil.
func (x *ByAddress[V]) Get(a netip.AddrPort) *V { return x.Index.Get(keyOf(a)) }

// Set gives an address a value, or removes it if that is nil.
func (x *ByAddress[V]) Set(a netip.AddrPort, value *V) {
	key, hint := keyOf(a)
	x.Index.Set(key, hint, value)
}
