package service

import (
	"context"
	"fmt"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/post"
	core "github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/table"
)

// Index is a table's rows in another order, or a part of them. It finds a row's position, and the rows at
// a position, in logarithmic time, also just after a start. Positions count from 0.
type Index[T proto.Message] struct {
	service *Service
	span    table.Span
}

// Paging selects a page of an [Index]. Its fields are those of a [Range].
type Paging struct {
	After   string
	Limit   int
	Reverse bool
}

// NewIndex declares an index, which sorts a table's rows by some of their fields, and then by key:
//
//	ranks := service.NewIndex(scores, "season", "points desc", "reached_at")
//
// A field may be a number, an enum, a bool, a string, bytes, a Timestamp or a Duration, and may be
// nested, as in "stats.level". One that is not set sorts as zero. A table may have 8 indexes.
//
// An index that is new or changed is built from the rows, in the background if there
// are many. Until then its reads are refused as busy, and the table is in use as ever.
func NewIndex[T proto.Message](t *Table[T], fields ...string) Index[T] {
	var index *table.Index
	t.service.core().Declare(fmt.Sprintf("NewIndex %q of table %q", fields, t.core.Name), func(*core.Declarations) (err error) {
		index, err = t.core.DeclareIndex(fields)
		return err
	})
	return Index[T]{t.service, index.Whole()}
}

// Where returns the part of the index whose leading fields have these values, such as one season's scores.
// Its positions count from its own start. A time.Time stands for a Timestamp, and a time.Duration for a
// Duration. A value that its field cannot have is an error of each read.
func (x Index[T]) Where(values ...any) Index[T] {
	for _, value := range values {
		x.span = x.span.Where(value)
	}
	return x
}

// Between is [Index.Where] for the rows whose next field has low <= value <= high, in the
// index's own order. Nil is no bound. The result cannot be narrowed further.
func (x Index[T]) Between(low, high any) Index[T] {
	x.span = x.span.Between(low, high)
	return x
}

func (x Index[T]) open() table.Span {
	x.service.core().MustBeOpen()
	return x.span
}

// Len returns how many rows the index has.
func (x Index[T]) Len(ctx context.Context) (int, error) { return x.open().Len(ctx) }

// Find returns the row with a key, and its position, if the index has it.
func (x Index[T]) Find(ctx context.Context, key string) (row Row[T], found bool, err error) {
	r, err := x.open().Find(ctx, key)
	return Row[T]{r.Key, post.As[T](r.Value), r.Position}, r.Value != nil, err
}

// At returns the rows at count positions, up to 1,000, from one on. Positions that the index does not have are
// left out, negative ones too. So At(ctx, 0, 10) is the top ten, and At(ctx, row.Position-2, 5) those around a row.
func (x Index[T]) At(ctx context.Context, position, count int) ([]Row[T], error) {
	found, err := x.open().At(ctx, position, count)
	return typedRows[T](found), err
}

// Page is [Table.Page] in the index's order. Rows that stay as they are come once, whatever else changes between two pages.
func (x Index[T]) Page(ctx context.Context, p Paging) (rows []Row[T], next string, err error) {
	found, next, err := x.open().Page(ctx, table.Range{After: p.After, Limit: p.Limit, Reverse: p.Reverse})
	return typedRows[T](found), next, err
}

// All is [Table.All] in the index's order.
func (x Index[T]) All(ctx context.Context, p Paging) iter.Seq2[Row[T], error] {
	return pages(p.After, func(after string) ([]Row[T], string, error) {
		p.After = after
		return x.Page(ctx, p)
	})
}
