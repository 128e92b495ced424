module llgo-rs/export

go 1.26.0

require golang.org/x/tools v0.54.0
