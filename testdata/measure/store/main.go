// Store serves a table of accounts that takes the given number of megabytes, on a loopback port that it prints.
// Each request answers with one random account as JSON, and one in ten also replaces an order of that account.
// The path /collections tells how many collections there have been while it served.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

type order struct {
	Item   string
	Tags   []string
	Amount int
	Placed int64
}

type account struct {
	lock     sync.Mutex
	Name     string
	Orders   []*order
	referrer *account
}

func newOrder() *order {
	return &order{
		Item:   "item-" + strconv.Itoa(rand.IntN(1e9)),
		Tags:   []string{"open", "region-" + strconv.Itoa(rand.IntN(100))},
		Amount: rand.IntN(1000),
		Placed: time.Now().Unix(),
	}
}

func accountName(number int) string { return "account-" + strconv.Itoa(number) }

func fill(megabytes int) map[string]*account {
	// An account with its orders and its share of the map.
	const accountBytes = 680
	accounts := map[string]*account{}
	for number := range megabytes * 1_000_000 / accountBytes {
		name := accountName(number)
		accounts[name] = &account{
			Name:     name,
			Orders:   []*order{newOrder(), newOrder(), newOrder(), newOrder()},
			referrer: accounts[accountName(rand.IntN(number+1))],
		}
	}
	return accounts
}

func main() {
	megabytes, err := strconv.Atoi(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	accounts := fill(megabytes)
	runtime.GC()
	var filled runtime.MemStats
	runtime.ReadMemStats(&filled)

	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		account := accounts[accountName(rand.IntN(len(accounts)))]
		account.lock.Lock()
		if rand.IntN(10) == 0 {
			account.Orders[rand.IntN(len(account.Orders))] = newOrder()
		}
		body, err := json.MarshalIndent(map[string]any{"query": r.URL.Query(), "account": account}, "", "  ")
		account.lock.Unlock()
		if err != nil {
			log.Fatal(err)
		}
		w.Header().Set("Content-Type", "application/json")
		w.Write(body)
	})
	http.HandleFunc("/collections", func(w http.ResponseWriter, r *http.Request) {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		fmt.Fprintf(w, "%d MB live, %d collections, %v paused in all\n", filled.HeapAlloc/1e6, stats.NumGC-filled.NumGC,
			time.Duration(stats.PauseTotalNs-filled.PauseTotalNs).Round(100*time.Microsecond))
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listener.Addr())
	log.Fatal(http.Serve(listener, nil))
}
