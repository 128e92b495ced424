// A GOCACHEPROG program that keeps entries in the folder named by its argument.
package main

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
)

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	out.Encode(map[string]any{"KnownCommands": []string{"get", "put", "close"}})
	for {
		var request struct {
			ID, BodySize       int
			Command            string
			ActionID, OutputID []byte
		}
		if in.Decode(&request) != nil {
			return
		}
		path := filepath.Join(os.Args[1], hex.EncodeToString(request.ActionID))
		response := map[string]any{"ID": request.ID, "DiskPath": path}
		switch request.Command {
		case "put":
			var body []byte
			if request.BodySize > 0 {
				in.Decode(&body)
			}
			if sum := sha256.Sum256(body); len(body) != request.BodySize || string(sum[:]) != string(request.OutputID) {
				response["Err"] = "the body does not match its size or hash"
			}
			os.WriteFile(path, body, 0o666)
			os.WriteFile(path+".id", request.OutputID, 0o666)
		case "get":
			id, err := os.ReadFile(path + ".id")
			response["OutputID"], response["Miss"] = id, err != nil
		}
		out.Encode(response)
	}
}
