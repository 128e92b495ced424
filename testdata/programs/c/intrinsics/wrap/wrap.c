#include <stdarg.h>

int wrapped_count = 3;

struct operations {
	int (*combine)(int, int);
	int bias;
};

static int multiply(int a, int b) { return a * b; }

void fill_operations(struct operations *operations) { operations->combine = multiply; }

int run_operations(struct operations *operations) { return operations->combine(6, 7) + operations->bias; }

int (*find_multiply(void))(int, int) { return multiply; }

int count_strings(char **list) { return *list ? 1 + count_strings(list + 1) : 0; }

double sum_of(int count, ...) {
	va_list list;
	double sum = 0;
	va_start(list, count);
	while (count--) sum += va_arg(list, double);
	va_end(list);
	return sum;
}

int exported_negate(int);

int negate_twice_plus_one(int x) { return exported_negate(exported_negate(x)) + 1; }

int call_address(void *function, int x) { return ((int (*)(int))function)(x); }
