package packsearch

// Status is what a [Router] knows of its cluster.
type Status struct{}
