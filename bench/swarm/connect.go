package swarm

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

const (
	parallelJoins = 16
	joinTimeout   = 15 * time.Second // for each address
)

// Connect connects the bots and seats them. It fails if the first cannot join.
// Any other that cannot is counted as closed.
func Connect(ctx context.Context, config Config) (*Swarm, error) {
	d := &dialer{config: config}
	bots, errs := make([]*bot, config.Clients), make([]error, config.Clients)
	if bots[0], errs[0] = d.join(ctx, 0); errs[0] != nil {
		return nil, errs[0]
	}
	var joining sync.WaitGroup
	for first := range parallelJoins {
		joining.Go(func() {
			for i := 1 + first; i < config.Clients; i += parallelJoins {
				bots[i], errs[i] = d.join(ctx, i)
			}
		})
	}
	joining.Wait()

	s := &Swarm{config: config, closeReasons: map[string]int{}}
	for i, b := range bots {
		if errs[i] != nil {
			s.closeReasons[reason(errs[i])]++
			continue
		}
		s.bots, s.live = append(s.bots, b), append(s.live, b)
	}
	return s, nil
}

// dialer starts from the address that last worked, so that only one bot waits for a dead one.
type dialer struct {
	config  Config
	working atomic.Int64
}

func (d *dialer) join(ctx context.Context, number int) (*bot, error) {
	var errs []error
	first := int(d.working.Load())
	for tried := range d.config.Addrs {
		i := (first + tried) % len(d.config.Addrs)
		b, err := d.joinAt(ctx, d.config.Addrs[i], number)
		if err == nil {
			d.working.Store(int64(i))
			return b, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

func (d *dialer) joinAt(ctx context.Context, addr string, number int) (*bot, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	c, err := client.Dial(ctx, addr, client.Config{
		Name: "bot-" + strconv.Itoa(number), Transport: d.config.Transport, Network: d.config.Network,
	})
	if err != nil {
		return nil, err
	}
	b := newBot(c, number, d.config)
	if err = c.Join(ctx, d.config.Scenario.Name); err == nil {
		err = c.Update()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return b, nil
}

func reason(err error) string {
	if cause, ok := errors.AsType[*session.Error](err); ok {
		return cause.Reason
	}
	return err.Error()
}
