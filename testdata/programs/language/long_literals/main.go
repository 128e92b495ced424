// Long literals in functions are copied from data. Each evaluation must still give a variable of its own.
package main

type row struct {
	name  string
	count int
	extra any
	at    *int
}

var counter int

func next() int {
	counter++
	return counter
}

//go:noinline
func rows(first int) []row {
	return []row{
		{"a", first, nil, nil}, {"b", 2, 2.5, nil}, {"c", 3, "text", &counter}, {"d", next(), 4, nil},
		{"e", 5, row{name: "inner"}, nil}, {"f", 6, &counter, nil}, {"g", 7, next(), new(70)}, {"h", 0, 0, nil},
		{"i", 9, 9, nil}, {"j", 10, 10, nil}, {"k", 11, 11, nil}, {"l", 12, 12, nil}, {"m", 13, 13, nil},
		{"n", 14, 14, nil}, {"o", 15, 15, nil}, {"p", 16, 16, nil}, {"q", 17, 17, nil}, {"r", 18, 18, nil},
		{"s", 19, 19, nil}, {"t", 20, 20, nil}, {"u", 21, 21, nil}, {"v", 22, 22, nil}, {"w", 23, 23, nil},
		{"x", 24, 24, nil}, {"y", 25, 25, nil}, {"z", 26, 26, nil}, {"A", 27, 27, nil}, {"B", 28, 28, nil},
		{"C", 29, 29, nil}, {"D", 30, 30, nil}, {"E", 31, 31, nil}, {"F", 32, 32, nil}, {"G", 33, 33, nil},
		{"H", 34, 34, nil}, {"I", 35, 35, nil}, {"J", 36, 36, nil}, {"K", 37, 37, nil}, {"L", 38, 38, nil},
	}
}

func show(r row) {
	print(r.name, r.count)
	switch extra := r.extra.(type) {
	case int:
		print("=", extra)
	case float64:
		print("=", int(extra*10))
	case string:
		print("=", extra)
	case row:
		print("=", extra.name)
	case *int:
		print("=*", *extra)
	}
	if r.at != nil {
		print("@", *r.at)
	}
	print(" ")
}

//go:noinline
func changed(index int) (before, sum int) {
	table := [...]int{
		1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20,
		21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, index, 0,
	}
	table[0] = 100
	table[1] = index
	before = table[2] + table[39]
	table[2], table[39], table[38] = 300, 1000, 7
	table[index] = -1
	table[4] = 500
	for i, value := range table {
		sum += (i + 1) * value
	}
	return before, sum
}

func main() {
	for turn := range 2 {
		all := rows(turn)
		for i := range all {
			show(all[i])
			all[i] = row{}
		}
		println()
		println(changed(3 + turn))
	}
}
