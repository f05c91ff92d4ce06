//go:build !js

package encode

import "encoding/binary"

func ivfHeader() []byte {
	return append([]byte("DKIF\x00\x00\x20\x00VP80\xa0\x00\x5a\x00\x1e\x00\x00\x00\x01\x00\x00\x00"), make([]byte, 8)...)
}

func appendIVF(file []byte, n int, data []byte) []byte {
	file = binary.LittleEndian.AppendUint32(file, uint32(len(data)))
	return append(binary.LittleEndian.AppendUint64(file, uint64(n)), data...)
}
