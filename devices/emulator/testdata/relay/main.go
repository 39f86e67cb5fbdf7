// Command relay runs a daemon that listens on 127.0.0.1:5557 and serves it on port 5555, with
// the faults that a test asks for.
package main

import (
	"bytes"
	"flag"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"time"
)

var (
	rejectFor = flag.Duration("reject-for", 0, "for this long, accept connections and close them")
	dieOn     = flag.String("die-on", "", "exit instead of passing on a request that holds this text")
)

type exitTrigger struct{}

func (exitTrigger) Write(b []byte) (int, error) {
	if *dieOn != "" && bytes.Contains(b, []byte(*dieOn)) {
		log.Fatal("kernel panic")
	}
	return len(b), nil
}

func main() {
	flag.Parse()
	daemon := exec.Command(flag.Arg(0), flag.Args()[1:]...)
	daemon.Stderr = os.Stderr
	go func() { log.Fatal("the daemon ended: ", daemon.Run()) }()
	listener, err := net.Listen("tcp", ":5555")
	if err != nil {
		log.Fatal(err)
	}
	for start := time.Now(); ; {
		outer, err := listener.Accept()
		if err != nil {
			log.Fatal(err)
		}
		if time.Since(start) < *rejectFor {
			outer.Close()
			continue
		}
		go relayConnection(outer)
	}
}

func relayConnection(outer net.Conn) {
	defer outer.Close()
	inner, err := net.Dial("tcp", "127.0.0.1:5557")
	if err != nil {
		return
	}
	go func() {
		defer inner.Close()
		_, _ = io.Copy(io.MultiWriter(exitTrigger{}, inner), outer)
	}()
	_, _ = io.Copy(outer, inner)
}
