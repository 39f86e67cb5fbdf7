package trialserver

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"net"
	"net/http"

	"github.com/patchproof/patchproof/runner/trial"
)

// Client sends requests to a Server. Canceling a request cancels its trial.
type Client struct{ http http.Client }

// Connect makes c use the server at address.
func (c *Client) Connect(address string) {
	c.http.Transport = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	}}
}

// Close closes the connection.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// QueryAPILevel returns the API level of the device with the given spec.
func (c *Client) QueryAPILevel(ctx context.Context, spec string) (int, error) {
	t, err := c.send(ctx, Request{Device: spec, APILevelOnly: true})
	return t.API, err
}

// RunTrial has the server run and store a trial, and returns it with its log.
func (c *Client) RunTrial(ctx context.Context, spec, caseID, schemeID string) (trial.Trial, error) {
	return c.send(ctx, Request{Device: spec, Case: caseID, Scheme: schemeID})
}

func (c *Client) send(ctx context.Context, r Request) (trial.Trial, error) {
	var body bytes.Buffer
	// Neither call can fail: r has only strings and a bool, and the URL is valid.
	_ = gob.NewEncoder(&body).Encode(r)
	post, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://trialserver/", &body)
	httpResponse, err := c.http.Do(post)
	if err != nil {
		return trial.Trial{}, err
	}
	defer httpResponse.Body.Close()
	var result response
	if err = gob.NewDecoder(httpResponse.Body).Decode(&result); err == nil && result.Error != "" {
		err = errors.New(result.Error)
	}
	return result.Trial, err
}
