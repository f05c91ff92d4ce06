package state

// A large array travels as several blobs, so that a change to one element costs
// one of them to copy, compare and decode.
const (
	chunkSize = 4 << 10 // bytes of encoding, unless that would pass maxChunks
	maxChunks = 256
)

// addBlobs adds the field n, in chunks if it is a flat array that can change.
func (l *Layout) addBlobs(n *node, offset uintptr) {
	if !n.flat || n.constant {
		l.blobs = append(l.blobs, blob{offset, n})
		return
	}
	l.blobs = append(l.blobs, n.chunks(offset)...)
}

// chunks cuts up the flat field n.
func (n *node) chunks(offset uintptr) []blob {
	return n.appendChunks(nil, offset, max(chunkSize, (n.least+maxChunks-1)/maxChunks))
}

func (n *node) appendChunks(list []blob, offset uintptr, size int64) []blob {
	switch {
	case n.least == 0:
	case n.least <= size:
		list = append(list, blob{offset, n})
	case n.kind == kindStruct:
		for _, f := range n.fields {
			list = f.node.appendChunks(list, offset+f.offset, size)
		}
	default:
		elem, count := n.elem, n.length
		for elem.kind == kindArray {
			elem, count = elem.elem, count*elem.length
		}
		each := int((size + elem.least - 1) / elem.least)
		for i := 0; i < count; i += each {
			// Only a struct of many chunks is worth a blob for each of its fields.
			if at := offset + uintptr(i)*elem.size; elem.least > 4*size {
				list = elem.appendChunks(list, at, size)
			} else {
				list = append(list, blob{at, n.run(elem, min(each, count-i))})
			}
		}
	}
	return list
}

// run describes count neighbouring elements of the flat array n. It has no typ.
func (n *node) run(elem *node, count int) *node {
	r := *n
	r.typ, r.elem, r.length, r.packed = nil, elem, count, nil
	r.size, r.words = elem.size*uintptr(count), elem.words*count
	r.least, r.most = elem.least*int64(count), elem.most*int64(count)
	return &r
}
