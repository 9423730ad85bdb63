// Launcher for the simulator packages in Debian's golang-github-vmware-govmomi-dev.
package main

import (
	"crypto/tls"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"syscall"

	_ "github.com/vmware/govmomi/cns/simulator"
	_ "github.com/vmware/govmomi/pbm/simulator"
	"github.com/vmware/govmomi/simulator"
	_ "github.com/vmware/govmomi/vapi/simulator"
)

func main() {
	m := simulator.VPX()
	// A running VM of no known cluster would leave the death of every cluster without an installer unproved.
	m.Autostart = false
	addr := flag.String("l", "127.0.0.1:0", "listen address")
	cert := flag.String("tlscert", "", "certificate file")
	key := flag.String("tlskey", "", "key file")
	user := flag.String("username", "user", "")
	pass := flag.String("password", "pass", "")
	flag.IntVar(&m.Datacenter, "dc", 1, "datacenters")
	flag.IntVar(&m.DelayConfig.Delay, "delay", 0, "SOAP delay, ms")
	flag.Parse()
	pair, err := tls.LoadX509KeyPair(*cert, *key)
	if err == nil {
		err = m.Create()
	}
	if err != nil {
		log.Fatal(err)
	}
	defer m.Remove()
	// Missing from 0.24.2; current govmomi clients ask for it before using CNS.
	m.Service.ServeMux = http.NewServeMux()
	m.Service.ServeMux.HandleFunc("/sdk/vsanServiceVersions.xml", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<namespaces version="1.0"><namespace><name>urn:vsan</name><version>7.0</version></namespace></namespaces>`)
	})
	m.Service.RegisterEndpoints = true
	m.Service.Listen = &url.URL{Host: *addr, User: url.UserPassword(*user, *pass)}
	m.Service.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	fmt.Println(m.Service.NewServer().URL)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM)
	// Whoever started it holds its standard input, so it never outlives a test run that was killed.
	go func() {
		io.Copy(io.Discard, os.Stdin)
		stop <- syscall.SIGTERM
	}()
	<-stop
}
