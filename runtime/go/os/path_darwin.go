package os

func startingPath() string

func init() { executablePath = startingPath() }
