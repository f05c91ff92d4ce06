// Package lobbytest starts the databases and buses that the lobby's tests run on.
package lobbytest
