// Server answers every request with a little JSON, on a loopback port that it prints.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	answer := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		json.NewEncoder(w).Encode(map[string]string{"path": r.URL.Path, "from": r.RemoteAddr})
	}
	server := http.Server{Handler: http.HandlerFunc(answer), ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}
