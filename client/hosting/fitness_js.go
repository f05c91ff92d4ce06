package hosting

import (
	"context"

	"github.com/sametick/sametick/internal/lobby/api"
)

// udpIsBlocked is more than a page can tell without making a connection.
func udpIsBlocked(context.Context, []api.ICEServer) bool { return false }
