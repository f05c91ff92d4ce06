package state

import "unsafe"

// Size is about how many bytes a copy of the World takes. What slices and
// marshalers hold is left out, unless it is const.
func (w *World) Size() int {
	size := int(unsafe.Sizeof(*w) + w.Plan.root.size)
	for _, data := range w.constants.Blobs {
		size += len(data)
	}
	for _, s := range w.Tables {
		size += int(unsafe.Sizeof(*s)) + len(s.meta)*int(s.row.size+unsafe.Sizeof(Meta{}))
	}
	return size
}
