// Package state compiles a game's State type, once, into a plan that copies,
// hashes, compares, blends and encodes it, and holds the storage behind the
// public Table, Events and Commands types.
//
// It is the one place where the core uses reflect and unsafe. Other packages
// reach a game's memory through a Ref.
//
// Compile turns each type into a tree of nodes, and all else walks that tree:
//
//   - A Layout flattens a value into a Record for the wire. Each number is a word,
//     and each string, slice, marshaler or large array is a blob.
//   - A World is one State, with a Store for each table and a Log for each field of
//     events or commands. It is settled once its spawned and removed rows are in order.
//   - Worlds are copied, hashed and patched in parts, which are fields or chunks of them.
//   - An Outline describes the types to a replay, and a Transcoder reads such values
//     back into types that may have changed since.
package state
