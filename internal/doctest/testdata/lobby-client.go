package page

var ctx context.Context
