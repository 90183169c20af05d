package pack

import (
	"bytes"
	"context"

	"github.com/packsearch/packsearch/internal/address"
	"github.com/packsearch/packsearch/internal/store"
)

// CrawlState returns what SaveCrawlState last stored for a host, or nil.
func (p *Packer) CrawlState(ctx context.Context, host string) ([]byte, error) {
	host, err := address.Host(host)
	if err != nil {
		return nil, err
	}
	return p.store.ReadOptional(ctx, store.CrawlKey(host))
}

// SaveCrawlState stores a crawler's notes on a host, such as its pages' ETags. They are not packed.
func (p *Packer) SaveCrawlState(ctx context.Context, host string, state []byte) error {
	host, err := address.Host(host)
	if err != nil {
		return err
	}
	return p.store.Write(ctx, store.CrawlKey(host), bytes.NewReader(state))
}
