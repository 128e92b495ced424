module llgo

go 1.26
