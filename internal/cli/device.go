package cli

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/internal/guest"
)

func newDeviceCommand() *cobra.Command {
	var listen string
	serve := &cobra.Command{
		Use:   "serve SPEC",
		Short: "Serve a headless or built-in device on a loopback port, for adb",
		Long: "Serve runs one device until it is interrupted, and prints its address when it is ready.\n" +
			"The device has no authentication, so it listens on loopback only.",
		Example: "  patchproof device serve headless:19 --listen 127.0.0.1:5601 &\n  adb connect 127.0.0.1:5601",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return serveDevice(cmd, args[0], listen) },
	}
	serve.Flags().StringVar(&listen, "listen", "127.0.0.1:0", "loopback `address` and port; port 0 picks a free one")
	device := &cobra.Command{Use: "device", Short: "Work with one device"}
	device.AddCommand(serve)
	return device
}

func serveDevice(cmd *cobra.Command, spec, listen string) error {
	address, err := netip.ParseAddrPort(strings.Replace(listen, "localhost:", "127.0.0.1:", 1))
	if err != nil || !address.Addr().IsLoopback() {
		return fmt.Errorf("--listen %s: expected a loopback address and a port, such as 127.0.0.1:5601", listen)
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
	if err != nil {
		return err
	}
	defer listener.Close()
	engine, err := openEngine(cmd.Context(), spec)
	if err != nil {
		return err
	}
	device, err := guest.New(engine)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), listener.Addr())
	return errors.Join(device.Serve(cmd.Context(), listener), device.Close())
}
