// A stand-in for dyld and a little of libSystem, on Linux: stand_in PROGRAM [ARGUMENTS...]
//
// It runs the Mach-O files and the Darwin runtime of llgo-rs. The numbers and layouts are those of Apple's
// headers, but the behaviour is Linux's, so it finds faults of ours and says nothing about macOS itself.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])
#ifdef __aarch64__
// Apple passes variadic arguments on the stack.
#define VARIADIC long, long, long, long, long, long, long argument
#else
#define VARIADIC long argument
#endif

static const char *program;

// Threads. Each has a table, of which the seventh word is the program's.

static __thread uintptr_t table[16] __attribute__((aligned(16)));

static void enter_thread(void) {
#ifdef __aarch64__
	if ((char *)table != (char *)__builtin_thread_pointer() + 16) abort();
	table[0] = 0;
#else
	syscall(SYS_arch_prctl, 0x1001, table);
#endif
}

static void *start_thread(void *argument) {
	void **call = argument;
	enter_thread();
	return ((void *(*)(void *))call[0])(call[1]);
}

static int d_pthread_create(pthread_t *thread, pthread_attr_t *attributes, void *function, void *argument) {
	void **call = malloc(2 * sizeof *call);
	call[0] = function, call[1] = argument;
	return pthread_create(thread, attributes, start_thread, call);
}

static int d_pthread_attr_setdetachstate(pthread_attr_t *attributes, int state) {
	return pthread_attr_setdetachstate(attributes, state == 2);
}

static int d___ulock_wait(uint32_t operation, uint32_t *word, uint64_t expected, uint32_t micros) {
	struct timespec timeout = {micros / 1000000, micros % 1000000 * 1000};
	if (operation != 0x1000001) abort();
	return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, micros ? &timeout : 0);
}

static int d___ulock_wake(uint32_t operation, uint32_t *word) {
	return syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, operation & 0x100 ? INT_MAX : 1);
}

// Signals.

static const int linux_signals[32] = {
	0, SIGHUP, SIGINT, SIGQUIT, SIGILL, SIGTRAP, SIGABRT, SIGSTKFLT, SIGFPE, SIGKILL, SIGBUS,
	SIGSEGV, SIGSYS, SIGPIPE, SIGALRM, SIGTERM, SIGURG, SIGSTOP, SIGTSTP, SIGCONT, SIGCHLD, SIGTTIN,
	SIGTTOU, SIGIO, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGWINCH, SIGPWR, SIGUSR1, SIGUSR2};

static struct action { void *handler; uint32_t mask; int flags; } actions[32];

static void deliver(int linux_signal, siginfo_t *linux_info, void *linux_context) {
	int number = 1, saved_errno = errno;
	while (linux_signals[number] != linux_signal) number++;
	struct { int number, error, code, process, user, status; void *address; } info = {
		number, .code = linux_info->si_code > 0 ? 1 : 0x10001, .address = linux_info->si_addr};
	struct { uint64_t exception[2], registers[33]; } machine;
	struct { uint64_t stack_and_link[6]; void *machine; } context = {.machine = &machine};
	mcontext_t *state = &((ucontext_t *)linux_context)->uc_mcontext;
#ifdef __aarch64__
	int count = 33;
#define REGISTER(i) ((uint64_t *)((char *)state + 8))[i]
#else
	static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RDI, REG_RSI, REG_RBP, REG_RSP, REG_R8,
		REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
	int count = COUNT(order);
#define REGISTER(i) state->gregs[order[i]]
#endif
	for (int i = 0; i < count; i++) machine.registers[i] = REGISTER(i);
	((void (*)(int, void *, void *))actions[number].handler)(number, &info, &context);
	for (int i = 0; i < count; i++) REGISTER(i) = machine.registers[i];
	errno = saved_errno;
}

static int d_sigaction(int number, struct action *new, struct action *old) {
	if (old) *old = actions[number];
	if (!new) return 0;
	actions[number] = *new;
	struct sigaction action = {.sa_sigaction = (uintptr_t)new->handler > 1 ? deliver : new->handler};
	action.sa_flags = SA_SIGINFO | (new->flags & 1 ? SA_ONSTACK : 0) | (new->flags & 2 ? SA_RESTART : 0);
	sigfillset(&action.sa_mask);
	return sigaction(linux_signals[number], &action, 0);
}

