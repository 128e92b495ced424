#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

extern int limit;
int call_go(uintptr_t handle, int argument);
long call_go_from_threads(uintptr_t handle, int threads, int calls);
uintptr_t thread_id(void);
void redirect(int to, int descriptor);
int spin_then_read(int *cell);
int is_spinning(void);
void stop_spinning(void);
int use_stack(int bytes);
int throw_and_catch(int value);

#ifdef __cplusplus
}
#endif
