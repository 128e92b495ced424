module llgo-rs/scripts/tools

go 1.26