static int d_pthread_sigmask(int how, uint32_t *new, uint32_t *old) {
	sigset_t set, previous;
	sigemptyset(&set);
	for (int i = 1; i < 32; i++) if (*new >> (i - 1) & 1) sigaddset(&set, linux_signals[i]);
	if (how != 3 || pthread_sigmask(SIG_SETMASK, &set, &previous)) abort();
	*old = 0;
	for (int i = 1; i < 32; i++) *old |= sigismember(&previous, linux_signals[i]) << (i - 1);
	return 0;
}

struct stack { void *start; size_t size; int flags; };

static int d_sigaltstack(struct stack *new, struct stack *old) {
	stack_t stack = {0}, previous;
	if (new) stack = (stack_t){.ss_sp = new->start, .ss_size = new->size, .ss_flags = new->flags & 4 ? SS_DISABLE : 0};
	int result = sigaltstack(new ? &stack : 0, &previous);
	if (old) *old = (struct stack){previous.ss_sp, previous.ss_size, previous.ss_flags & SS_DISABLE ? 4 : 0};
	return result;
}

static int d_pthread_kill(pthread_t thread, int number) { return pthread_kill(thread, linux_signals[number]); }

// One kqueue.

struct kevent { uintptr_t ident; int16_t filter; uint16_t flags; uint32_t filter_flags; intptr_t data; uint64_t token; };
enum { READ = -1, WRITE = -2, USER = -10, ADD_AND_CLEAR = 0x21, END = 0x8000, TRIGGER = 0x1000000 };
static int user_event;

static int d_kqueue(void) { return epoll_create1(0); }

static int d_kevent(int queue, struct kevent *changes, int count, struct kevent *events, int room, struct timespec *timeout) {
	for (struct kevent *change = changes; change < changes + count; change++) {
		struct epoll_event event = {EPOLLET | EPOLLIN | (change->filter == USER ? 0 : EPOLLOUT), {.u64 = change->token}};
		if (change->filter_flags == TRIGGER) eventfd_write(user_event, 1);
		else if (change->flags != ADD_AND_CLEAR) abort();
		else if (change->filter == USER) epoll_ctl(queue, EPOLL_CTL_ADD, user_event = eventfd(0, 0), &event);
		else if (change->filter == READ && epoll_ctl(queue, EPOLL_CTL_ADD, change->ident, &event)) return -1;
	}
	if (!room) return 0;
	struct epoll_event ready[room / 2];
	int millis = timeout ? timeout->tv_sec * 1000 + (timeout->tv_nsec + 999999) / 1000000 : -1;
	int found = epoll_wait(queue, ready, room / 2, millis), filled = 0;
	for (int i = 0; i < found; i++) {
		uint64_t token = ready[i].data.u64;
		uint16_t end = ready[i].events & (EPOLLHUP | EPOLLERR) ? END : 0;
		if (end || ready[i].events & EPOLLIN) events[filled++] = (struct kevent){0, token ? READ : USER, end, .token = token};
		if (ready[i].events & EPOLLOUT) events[filled++] = (struct kevent){0, WRITE, .token = token};
	}
	return found < 0 ? -1 : filled;
}

// The rest. Of the low error numbers, only that for "try again" differs.

static long checked(long result) {
	if (result < 0 && errno == EAGAIN) errno = 35;
	return result;
}

static long d_read(int file, void *data, size_t size) { return checked(read(file, data, size)); }
static long d_write(int file, void *data, size_t size) { return checked(write(file, data, size)); }

static int d_fcntl(int file, int command, VARIADIC) {
	if (command == F_GETFL) return fcntl(file, command) & O_NONBLOCK ? 4 : 0;
	if (command == F_SETFL) argument = argument & 4 ? O_NONBLOCK : 0;
	return fcntl(file, command, argument);
}

static void *d_mmap(void *hint, size_t size, int protection, int flags, int file, long offset) {
	return mmap(hint, size, protection, (flags & 0x13) | (flags & 0x1000 ? MAP_ANONYMOUS | MAP_NORESERVE : 0), file, offset);
}

static int d_clock_gettime(int clock, struct timespec *time) {
	return clock_gettime(clock == 8 ? CLOCK_MONOTONIC : clock == 0 ? CLOCK_REALTIME : -1, time);
}

static long d_sysconf(int name) { return name == 58 ? sysconf(_SC_NPROCESSORS_ONLN) : name == 29 ? getpagesize() : -1; }
static void d_arc4random_buf(void *data, size_t size) { if (getrandom(data, size, 0) < 0) abort(); }
static char ***d__NSGetEnviron(void) { return &environ; }
static int d__NSGetExecutablePath(char *to, uint32_t *room) { return snprintf(to, *room, "%s", program) >= (int)*room; }

static long absent(void) {
	errno = 78;
	return -1;
}

