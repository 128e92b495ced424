#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "_cgo_export.h"

int limit = 12;

// The frame is large, so that a stack which is not given back after a panic runs out.
int call_go(uintptr_t handle, int argument) {
	volatile char frame[1024];
	frame[0] = 0;
	return run(handle, argument) + frame[0];
}

struct job {
	uintptr_t handle;
	int calls;
	long sum;
};

static void *work(void *argument) {
	struct job *job = argument;
	for (int i = 0; i < job->calls; i++) job->sum += run(job->handle, i);
	return 0;
}

long call_go_from_threads(uintptr_t handle, int count, int calls) {
	pthread_t threads[count];
	struct job jobs[count];
	long sum = 0;
	for (int i = 0; i < count; i++) {
		jobs[i] = (struct job){handle, calls, 0};
		pthread_create(&threads[i], 0, work, &jobs[i]);
	}
	for (int i = 0; i < count; i++) {
		pthread_join(threads[i], 0);
		sum += jobs[i].sum;
	}
	return sum;
}

uintptr_t thread_id(void) { return (uintptr_t)pthread_self(); }

void redirect(int to, int descriptor) { dup2(to, descriptor); }

static atomic_int spinning;

int spin_then_read(int *cell) {
	for (spinning = 1; spinning;) {}
	return *cell + 1;
}

int is_spinning(void) { return spinning; }

void stop_spinning(void) { spinning = 0; }

int use_stack(int bytes) {
	volatile char frame[bytes];
	for (int i = bytes - 1; i >= 0; i -= 512) frame[i] = 3;
	return frame[bytes - 1];
}
