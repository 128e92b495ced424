module llgo-rs/tools

go 1.26
