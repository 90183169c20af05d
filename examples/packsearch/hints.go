package main

import (
	"log/slog"
	"os"

	"github.com/packsearch/packsearch/pack/hint"
	"github.com/packsearch/packsearch/pack/hint/natshint"
)

// topicFlag is for a command that only sends hints.
type topicFlag struct {
	Topic string `placeholder:"URL" help:"Where to send hints of changes, such as nats://packsearch. Without it, others find them by polling."`
}

// hintFlags are for a command that also receives them.
type hintFlags struct {
	topicFlag
	Subscription string `placeholder:"URL" help:"Where to receive hints, such as nats://packsearch."`
}

func (f topicFlag) useHints(log *slog.Logger, work func(*hint.Bus) error) error {
	return hintFlags{topicFlag: f}.useHints(log, work)
}

// useHints opens a bus for the length of work. With no URLs it joins the roles in this process.
func (f hintFlags) useHints(log *slog.Logger, work func(*hint.Bus) error) error {
	nats := &natshint.Opener{Server: os.Getenv("NATS_SERVER_URL")}
	defer nats.Close()
	bus, err := hint.Open(&hint.Options{Topic: f.Topic, Subscription: f.Subscription, Mux: nats.Mux(), Logger: log})
	if err != nil {
		return err
	}
	defer bus.Close()
	return work(bus)
}
