package page

var ctx context.Context

var savedToken string
