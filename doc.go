// Package sametick holds what a multiplayer game's rules need, and does no I/O.
//
// A game is a State struct, an Input struct and a Step function, put together
// in a [Game]. The State holds plain fields, which are global, and [Table],
// [Events] and [Commands] fields. Struct tags under the key "net" say how each
// field travels; docs/state.md lists them.
//
// The server package hosts a Game, the client package joins one, the lab
// package plays one on a simulated network, and [Sim] steps one offline.
//
// Nothing in this package is safe for concurrent use, except that one Game may
// serve any number of goroutines.
package sametick