#define OURS(name) {"_" #name, d_##name}
#define SAME(name) {"_" #name, name}
static const struct { const char *name; void *function; } library[] = {
	OURS(pthread_create), OURS(pthread_attr_setdetachstate), OURS(__ulock_wait), OURS(__ulock_wake), OURS(sigaction),
	OURS(pthread_sigmask), OURS(sigaltstack), OURS(pthread_kill), OURS(kqueue), OURS(kevent), OURS(read), OURS(write),
	OURS(fcntl), OURS(mmap), OURS(clock_gettime), OURS(sysconf), OURS(arc4random_buf), OURS(_NSGetEnviron),
	OURS(_NSGetExecutablePath), {"___error", __errno_location}, {"___bzero", bzero},
	SAME(bzero), SAME(calloc), SAME(close), SAME(dup), SAME(exit), SAME(getpid), SAME(mprotect), SAME(munmap),
	SAME(nanosleep), SAME(pipe), SAME(pthread_attr_destroy), SAME(pthread_attr_init), SAME(pthread_attr_setstacksize),
	SAME(pthread_getspecific), SAME(pthread_key_create), SAME(pthread_self), SAME(pthread_setspecific),
	SAME(sched_yield), SAME(setenv), SAME(strdup), SAME(unsetenv)};

static void *find(const char *name) {
	for (size_t i = 0; i < COUNT(library); i++) if (!strcmp(library[i].name, name)) return library[i].function;
	return absent;
}

// The loader.

struct segment { uint32_t command, size; char name[16]; uint64_t address, bytes, offset, file_bytes; int32_t most, protection; };
struct fixups { uint32_t version, starts, imports, names, count, format; };
struct starts { uint32_t size; uint16_t page_size, format; uint64_t offset; uint32_t limit; uint16_t pages, first[]; };
enum { SEGMENT = 0x19, ENTRY = 0x80000028, FIXUPS = 0x80000034 };
static const uint64_t BASE = 1ULL << 32;

static void fix(char *image, char *table) {
	struct fixups *header = (void *)table;
	uint32_t *segments = (void *)(table + header->starts), *imports = (void *)(table + header->imports);
	for (uint32_t i = 1; i <= segments[0]; i++) {
		struct starts *starts = (void *)((char *)segments + segments[i]);
		if (segments[i] && (starts->format != 2 || header->format != 1)) abort();
		for (int page = 0; segments[i] && page < starts->pages; page++) {
			char *at = image + starts->offset + page * starts->page_size + starts->first[page];
			for (uint64_t step = starts->first[page] != 0xffff; step; at += 4 * step) {
				uint64_t word = *(uint64_t *)at;
				*(char **)at = word >> 63 ? (char *)find(table + header->names + (imports[word & 0xffffff] >> 9)) + (word >> 24 & 0xff)
				                          : image + (word & 0xfffffffff) - BASE;
				step = word >> 51 & 0xfff;
			}
		}
	}
}

int main(int count, char **arguments) {
	int descriptor = open(program = arguments[1], O_RDONLY | O_CLOEXEC);
	char *file = mmap(0, lseek(descriptor, 0, SEEK_END), PROT_READ, MAP_PRIVATE, descriptor, 0);
	char *image = mmap(0, 3L << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), *entry = 0;
	for (int is_loaded = 0; is_loaded < 2; is_loaded++) {
		uint32_t *command = (uint32_t *)file + 8;
		for (uint32_t i = 0; i < ((uint32_t *)file)[4]; i++, command += command[1] / 4) {
			struct segment *segment = (void *)command;
			if (command[0] == ENTRY) entry = image + command[2];
			if (command[0] == FIXUPS && !is_loaded) fix(image, file + command[2]);
			if (command[0] != SEGMENT || !segment->address) continue;
			char *start = image + segment->address - BASE;
			mprotect(start, segment->bytes, is_loaded ? segment->protection : PROT_READ | PROT_WRITE);
			if (is_loaded && !strcmp(segment->name, "__DATA_CONST")) mprotect(start, segment->bytes, PROT_READ);
			if (!is_loaded) memcpy(start, file + segment->offset, segment->file_bytes);
#ifdef __aarch64__
			// Linux has no way to set the read-only thread pointer, so the code reads the other.
			for (uint32_t *word = (void *)start; !is_loaded && segment->protection & PROT_EXEC && (char *)word < start + segment->file_bytes; word++)
				if ((*word & ~31) == 0xd53bd060) *word -= 32;
#endif
		}
	}
	enter_thread();
	return ((int (*)(int, char **))entry)(count - 1, arguments + 1);
}
