module coroutinebench

go 1.26
