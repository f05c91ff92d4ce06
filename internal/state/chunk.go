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
	l.addChunks(n, offset, max(chunkSize, (n.least+maxChunks-1)/maxChunks))
}

func (l *Layout) addChunks(n *node, offset uintptr, size int64) {
	switch {
	case n.least == 0:
	case n.least <= size:
		l.blobs = append(l.blobs, blob{offset, n})
	case n.kind == kindStruct:
		for _, f := range n.fields {
			l.addChunks(f.node, offset+f.offset, size)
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
				l.addChunks(elem, at, size)
			} else {
				l.blobs = append(l.blobs, blob{at, n.run(elem, min(each, count-i))})
			}
		}
	}
}

// run describes count neighbouring elements of the flat array n. It has no typ.
func (n *node) run(elem *node, count int) *node {
	r := *n
	r.typ, r.elem, r.length, r.packed = nil, elem, count, nil
	r.size, r.words = elem.size*uintptr(count), elem.words*count
	r.least, r.most = elem.least*int64(count), elem.most*int64(count)
	return &r
}
