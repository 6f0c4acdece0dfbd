// Package clustersim is a test that runs a whole cluster from a seed: the real cores of three to five
// nodes, with models of their shells, the store, the registry, the links and the clients. One thing
// runs at a time, in an order that the seed picks, so the same seed gives the same run.
//
//	go test ./internal/clustersim                          # as many seeds as fit in 20 s
//	go test ./internal/clustersim -from 100 -seeds 20000   # those seeds
//	go test ./internal/clustersim -from 7 -seeds 1 -v -trace
//	go test ./internal/clustersim -run Planted -plant      # see that it finds faults
package clustersim
