// Package tactusv1 holds the field options that say how a game's state travels: quantized,
// or hidden from clients. A game sets them in its schema, and its generated code imports this package.
package tactusv1
