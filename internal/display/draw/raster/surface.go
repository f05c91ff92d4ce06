//go:build !js

package raster

import (
	"encoding/binary"
	"image"
	"image/color"
)

// opaque is the weight of a paint that hides what is under it.
const opaque = 256

// surface is a rectangle of opaque pixels, and the paint that goes on them next.
type surface struct {
	pix                   []byte
	stride, width, height int

	ink    ink
	weight float64 // the paint's alpha, from 0 to opaque
	solid  []byte  // pixels of the ink's colour, to copy from
}

// ink is a colour with 16 bits for each channel, so that one product scales all four.
type ink uint64

const lowBytes = 0x00ff00ff00ff00ff

func spread(pixel uint32) ink { return (ink(pixel) | ink(pixel)<<24) & lowBytes }

func (i ink) packed() uint32 { return uint32(i | i>>24) }

// over mixes the ink into a pixel, by a weight from 0 to opaque.
func (i ink) over(pixel []byte, weight uint32) {
	const halves = 0x0080008000800080
	mixed := spread(binary.LittleEndian.Uint32(pixel))*ink(opaque-weight) + i*ink(weight) + halves
	binary.LittleEndian.PutUint32(pixel, (mixed >> 8 & lowBytes).packed())
}

// cover makes the surface a part of dst.
func (s *surface) cover(dst *image.RGBA, part image.Rectangle) {
	s.pix, s.width, s.height = nil, 0, 0
	if !part.Empty() {
		s.pix, s.stride = dst.Pix[dst.PixOffset(part.Min.X, part.Min.Y):], dst.Stride
		s.width, s.height = part.Dx(), part.Dy()
	}
}

// dip chooses the paint, and reports whether it can show.
func (s *surface) dip(paint color.NRGBA) bool {
	if i := spread(uint32(paint.R) | uint32(paint.G)<<8 | uint32(paint.B)<<16 | 0xff<<24); i != s.ink {
		s.ink, s.solid = i, s.solid[:0]
	}
	s.weight = float64(paint.A) * opaque / 255
	return paint.A > 0 && s.width > 0
}

func (s *surface) row(y, first, end int) []byte {
	return s.pix[y*s.stride+4*first : y*s.stride+4*end]
}

// weigh is the paint's weight in a pixel of which it covers a share, from 0 to 1.
func (s *surface) weigh(share float64) uint32 { return uint32(share*s.weight + 0.5) }

// span paints the same share of each pixel from first up to end.
func (s *surface) span(y, first, end int, share float64) {
	weight := s.weigh(share)
	if first >= end || weight == 0 {
		return
	}
	row, ink := s.row(y, first, end), s.ink
	if weight < opaque {
		for ; len(row) >= 4; row = row[4:] {
			ink.over(row, weight)
		}
		return
	}
	for len(s.solid) < len(row) {
		s.solid = binary.LittleEndian.AppendUint32(s.solid, ink.packed())
	}
	copy(row, s.solid)
}

// stencil paints a pixel for each of the shares, which run from 0 to 255.
func (s *surface) stencil(y, first int, shares []uint8) {
	row, ink, scale := s.row(y, first, first+len(shares)), s.ink, uint32(s.weight*(1<<16)/255)
	for x, share := range shares {
		if share != 0 {
			ink.over(row[4*x:4*x+4], (uint32(share)*scale+1<<15)>>16)
		}
	}
}
