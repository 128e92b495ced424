package main

import "C"

//export back
func back() {}
