// Tracebacks give the file names of line directives as they are spelled.
package main

import "runtime"

func where() {
	_, file, line, _ := runtime.Caller(1)
	println(file, line)
}

func main() {
//line grammar.y:10
	where()
//line parts/rules.y:20:5
	where()
//line :30:1
	where()
//line /source/whole.y:40
	where()
//line :50
	where()
	/*line inline.y:60*/ where()
}
