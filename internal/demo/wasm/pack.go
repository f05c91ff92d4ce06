package wasm

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Numbers from WebAssembly's binary format.
const (
	headerSize                    = 8
	dataSection, dataCountSection = 11, 12
	i32Const, end                 = 0x41, 0x0b
	// mostData is far more than any client has.
	mostData = 64 << 20
)

// pack joins a module's data segments into one, which fills memory just as they did.
//
// Go's linker cuts the data at every short run of zeros, into tens of thousands of
// segments. Their addresses do not compress, and the zeros do, so this takes
// about 7% off the gzipped size. A module of another make is returned as it is.
func pack(module []byte) []byte {
	r := reader{data: module}
	for r.take(headerSize); len(r.data) > 0; {
		before := module[:len(module)-len(r.data)]
		id, content := r.number(), r.take(r.number())
		if r.failed || id == dataCountSection {
			break
		}
		if id != dataSection {
			continue
		}
		memory, ok := load(content)
		if !ok {
			break
		}
		segment := binary.AppendUvarint([]byte{1, 0, i32Const, 0, end}, uint64(len(memory)))
		section := binary.AppendUvarint([]byte{dataSection}, uint64(len(segment)+len(memory)))
		return slices.Concat(before, section, segment, memory, r.data)
	}
	return module
}

// load returns the memory that a data section describes, if all its segments have plain addresses.
func load(section []byte) (memory []byte, ok bool) {
	r := reader{data: section}
	for range r.number() {
		if !bytes.Equal(r.take(2), []byte{0, i32Const}) {
			return nil, false
		}
		address, closer, data := r.number(), r.number(), r.take(r.number()) // an address is signed, but never negative
		if r.failed || closer != end {
			return nil, false
		}
		memory = append(memory, make([]byte, max(address+len(data)-len(memory), 0))...)
		copy(memory[address:], data)
	}
	return memory, !r.failed
}

// reader gives zeros once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) number() int {
	value, size := binary.Uvarint(r.data)
	if size <= 0 || value > mostData {
		r.data, r.failed = nil, true
		return 0
	}
	r.data = r.data[size:]
	return int(value)
}

func (r *reader) take(n int) (taken []byte) {
	if n > len(r.data) {
		r.data, r.failed = nil, true
		return nil
	}
	taken, r.data = r.data[:n], r.data[n:]
	return taken
}
