// Package e2e holds only tests. Players, each a process or a page in Chromium,
// meet by room code through a real lobby and play duel on the public API, on
// loopback or behind nftables NATs in network namespaces.
package e2e
